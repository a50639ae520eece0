import type { PGlite } from "@electric-sql/pglite";
import { Mutex } from "async-mutex";
import type { Pool, Query } from "./database.js";

/**
 * PGlite in the shape of a pool. It has one connection, which is lent to one caller at a time: any other
 * caller's query would land inside the open transaction, see its rows and be rolled back with it.
 */
export function pglitePool(pglite: PGlite): Pool & { end(): Promise<void> } {
  const turn = new Mutex();

  async function query<Row>(sql: Query, values?: unknown[]): Promise<{ rows: Row[] }> {
    if (typeof sql !== "string") return query(sql.text, sql.values);
    if (values) return pglite.query<Row>(sql, values);
    // As in `pg`, text with no values may hold several statements.
    const results = await pglite.exec(sql);
    return { rows: (results.at(-1)?.rows ?? []) as Row[] };
  }

  return {
    query: (sql, values) => turn.runExclusive(() => query(sql, values)),
    connect: async () => ({ query, release: await turn.acquire() }),
    end: () => turn.runExclusive(() => pglite.close()),
  };
}
