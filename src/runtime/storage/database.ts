import type { Locks } from "./locks.js";

/** SQL, which `pg` also takes in one object with its values. */
export type Query = string | { text: string; values?: unknown[] };

export interface Connection {
  query<Row>(sql: Query, values?: unknown[]): Promise<{ rows: Row[] }>;
}

/** The part of `pg.Pool` that Baton and `PostgresSaver` use. */
export interface Pool extends Connection {
  connect(): Promise<Connection & { release(): void }>;
}

/** An open database, embedded or on a server. */
export interface Database {
  /** Names it in messages. It never holds a password. */
  place: string;
  pool: Pool;
  locks: Locks;
  /** Rids the files of what was deleted. On a server, that is for whoever runs it. */
  scrub?(): Promise<void>;
  close(): Promise<void>;
}

export async function inTransaction<T>(pool: Pool, work: (connection: Connection) => Promise<T>) {
  const connection = await pool.connect();
  try {
    await connection.query("BEGIN");
    const result = await work(connection);
    await connection.query("COMMIT");
    return result;
  } catch (error) {
    // This fails only on a lost connection, which the server rolls back itself.
    await connection.query("ROLLBACK").catch(() => {});
    throw error;
  } finally {
    connection.release();
  }
}

/** A pool that passes the text of each statement through `rewrite`. */
export function rewriting(pool: Pool, rewrite: (sql: string) => string): Pool {
  const rewritten = (sql: Query) =>
    typeof sql === "string" ? rewrite(sql) : { ...sql, text: rewrite(sql.text) };
  return {
    query: (sql, values) => pool.query(rewritten(sql), values),
    async connect() {
      const connection = await pool.connect();
      return {
        query: (sql, values) => connection.query(rewritten(sql), values),
        release: () => connection.release(),
      };
    },
  };
}

/**
 * An id to look up. Postgres refuses a NUL and would read a lone surrogate as another character, so
 * an id with either becomes NULL, which equals nothing. So does what an untyped caller gives that is no text.
 */
export function lookupKey(id: string): string | null {
  return typeof id === "string" && id.isWellFormed() && !id.includes("\0") ? id : null;
}

/** SQL for a time as ISO text in UTC, which is how Baton holds every time. */
export function isoTime(column: string): string {
  return `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}

export interface Page<Item> {
  items: Item[];
  /** How many there are on all pages together. */
  total: number;
}

export async function pageOf<Row>(
  pool: Pool,
  { limit, offset }: { limit: number; offset: number },
  { columns, from, values, order }: { columns: string; from: string; values: unknown[]; order: string },
): Promise<Page<Row>> {
  const window = `LIMIT $${values.length + 1} OFFSET $${values.length + 2}`;
  const [page, count] = await Promise.all([
    pool.query<Row>(`SELECT ${columns} FROM ${from} ORDER BY ${order} ${window}`, [...values, limit, offset]),
    pool.query<{ total: number }>(`SELECT count(*)::integer AS total FROM ${from}`, values),
  ]);
  return { items: page.rows, total: count.rows[0]?.total ?? 0 };
}
