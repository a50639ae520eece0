import { randomUUID } from "node:crypto";
import type { Connection } from "./database.js";
import { keyOf } from "./locks.js";

/** Other clients of a pooler can hide its sharing for one round, by taking a connection at the right moment. */
const ROUNDS = 5;

/**
 * Whether a pooler moves two clients between the server's connections, as it does in transaction mode. An advisory
 * lock would then stay behind. A pooler that reuses the latest connection gives both clients the same one, and a pooler
 * that takes turns gives one client two.
 */
export async function areMoved(first: Connection, second: Connection): Promise<boolean> {
  const own = await processOf(first);
  for (let round = 0; round < ROUNDS; round += 1) {
    if ((await processOf(first)) !== own || (await processOf(second)) === own) return true;
  }
  return false;
}

export async function processOf(connection: Connection): Promise<number | undefined> {
  return (await connection.query<{ pid: number }>("SELECT pg_backend_pid() AS pid")).rows[0]?.pid;
}

/** Whether a lock that `holder` takes binds `other`, which shows that both reach one database. */
export async function shareLocks(holder: Connection, other: Connection): Promise<boolean> {
  const key = [keyOf(randomUUID())];
  await holder.query("SELECT pg_advisory_lock($1)", key);
  const { rows } = await other.query("SELECT 1 WHERE pg_try_advisory_xact_lock($1)", key);
  await holder.query("SELECT pg_advisory_unlock($1)", key);
  return rows.length === 0;
}
