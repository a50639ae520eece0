import type { BaseCheckpointSaver } from "@langchain/langgraph";
import type { Attachments } from "../../contracts/attachment.js";
import type { Claims } from "../../contracts/effect.js";
import type { LedgerStore } from "../../contracts/ledger-event.js";
import { attachmentTable } from "./attachment-table.js";
import { checkpointerOn } from "./checkpointer.js";
import { claimTable } from "./claim-table.js";
import type { Database } from "./database.js";
import { type Escalations, escalationTable } from "./escalation-table.js";
import { fence } from "./fence.js";
import { HistoryCache } from "./history-cache.js";
import { ledgerTable } from "./ledger-table.js";
import { type Listings, listingTable } from "./listing-table.js";
import { LOCK_WAIT_MS, sessionLock, type Wait, withLock } from "./locks.js";
import { migrate } from "./migrate.js";
import { RECONNECT_MS, reconnecting } from "./reconnect.js";
import { type Requests, requestTable } from "./request-table.js";
import { openServerDatabase, type ServerOptions } from "./server-database.js";
import { type Sessions, sessionTable } from "./session-table.js";
import { type Tallies, tallyTable } from "./tally-table.js";

export type StorageOptions = (ServerOptions | { dataDir: string }) & {
  /**
   * How long to wait for a data folder or a session that is in use. Default: 10 s, and no limit for a message
   * or a decision.
   */
  lockWaitMs?: number;
  /** How long to wait for a server that was lost to come back. Default: 30 s. */
  reconnectMs?: number;
};

export interface Storage {
  checkpointer: BaseCheckpointSaver;
  claims: Claims;
  attachments: Attachments;
  ledger: LedgerStore;
  sessions: Sessions;
  requests: Requests;
  escalations: Escalations;
  tallies: Tallies;
  listings: Listings;
  /**
   * One runner for a session at a time, across processes. Once the wait is over, it throws a
   * `BusyError`. It is not re-entrant: `work` must not ask for the same session again. If another
   * runner takes over, as after a dropped connection, `work` can store nothing more.
   */
  withSession<T>(sessionId: string, work: () => Promise<T>, wait?: Partial<Wait>): Promise<T>;
  /** Runs `work` again if it fails because a connection or a lock was lost. */
  reconnecting<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T>;
  /** As the caller set it, if they did. */
  lockWaitMs?: number;
  scrub?: Database["scrub"];
  close(): Promise<void>;
}

export async function openStorage(options: StorageOptions): Promise<Storage> {
  const { lockWaitMs: waitMs = LOCK_WAIT_MS, reconnectMs = RECONNECT_MS } = options;
  const database = await openDatabase(options, waitMs);
  const { pool, fenced, asRunner, isRunner } = fence(database.pool);
  try {
    await migrate(database);
  } catch (error) {
    await database.close();
    throw error;
  }

  const histories = new HistoryCache();
  // Only a session's runner uses the cache, so what any other reader is given is its own to change.
  const cacheFor = (sessionId: string) => (isRunner(sessionLock(sessionId).name) ? histories : undefined);

  let closing: Promise<void> | undefined;
  return {
    checkpointer: checkpointerOn(fenced, cacheFor),
    claims: claimTable(pool, reconnectMs),
    attachments: attachmentTable(pool),
    ledger: ledgerTable(fenced),
    sessions: sessionTable(pool, fenced, histories),
    requests: requestTable(pool, fenced),
    escalations: escalationTable(pool),
    tallies: tallyTable(pool),
    listings: listingTable(pool),
    withSession(sessionId, work, wait) {
      const lock = sessionLock(sessionId);
      return withLock(database.locks, { ...lock, waitMs, ...wait }, () => asRunner(lock.name, work));
    },
    reconnecting: (work, signal) => reconnecting(work, reconnectMs, signal),
    lockWaitMs: options.lockWaitMs,
    scrub: database.scrub,
    close() {
      histories.clear();
      closing ??= database.close();
      return closing;
    },
  };
}

/** The database alone, with no migrations run. */
export async function openDatabase(options: StorageOptions, waitMs = LOCK_WAIT_MS): Promise<Database> {
  if ("databaseUrl" in options) return openServerDatabase(options);
  // The embedded database is imported here, so that a process on a server loads neither PGlite nor the native file lock.
  const { openEmbeddedDatabase } = await import("./embedded-database.js");
  return openEmbeddedDatabase(options.dataDir, waitMs);
}
