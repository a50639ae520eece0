import { messageOf } from "../contracts/errors.js";
import type { LedgerEvent, LedgerStore } from "../contracts/ledger-event.js";
import { type Tally, tallyOf } from "../ledger/metrics/tally.js";
import type { Tallies } from "./storage/tally-table.js";

export interface TallyStorage {
  ledger: LedgerStore;
  tallies: Tallies;
}

/** Brings a session's tally up to its ledger. A forgotten session keeps the numbers that it had. */
export async function refreshTally({ ledger, tallies }: TallyStorage, sessionId: string): Promise<void> {
  const events = await ledger.read(sessionId);
  const length = events.at(-1)?.sequence;
  if (!length) return;
  if (events.some(({ type }) => type === "session.forgotten")) await tallies.seal(sessionId, length);
  else await tallies.save(sessionId, length, count(sessionId, events));
}

/** Counts what a crash, an upgrade or a run still under way has left uncounted. */
export async function refreshStaleTallies(storage: TallyStorage): Promise<void> {
  for (const sessionId of await storage.tallies.stale()) await refreshTally(storage, sessionId);
}

/** An altered payload may have any shape, and one such session must not cost the metrics of all the rest. */
function count(sessionId: string, events: readonly LedgerEvent[]): Tally {
  try {
    return tallyOf(events);
  } catch (error) {
    process.emitWarning(`Session ${sessionId} is left out of the metrics (${messageOf(error)}). Audit it.`);
    return { rows: [], failedAt: null };
  }
}
