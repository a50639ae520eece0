import type { BaseCheckpointSaver } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import type pg from "pg";
import type { Claims } from "../../contracts/claims.js";
import type { LedgerStore } from "../../contracts/ledger-event.js";
import { claimTable } from "./claim-table.js";
import type { Database } from "./database.js";
import { type Escalations, escalationTable } from "./escalation-table.js";
import { ledgerTable } from "./ledger-table.js";
import { withLock } from "./locks.js";
import { migrate } from "./migrate.js";
import { openServerDatabase } from "./server-database.js";
import { type Sessions, sessionTable } from "./session-table.js";

/** Long enough for another short command to finish, even one that first has to create the database. */
const LOCK_WAIT_MS = 10_000;

export type StorageOptions = ({ databaseUrl: string } | { dataDir: string }) & {
  /** How long to wait for a data folder or a session that is in use. */
  lockWaitMs?: number;
};

export interface Storage {
  checkpointer: BaseCheckpointSaver;
  claims: Claims;
  ledger: LedgerStore;
  sessions: Sessions;
  escalations: Escalations;
  /**
   * One runner for a session at a time, across processes. Waits a bounded time, then throws a
   * `RefusedError`. It is not re-entrant: `work` must not ask for the same session again.
   */
  withSession<T>(sessionId: string, work: () => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export async function openStorage(options: StorageOptions): Promise<Storage> {
  const waitMs = options.lockWaitMs ?? LOCK_WAIT_MS;
  const database = await openDatabase(options, waitMs);
  const { pool, locks } = database;
  // The saver asks for a whole `pg.Pool`, and uses only the part that `Pool` has.
  const checkpointer = new PostgresSaver(pool as pg.Pool, undefined, { schema: "baton" });
  try {
    await migrate(database, checkpointer);
  } catch (error) {
    await database.close();
    throw error;
  }

  let closing: Promise<void> | undefined;
  return {
    checkpointer,
    claims: claimTable(pool),
    ledger: ledgerTable(pool),
    sessions: sessionTable(pool),
    escalations: escalationTable(pool),
    withSession(sessionId, work) {
      const refusal = `Session ${sessionId} is busy with another runner. Try again when that one has finished.`;
      return withLock(locks, { name: `session ${sessionId}`, waitMs, refusal }, work);
    },
    close() {
      closing ??= database.close();
      return closing;
    },
  };
}

/** The database alone, with no migrations run. */
export async function openDatabase(options: StorageOptions, waitMs = LOCK_WAIT_MS): Promise<Database> {
  if ("databaseUrl" in options) return openServerDatabase(options.databaseUrl);
  // Imported here, so that a process on a server loads neither PGlite nor the native file lock.
  const { openEmbeddedDatabase } = await import("./embedded-database.js");
  return openEmbeddedDatabase(options.dataDir, waitMs);
}
