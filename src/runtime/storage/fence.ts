import { AsyncLocalStorage } from "node:async_hooks";
import type { Pool } from "./database.js";
import { keyOf } from "./locks.js";

export const UNFENCED = "(SELECT) AS unfenced";

/** All databases share this one, since each `AsyncLocalStorage` slows every promise of the process. */
const runner = new AsyncLocalStorage<{ database: Pool; check: string }>();

/**
 * A lock can be lost without its holder knowing, when a connection drops. So each runner also draws a token, which
 * voids those drawn before, and each transaction that it opens on the returned `pool` begins by checking it. A lone
 * statement spares the round trips of a transaction by selecting from `fenced()`, which is that check, as one row.
 */
export function fence(database: Pool) {
  function fenced(): string {
    const current = runner.getStore();
    return current?.database === database ? current.check : UNFENCED;
  }

  const pool: Pool = {
    query: (sql, values) => database.query(sql, values),
    async connect() {
      const begin = `BEGIN; SELECT FROM ${fenced()}`;
      const connection = await database.connect();
      return {
        query: (sql, values) => connection.query(sql === "BEGIN" ? begin : sql, values),
        release: () => connection.release(),
      };
    },
  };

  async function asRunner<T>(lockName: string, work: () => Promise<T>): Promise<T> {
    const key = keyOf(lockName);
    const { rows } = await database.query<{ token: string }>(
      `INSERT INTO baton.runners (lock_key) VALUES ($1)
       ON CONFLICT (lock_key) DO UPDATE SET token = runners.token + 1 RETURNING token`,
      [key],
    );
    // Both are integers, so they can stand in the text, and the check costs no round trip of its own.
    return runner.run({ database, check: `baton.fence(${key}, ${rows[0]?.token})` }, work);
  }

  return { pool, fenced, asRunner };
}
