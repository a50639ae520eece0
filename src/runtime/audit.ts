import type { CheckpointTuple } from "@langchain/langgraph";
import { emptyLedger, type LedgerEvent, type LedgerHead } from "../contracts/ledger-event.js";
import { findBreak } from "../ledger/chain.js";
import { FINISHED } from "./queries.js";
import type { Storage } from "./storage/storage.js";

export interface Audit {
  events: LedgerEvent[];
  valid: boolean;
  /** The first thing wrong with the chain, if it is not valid. */
  problem: string | null;
  /** Where the session says that its chain ends. */
  head: Pick<LedgerHead, "length" | "hash">;
}

const AT_REST = ["waiting", ...FINISHED];

/** Reads a session's ledger, and checks it against the head that the session holds. It takes no lock. */
export async function audit(storage: Storage, sessionId: string): Promise<Audit> {
  const before = await headOf(storage, sessionId);
  const read = await storage.ledger.read(sessionId);
  const hasMovedOn = (await headOf(storage, sessionId)).length > before.length;
  const stored = hasMovedOn ? read.slice(0, before.length) : read;

  // A step's events are copied just after its checkpoint, and a crash can fall between the two.
  const uncopied = stored.length === before.length - before.tail.length;
  const isRunning = hasMovedOn || (await storage.sessions.find(sessionId))?.status === "running";
  const events =
    uncopied && (isRunning || !AT_REST.includes(before.phase)) ? [...stored, ...before.tail] : stored;
  const problem = findBreak(events, before);
  const isOnlyBehind = problem && uncopied && !findBreak([...stored, ...before.tail], before);
  const advice = isOnlyBehind ? ". If its run crashed, resume the session to copy the last ones" : "";
  const head = { length: before.length, hash: before.hash };
  return { events, valid: !problem, problem: problem ? problem + advice : null, head };
}

/** The head in the session's latest checkpoint, or the one that was kept when its checkpoints were dropped. */
export async function headOf({ checkpointer, sessions }: Storage, sessionId: string): Promise<LedgerHead> {
  const saved = await checkpointer.getTuple({ configurable: { thread_id: sessionId } });
  if (saved) return headIn(saved);
  const stored = await sessions.find(sessionId);
  if (!stored?.dropped) return emptyLedger();
  return { length: stored.events, hash: stored.head, phase: stored.status as LedgerHead["phase"], tail: [] };
}

export function headIn(saved: CheckpointTuple | undefined): LedgerHead {
  // A step's writes are stored before its checkpoint, and stand from then on.
  const written = saved?.pendingWrites?.find(([, channel]) => channel === "ledger")?.[2];
  return ((written ?? saved?.checkpoint.channel_values.ledger) as LedgerHead | undefined) ?? emptyLedger();
}
