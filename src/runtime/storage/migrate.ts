import { InputError, RefusedError } from "../../contracts/errors.js";
import { checkpointerOn } from "./checkpointer.js";
import { type Database, inTransaction, type Pool } from "./database.js";
import { withLock } from "./locks.js";
import { MIGRATIONS } from "./migrations.js";
import { explainDenial, keepingSchemas } from "./privileges.js";

const WAIT_MS = 60_000;

/** `SQL_ASCII` converts nothing, so it keeps UTF-8 as it is. */
const ENCODINGS = ["UTF8", "SQL_ASCII"];

/**
 * Brings the checkpointer's tables and Baton's up to date, one process at a time, and returns the format that it
 * found. Where they are up to date it only reads, so a role that may not change them can open them.
 */
export function migrate(database: Database): Promise<number> {
  const { place, pool, locks } = database;
  const refusal = `Another process is still setting up ${place}. Try again when it has finished.`;
  return withLock(locks, { name: "migrations", waitMs: WAIT_MS, refusal }, async () => {
    const stored = await readFormat(database);
    await checkpointerOn(keepingSchemas(pool)).setup();
    for (const [index, sql] of MIGRATIONS.entries()) {
      if (index >= stored) await apply(pool, index + 1, sql);
    }
    return stored;
  }).catch(explainDenial(place));
}

/** The storage format that a database is in, or 0 if it is empty. It throws if this Baton cannot use it. */
export async function readFormat(database: Database): Promise<number> {
  await checkEncoding(database);
  const stored = await storedFormat(database.pool).catch(explainDenial(database.place));
  if (stored <= MIGRATIONS.length) return stored;
  throw new RefusedError(
    `A newer Baton wrote ${database.place}: it is in storage format ${stored}, and this one reads up to ` +
      `format ${MIGRATIONS.length}. Upgrade Baton to open it.`,
  );
}

async function checkEncoding({ place, pool }: Database): Promise<void> {
  const { rows } = await pool.query<{ server_encoding: string }>("SHOW server_encoding");
  const encoding = rows[0]?.server_encoding ?? "";
  if (ENCODINGS.includes(encoding)) return;
  throw new InputError(
    `Cannot use ${place}: its encoding, ${encoding}, cannot hold every language. ` +
      "Use a database created with ENCODING 'UTF8'.",
  );
}

async function storedFormat(pool: Pool): Promise<number> {
  const table = await pool.query("SELECT 1 WHERE to_regclass('baton.migrations') IS NOT NULL");
  if (table.rows.length === 0) return 0;
  const { rows } = await pool.query<{ format: number }>("SELECT max(format) AS format FROM baton.migrations");
  return rows[0]?.format ?? 0;
}

function apply(pool: Pool, format: number, sql: string): Promise<void> {
  return inTransaction(pool, async (connection) => {
    await connection.query(sql);
    await connection.query("INSERT INTO baton.migrations (format) VALUES ($1)", [format]);
  });
}
