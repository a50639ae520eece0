import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { expect, it, onTestFinished } from "vitest";
import { checkLedgerFile } from "../../src/ledger/ledger-file.js";
import { readMetrics } from "../../src/runtime/metrics.js";
import { MIGRATIONS } from "../../src/runtime/storage/migrations.js";
import { openDatabase, openStorage } from "../../src/runtime/storage/storage.js";
import { blockOf, png } from "../fixtures/attachments.js";
import { chatOf } from "../fixtures/chat.js";
import { freshDataDir } from "../fixtures/databases.js";
import format1 from "../fixtures/format-1.json" with { type: "json" };
import format3 from "../fixtures/format-3.json" with { type: "json" };
import format8 from "../fixtures/format-8.json" with { type: "json" };
import { storedChat, storedWorkflow } from "../fixtures/stored-workflow.js";
import { sessionOf } from "../fixtures/team.js";

/** A data folder as a release left it, with no later migration run. */
async function folderIn(format, tables) {
  const dataDir = await freshDataDir();
  const database = await openDatabase({ dataDir });
  const { pool } = database;
  await pool.query("DROP SCHEMA baton CASCADE");
  await new PostgresSaver(pool, undefined, { schema: "baton" }).setup();
  for (const sql of MIGRATIONS.slice(0, format)) await pool.query(sql);
  for (const [table, rows] of Object.entries(tables)) {
    const insert = `INSERT INTO baton.${table} OVERRIDING SYSTEM VALUE
                    SELECT * FROM json_populate_recordset(NULL::baton.${table}, $1::text::json)`;
    await pool.query(insert, [JSON.stringify(rows)]);
  }
  for (const table of ["requests", "versions"].filter((name) => name in tables))
    await pool.query(`ALTER TABLE baton.${table} ALTER position RESTART 100`);
  await database.close();
  return dataDir;
}

// In format 3 the question has been claimed, and "Any news?" is stored and not yet taken. No release had format 2.
it.each([
  [1, format1],
  [3, format3],
])(
  "opens and finishes a session that was stored in format %i, paused at an approval",
  async (format, tables) => {
    const storage = await openStorage({ dataDir: await folderIn(format, tables) });
    onTestFinished(storage.close);
    const { workflow, paid } = storedWorkflow();
    const session = sessionOf(workflow, { storage });
    const [gate] = await session.runtime().inbox();

    expect((await session.runtime().list()).items).toMatchObject([{ sessionId: "s1", status: "waiting" }]);
    expect((await session.runtime().list({ q: "谢谢" })).items).toMatchObject([
      { subject: expect.any(String) },
    ]);
    expect((await session.runtime().list({ q: "INVOICE 7" })).total).toBe(1);
    expect(await storage.sessions.due(["stored"], new Date().toISOString())).toHaveLength(1);
    expect(await session.decide(gate, "approve")).toMatchObject({ status: "done", reply: "Paid." });
    expect(paid).toEqual([{ amount: 30, note: "谢谢, and thanks." }]);
    expect((await session.send("Sure?")).reply).toBe("The payment is done.");
    expect(await session.events("turn.started")).toHaveLength(3);
    expect((await readMetrics(storage, {})).totals.handoffs).toBe(3);
    expect((await session.runtime().audit("s1")).valid).toBe(true);
    await session.runtime().forget("s1");
    expect((await session.runtime().audit("s1")).valid).toBe(true);
  },
);

it("goes on with a chat that was stored in format 8, with its sign-in, tail, attachment and approval", async () => {
  const storage = await openStorage({ dataDir: await folderIn(8, format8) });
  onTestFinished(storage.close);
  const { workflow, refunds } = storedChat();
  const chat = await chatOf(workflow, { storage });
  const runtime = chat.session.runtime();
  const [gate] = await runtime.inbox();

  expect((await runtime.list({ q: "refund" })).items).toMatchObject([{ sessionId: "s1", status: "waiting" }]);
  expect(await chat.decide(gate, "approve", {}, "Refunded.")).toMatchObject({
    status: "done",
    reply: "Refunded.",
  });
  expect(refunds).toEqual([{ amount: 30, customerId: "C-7" }]);

  // A fresh packet would quote the role's earlier reply. Only a tail has it as a message of its own.
  const [{ messages }] = chat.bodies();
  expect(messages).toContainEqual(expect.objectContaining({ role: "assistant", content: "Hello, Ann." }));
  expect(JSON.stringify(messages)).toContain(png().data);

  const sentBefore = [{ type: "text", text: "Refund 30 for this." }, blockOf(png())];
  await runtime.send("s1", sentBefore, { idempotencyKey: "m2" });
  expect(await chat.session.events("turn.started")).toHaveLength(2);
  await runtime.forget("s1");
  expect((await runtime.audit("s1")).valid).toBe(true);
});

it("verifies an export of the events of a release, which have no salt", async () => {
  const storage = await openStorage({ dataDir: await folderIn(3, format3) });
  onTestFinished(storage.close);
  const events = await storage.ledger.read("s1");
  const [{ events: length, head: hash }] = format3.sessions;

  expect(events.some(({ payload }) => "salt" in payload)).toBe(false);
  expect(checkLedgerFile({ format: 1, head: { length, hash }, events }, "s1.json").valid).toBe(true);
});

it("erases the digests and the requests that a release left of a forgotten session", async () => {
  const sessions = format3.sessions.map((each) => ({ ...each, dropped: "forgotten" }));
  const claims = ["s1", "other"].map((id) => ({
    effect_id: id,
    session_id: id,
    args_digest: "abc",
    taken_at: "2026-03-01",
  }));
  const storage = await openStorage({ dataDir: await folderIn(3, { ...format3, sessions, claims }) });
  onTestFinished(storage.close);

  expect(await storage.requests.waiting("s1")).toEqual([]);
  expect(await storage.claims.find("s1")).toEqual({ argsDigest: "", outcome: null });
  expect(await storage.claims.find("other")).toEqual({ argsDigest: "abc", outcome: null });
});
