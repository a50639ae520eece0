import { setTimeout as sleep } from "node:timers/promises";
import { getContextVariable, setContextVariable } from "@langchain/core/context";
import { RefusedError } from "../contracts/errors.js";
import { LOCK_WAIT_MS } from "./storage/locks.js";
import type { Storage } from "./storage/storage.js";
import { outsideAnyGraph } from "./thread.js";

interface Run {
  storage: Storage;
  sessionId: string;
  ended: AbortSignal;
}

/** The current run is kept in LangChain's context, since each further `AsyncLocalStorage` slows every promise of the process. */
const RUN = Symbol("run");

/** A timer that is set for longer fires at once. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;

/** Does `work` so that all it calls, down to a role's tools, can tell which session's run it is part of. */
export function asRunOf<T>(storage: Storage, sessionId: string, work: () => Promise<T>): Promise<T> {
  const end = new AbortController();
  return outsideAnyGraph(() => {
    setContextVariable<Run>(RUN, { storage, sessionId, ended: end.signal });
    return work().finally(() => end.abort());
  });
}

/** The run that the calling code was started in, unless that has ended. */
export function enclosingRun(): Run | undefined {
  const run = getContextVariable<Run>(RUN);
  return run?.ended.aborted ? undefined : run;
}

/**
 * Delays a call from inside a session's run until that run has ended. The wait has a limit, since a run that
 * awaits the call would never end.
 */
export async function waitForOwnRun(
  storage: Storage,
  sessionId: string,
  signal?: AbortSignal,
): Promise<void> {
  const run = enclosingRun();
  if (run?.storage !== storage || run.sessionId !== sessionId) return;
  const waitMs = Math.min(storage.lockWaitMs ?? LOCK_WAIT_MS, LONGEST_WAIT_MS);
  const stop = AbortSignal.any([run.ended, ...(signal ? [signal] : [])]);
  await sleep(waitMs, undefined, { signal: stop }).catch(() => {});
  signal?.throwIfAborted();
  if (run.ended.aborted) return;
  throw new RefusedError(
    `Session ${sessionId} is busy with the run that this call comes from, so nothing was stored or done. ` +
      "From inside a session, store a message or a decision with runtime.mailbox, and await no other call on it.",
  );
}
