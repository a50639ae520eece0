import { raceWithSignal } from "@langchain/core/runnables";
import { milliseconds } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";

export class TimeLimitError extends Error {}

/**
 * Awaits a call to a workflow's own code, until `limits.callWithin` has passed or `stop` is aborted. It then aborts the
 * call's signal and throws. Nothing can end code that ignores its signal, so that is left behind.
 */
export async function inTime<T>(
  { limits: { callWithin } }: Workflow,
  call: (signal: AbortSignal) => T | Promise<T>,
  stop?: AbortSignal,
): Promise<T> {
  const overdue = new AbortController();
  const expire = () => overdue.abort(new TimeLimitError(`no answer came within ${callWithin}`));
  const signal = stop ? AbortSignal.any([overdue.signal, stop]) : overdue.signal;
  signal.throwIfAborted();
  const timer = setTimeout(expire, milliseconds(callWithin));
  try {
    return await raceWithSignal((async () => call(signal))(), signal);
  } finally {
    clearTimeout(timer);
  }
}
