import { AsyncLocalStorage } from "node:async_hooks";
import { type Pool, rewriting } from "./database.js";
import { keyOf } from "./locks.js";

/** All databases share this one, since each `AsyncLocalStorage` slows every promise of the process. */
const runner = new AsyncLocalStorage<{ database: Pool; lockName: string; check: string }>();

/** The start of a statement that inserts or updates, with its `WITH` if it has one. */
const WRITE = /^\s*(?:(WITH)\b|(?=(?:INSERT|UPDATE)\b))/i;

/**
 * A lock can be lost without its holder knowing, when a connection drops. So each runner also draws a token, which
 * voids those drawn before. Each transaction that it opens on `pool` begins by checking the token. On `fenced`, a
 * lone `INSERT` or `UPDATE` checks it too, which is how LangGraph's saver stores a step.
 */
export function fence(database: Pool) {
  function check(): string | undefined {
    const current = runner.getStore();
    return current?.database === database ? current.check : undefined;
  }

  const pool = rewriting(database, (sql) =>
    sql === "BEGIN" && check() ? `BEGIN; SELECT FROM ${check()}` : sql,
  );

  // This spares the round trips of a transaction. Postgres skips a `WITH` query that nothing reads unless it
  // writes, so the check takes the form of an insert, and `OFFSET` drops its only row.
  const fenced = rewriting(pool, (sql) => {
    if (!check()) return sql;
    const checked = `WITH fence AS (INSERT INTO baton.runners SELECT 0 FROM ${check()} OFFSET 1)`;
    return sql.replace(WRITE, (_, hasWith) => (hasWith ? `${checked},` : `${checked} `));
  });

  async function asRunner<T>(lockName: string, work: () => Promise<T>): Promise<T> {
    const key = keyOf(lockName);
    const { rows } = await database.query<{ token: string }>(
      `INSERT INTO baton.runners (lock_key) VALUES ($1)
       ON CONFLICT (lock_key) DO UPDATE SET token = runners.token + 1 RETURNING token`,
      [key],
    );
    // Both are integers, so they can stand in the text, and the check costs no round trip of its own.
    return runner.run({ database, lockName, check: `baton.fence(${key}, ${rows[0]?.token})` }, work);
  }

  const isRunner = (lockName: string) => check() !== undefined && runner.getStore()?.lockName === lockName;

  return { pool, fenced, asRunner, isRunner };
}
