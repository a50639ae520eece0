import type { LedgerEvent } from "../contracts/ledger-event.js";
import { findBreak } from "../ledger/chain.js";
import type { Storage } from "./storage/storage.js";

/** A session that a list leaves out, since its ledger cannot be trusted. */
export interface Unverified {
  sessionId: string;
  workflow: string;
  problem: string;
}

/**
 * A session's events, or none and the reason if they do not verify. It checks them against the head at which the session last
 * rested. Unlike `audit`, it loads no checkpoint, so a list can afford it for each row.
 */
export async function readVerified(
  { sessions, ledger }: Pick<Storage, "sessions" | "ledger">,
  sessionId: string,
): Promise<{ events: LedgerEvent[]; problem?: string }> {
  const { events: length = 0, head: hash = null } = (await sessions.find(sessionId)) ?? {};
  const events = await ledger.read(sessionId);
  const last = events.at(-1);
  const hasMovedOn = last && events.length > length && (events[length - 1]?.hash ?? null) === hash;
  const problem = findBreak(
    events,
    hasMovedOn ? { length: events.length, hash: last.hash } : { length, hash },
  );
  return problem ? { events: [], problem } : { events };
}

/** Says what is left out and what to do about it, where there is no page to say it on. */
export function describeUnverified({ sessionId, problem }: Unverified): string {
  return `Session ${sessionId} is left out, since its ledger does not verify: ${problem}. Audit it, and restore its rows from a backup.`;
}
