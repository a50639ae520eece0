import { START } from "@langchain/langgraph";
import type { LedgerHead } from "../contracts/ledger-event.js";
import type { Time } from "../contracts/time.js";
import { chain } from "../ledger/chain.js";
import { headIn, headOf } from "./audit.js";
import { FINISHED } from "./queries.js";
import { BusyError } from "./storage/locks.js";
import type { Storage } from "./storage/storage.js";
import { refreshTally } from "./tally.js";

/** Drops the checkpoints of the sessions that finished before `time`, and returns their ids. */
export async function prune(storage: Storage, time: Time): Promise<string[]> {
  const pruned: string[] = [];
  for (const id of await storage.sessions.finishedBefore(time)) {
    try {
      if (await storage.withSession(id, () => pruneOne(storage, id, time), { waitMs: 0 })) pruned.push(id);
    } catch (error) {
      if (!(error instanceof BusyError)) throw error;
    }
  }
  return pruned;
}

/** The session is checked again under its lock, since a message may have come in the meantime. */
async function pruneOne(storage: Storage, id: string, time: Time): Promise<boolean> {
  const { sessions, requests, checkpointer } = storage;
  const stored = await sessions.find(id);
  if (!stored || stored.dropped || !FINISHED.includes(stored.status) || stored.updatedAt >= time)
    return false;
  const saved = await checkpointer.getTuple({ configurable: { thread_id: id } });
  if ((await requests.waiting(id)).length > 0 || headIn(saved).hash !== stored.head) return false;

  // Storage format 1 did not mark a session as running, so a crash can have left a message in its checkpoint alone.
  const values = saved?.checkpoint.channel_values ?? {};
  if (START in values || "branch:to:intake" in values) return false;
  await sessions.prune(id);
  return true;
}

/** Erases all that a session holds, and ends its chain with an event that says so. It runs no workflow's code. */
export async function forget(storage: Storage, id: string, now: Time): Promise<void> {
  await storage.withSession(id, async () => {
    const stored = await storage.sessions.find(id);
    if (stored?.dropped === "forgotten") return;
    const head = await headOf(storage, id);
    await storage.ledger.append(head.tail);
    await refreshTally(storage, id);

    let end: LedgerHead = { ...head, tail: [] };
    const record = (type: "session.cancelled" | "session.forgotten") => {
      end = chain(end, { type, actor: "caller", handoffId: null, payload: {} }, id, now);
    };
    if (!FINISHED.includes(head.phase) || stored?.status === "waiting") record("session.cancelled");
    record("session.forgotten");
    await storage.sessions.erase(id, end.tail);
    await refreshTally(storage, id);
  });
  await storage.scrub?.();
}
