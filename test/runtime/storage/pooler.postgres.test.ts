import { describe, expect, it, onTestFinished } from "vitest";
import { InputError } from "../../../src/contracts/errors.js";
import { openStorage } from "../../../src/runtime/storage/storage.js";
import { commandLine, EXAMPLE, failure } from "../../cli/baton.js";
import { freshDatabaseUrl, queryServer } from "../../fixtures/databases.js";
import { pgbouncer } from "../../fixtures/pgbouncer.js";
import { race } from "./other-process.js";

const TRANSACTION = { pool_mode: "transaction" };
const REMEDY = /pooler in transaction mode.*Set DATABASE_DIRECT_URL/;

const locksHeld = (url) =>
  queryServer(
    url,
    "SELECT FROM pg_locks JOIN pg_database ON database = oid WHERE locktype = 'advisory' AND datname = current_database()",
  );

async function behind(settings) {
  const directUrl = await freshDatabaseUrl();
  return { directUrl, databaseUrl: await pgbouncer(directUrl, settings) };
}

describe("PgBouncer with no direct URL", () => {
  it.each([
    ["in transaction mode", TRANSACTION],
    ["that takes its connections in turn", { ...TRANSACTION, server_round_robin: 1 }],
    ["with one connection", { ...TRANSACTION, default_pool_size: 1 }],
    ["in statement mode", { pool_mode: "statement" }],
  ])("is refused %s, before anything is locked or created", async (_, settings) => {
    const { databaseUrl, directUrl } = await behind(settings);
    const error = await openStorage({ databaseUrl }).catch((error) => error);

    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(REMEDY);
    expect(await locksHeld(directUrl)).toEqual([]);
    expect(await queryServer(directUrl, "SELECT FROM pg_namespace WHERE nspname = 'baton'")).toEqual([]);
  });

  it("is refused while other clients keep it busy", async () => {
    const { databaseUrl } = await behind({ ...TRANSACTION, default_pool_size: 3 });
    const opening = Array.from({ length: 20 }, () =>
      openStorage({ databaseUrl }).catch((error) => error.message),
    );
    expect(await Promise.all(opening)).toEqual(Array(20).fill(expect.stringMatching(REMEDY)));
  });

  it("is refused by doctor and by a command, with the remedy", async () => {
    const { baton } = await commandLine({ DATABASE_URL: (await behind(TRANSACTION)).databaseUrl });
    const { code, stdout } = await baton("doctor", "--json");

    expect(code).toBe(1);
    expect(JSON.parse(stdout).checks.database).toEqual({
      status: "failed",
      says: expect.stringMatching(REMEDY),
    });
    expect(await baton("inbox")).toEqual(failure(2, REMEDY));
  });

  it("serves in session mode", async () => {
    const storage = await openStorage({ databaseUrl: (await behind({ pool_mode: "session" })).databaseUrl });
    onTestFinished(storage.close);
    expect(await storage.withSession("s1", async () => "entered")).toBe("entered");
  });
});

describe("PgBouncer in transaction mode with a direct URL", () => {
  it("takes a session through the queue to an approved effect, and leaks no lock", async () => {
    const { databaseUrl, directUrl } = await behind(TRANSACTION);
    const { json } = await commandLine({ DATABASE_URL: databaseUrl, DATABASE_DIRECT_URL: directUrl });
    expect((await json("doctor")).checks.database.status).toBe("ok");

    const { sessionId } = await json("run", "support", EXAMPLE, "--queue");
    const { pending } = await json("resume", sessionId);
    await json("decide", pending[0].id, "approve", "--as", "dana");
    const { events, valid } = await json("audit", sessionId);
    expect(valid).toBe(true);
    expect(events.find(({ type }) => type === "effect.settled").payload.effect.status).toBe("done");
    expect(await locksHeld(directUrl)).toEqual([]);
  });

  it("has several processes take turns on one session", async () => {
    const options = await behind(TRANSACTION);
    expect(await race(3, options)).toEqual([0, 0, 0]);
    expect(await queryServer(options.directUrl, "SELECT FROM baton.ledger")).toHaveLength(15);
  });

  it("refuses a direct URL that is the pooler's, another database's or malformed", async () => {
    const { databaseUrl } = await behind(TRANSACTION);
    const open = (directUrl) => openStorage({ databaseUrl, directUrl });

    await expect(open(databaseUrl)).rejects.toThrow(/^DATABASE_DIRECT_URL reaches .* transaction mode/);
    await expect(open(await freshDatabaseUrl())).rejects.toThrow("Point both URLs at one database");
    await expect(open("direct")).rejects.toThrow("DATABASE_DIRECT_URL cannot be used");
  });
});
