import type { LedgerEvent } from "../contracts/ledger-event.js";
import type { LedgerHead } from "../contracts/session.js";
import { emptyLedger, findBreak } from "../ledger/chain.js";
import type { Storage } from "./storage/storage.js";

export interface Audit {
  events: LedgerEvent[];
  valid: boolean;
  /** The first thing wrong with the chain, if it is not valid. */
  problem: string | null;
}

const AT_REST = ["waiting", "done", "failed", "cancelled"];

/** Reads a session's ledger, and checks it against the head that its last checkpoint holds. It writes nothing. */
export async function audit({ checkpointer, ledger }: Storage, sessionId: string): Promise<Audit> {
  const checkpoint = await checkpointer.get({ configurable: { thread_id: sessionId } });
  const head = (checkpoint?.channel_values.ledger as LedgerHead | undefined) ?? emptyLedger();
  const stored = await ledger.read(sessionId);

  // A crash can fall between a step's checkpoint and the copy of its events.
  const uncopied = stored.length === head.length - head.tail.length;
  const events = uncopied && !AT_REST.includes(head.phase) ? [...stored, ...head.tail] : stored;
  const problem = findBreak(events, head);
  const advice = uncopied ? ". If its run crashed, resume the session to copy the last ones" : "";
  return { events, valid: !problem, problem: problem ? problem + advice : null };
}
