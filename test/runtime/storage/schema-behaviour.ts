import type { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { deltaChannelHistoryTests, validate } from "@langchain/langgraph-checkpoint-validation";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { RefusedError } from "../../../src/contracts/errors.js";
import { checkpointerOn } from "../../../src/runtime/storage/checkpointer.js";
import type { Database } from "../../../src/runtime/storage/database.js";
import { escalationTable } from "../../../src/runtime/storage/escalation-table.js";
import { ledgerTable } from "../../../src/runtime/storage/ledger-table.js";
import { migrate } from "../../../src/runtime/storage/migrate.js";
import { MIGRATIONS } from "../../../src/runtime/storage/migrations.js";
import { openDatabase, openStorage, type StorageOptions } from "../../../src/runtime/storage/storage.js";
import { chained, note, raised } from "./events.js";

/** What holds of the tables themselves on every database, seen through SQL. */
export function describeSchema(freshOptions: () => Promise<StorageOptions>) {
  let database: Database;
  let checkpointer: PostgresSaver;
  const query = async (sql: string) => (await database.pool.query(sql)).rows;

  beforeAll(async () => {
    database = await openDatabase(await freshOptions());
    checkpointer = checkpointerOn(database.pool);
    await migrate(database);
    await ledgerTable(database.pool).append(chained("fixed", [note("first")]));
    return () => database.close();
  });

  describe("the tables", () => {
    it("all stand in the schema baton", async () => {
      const schemas = await query(
        "SELECT DISTINCT schemaname FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')",
      );
      expect(schemas).toEqual([{ schemaname: "baton" }]);
    });

    it.each([
      "DELETE FROM baton.ledger",
      "TRUNCATE baton.ledger",
      "UPDATE baton.ledger SET payload = '{}'",
      "UPDATE baton.ledger SET payload = NULL, hash = 'other'",
    ])("refuse %s", async (sql) => {
      await expect(query(sql)).rejects.toThrow("append-only");
    });

    it("refuse a change to any column of the ledger", async () => {
      const { rows } = await database.pool.query<{ name: string }>(
        `SELECT column_name AS name FROM information_schema.columns
         WHERE table_schema = 'baton' AND table_name = 'ledger'`,
      );
      expect(rows).toContainEqual({ name: "hash" });
      for (const { name } of rows) {
        await expect(query(`UPDATE baton.ledger SET ${name} = ${name}`)).rejects.toThrow("append-only");
      }
    });

    it("let a payload be erased, and do not bring it back when its event is appended again", async () => {
      const ledger = ledgerTable(database.pool);
      const events = chained("erased", [raised("erased-1")]);
      await ledger.append(events);
      await query("UPDATE baton.ledger SET payload = NULL WHERE session_id = 'erased'");
      await ledger.append(events);
      expect(await ledger.read("erased")).toEqual([{ ...events[0], payload: null }]);
      expect(await escalationTable(database.pool).open()).toEqual([]);
    });

    it("keep an escalation's reason, risk and deadline where SQL can sort by them", async () => {
      await ledgerTable(database.pool).append(chained("sorted", [raised("sorted-1")]));
      expect(await query("SELECT reason, risk, due_at FROM baton.escalations WHERE id = 'sorted-1'")).toEqual(
        [{ reason: "approval", risk: "money", due_at: new Date("2026-03-02T10:00:00.000Z") }],
      );
    });
  });

  it("refuses a database in a newer format, naming both formats and the place", async () => {
    const options = await freshOptions();
    await (await openStorage(options)).close();
    const newer = await openDatabase(options);
    await newer.pool.query("INSERT INTO baton.migrations (format) VALUES (99)");
    await newer.close();

    const refusal = await openStorage(options).catch((error) => error);
    expect(refusal).toBeInstanceOf(RefusedError);
    expect(refusal.message).toContain(newer.place);
    expect(refusal.message).toMatch(new RegExp(`format 99.*format ${MIGRATIONS.length}. Upgrade Baton`));
  });

  describe("LangGraph's checkpoint validation suite", () => {
    // The suite expects the test framework in globals.
    Object.assign(globalThis, { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it });
    const initializer = {
      checkpointerName: "Checkpointer",
      async createCheckpointer() {
        await query(`DELETE FROM baton.checkpoints; DELETE FROM baton.checkpoint_blobs;
                     DELETE FROM baton.checkpoint_writes`);
        return checkpointer;
      },
    };
    validate(initializer);
    deltaChannelHistoryTests(initializer);
  });
}
