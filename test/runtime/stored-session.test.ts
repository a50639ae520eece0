import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { expect, it, onTestFinished } from "vitest";
import { MIGRATIONS } from "../../src/runtime/storage/migrations.js";
import { openDatabase, openStorage } from "../../src/runtime/storage/storage.js";
import { freshDataDir } from "../fixtures/databases.js";
import tables from "../fixtures/format-1.json" with { type: "json" };
import { storedWorkflow } from "../fixtures/stored-workflow.js";
import { sessionOf } from "../fixtures/team.js";

/** A data folder as the first format left it, with no later migration run. */
async function inFormat1() {
  const dataDir = await freshDataDir();
  const database = await openDatabase({ dataDir });
  const { pool } = database;
  await pool.query("DROP SCHEMA baton CASCADE");
  await new PostgresSaver(pool, undefined, { schema: "baton" }).setup();
  await pool.query(MIGRATIONS[0]);
  for (const [table, rows] of Object.entries(tables)) {
    const insert = `INSERT INTO baton.${table} SELECT * FROM json_populate_recordset(NULL::baton.${table}, $1::text::json)`;
    await pool.query(insert, [JSON.stringify(rows)]);
  }
  await database.close();
  return dataDir;
}

it("opens and finishes a session that was stored in format 1, paused at an approval", async () => {
  const storage = await openStorage({ dataDir: await inFormat1() });
  onTestFinished(storage.close);
  const { workflow, paid } = storedWorkflow();
  const session = sessionOf(workflow, { storage });
  const [gate] = await session.runtime().inbox();

  expect(await session.decide(gate, "approve")).toMatchObject({ status: "done", reply: "Paid." });
  expect(paid).toEqual([{ amount: 30, note: "谢谢, and thanks." }]);
  expect((await session.send("Sure?")).reply).toBe("The payment is done.");
  expect(await session.events("turn.started")).toHaveLength(3);
});
