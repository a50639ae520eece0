// Commit 618a203 stored these sessions, in session format 1. `rows.json.br` holds its rows of the `baton` schema, and
// `expected.json` what it went on to do from those rows. Every later version must do the same. Never regenerate or
// edit either file: they stand for data that is in people's databases, which no later code can write.
import { readFile } from "node:fs/promises";
import { brotliDecompressSync, deflateSync } from "node:zlib";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { afterAll, beforeAll, expect, it } from "vitest";
import { MIGRATIONS } from "../../../src/runtime/storage/migrations.js";
import { openDatabase, openStorage } from "../../../src/runtime/storage/storage.js";
import { freshDataDir } from "../../fixtures/databases.js";
import expected from "./expected.json" with { type: "json" };
import { playerOf } from "./play.js";
import { SCENARIOS } from "./scenarios.js";

/** How many migrations that commit had. Opening the storage runs any later ones. */
const MIGRATIONS_RUN = 3;

/** The file holds each blob as its text, since blobs that are compressed one by one would triple its size. */
function asStored(row) {
  if (typeof row.blob !== "string") return row;
  const bytes = row.type.endsWith("+zlib") ? deflateSync(row.blob) : Buffer.from(row.blob);
  return { ...row, blob: `\\x${bytes.toString("hex")}` };
}

async function storedFolder() {
  const packed = await readFile(new URL("rows.json.br", import.meta.url));
  const tables = JSON.parse(brotliDecompressSync(packed).toString());
  const dataDir = await freshDataDir();
  const { pool, close } = await openDatabase({ dataDir });
  await pool.query("DROP SCHEMA baton CASCADE");
  await new PostgresSaver(pool, undefined, { schema: "baton" }).setup();
  for (const sql of MIGRATIONS.slice(0, MIGRATIONS_RUN)) await pool.query(sql);
  for (const [table, rows] of Object.entries(tables)) {
    const insert = `INSERT INTO baton.${table} OVERRIDING SYSTEM VALUE
                    SELECT * FROM json_populate_recordset(NULL::baton.${table}, $1::text::json)`;
    await pool.query(insert, [JSON.stringify(rows.map(asStored))]);
  }
  await pool.query(
    "SELECT setval(pg_get_serial_sequence('baton.requests', 'position'), max(position)) FROM baton.requests",
  );
  await close();
  return dataDir;
}

let storage: Awaited<ReturnType<typeof openStorage>>;
beforeAll(async () => {
  storage = await openStorage({ dataDir: await storedFolder() });
});
afterAll(() => storage?.close());

it.each(Object.keys(expected))("takes the stored session %s to the same end", async (sessionId) => {
  const scenario = SCENARIOS[sessionId];
  const { stored, steps } = expected[sessionId];
  const { look, play } = playerOf(sessionId, scenario, storage);

  expect(await look()).toEqual(stored);
  for (const [index, outcome] of steps.entries()) expect(await play(scenario.after[index])).toEqual(outcome);
});
