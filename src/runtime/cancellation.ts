import type { Requests } from "./storage/request-table.js";

/** How often a runner looks whether its session is to be cancelled. */
const POLL_MS = 1000;

/** A session has one such request, however many ask, and a runner finds it by this id. */
export const cancellationOf = (sessionId: string) => `cancel ${sessionId}`;

export async function isToBeCancelled(requests: Requests, sessionId: string): Promise<boolean> {
  return Boolean((await requests.find(cancellationOf(sessionId)))?.body);
}

/** Aborts `cancel`, and throws, if any process has asked for the session to be cancelled. */
export async function stopIfCancelled(requests: Requests, sessionId: string, cancel: AbortController) {
  if (await isToBeCancelled(requests, sessionId)) cancel.abort();
  cancel.signal.throwIfAborted();
}

/** Looks for a cancellation until the function that it returns is called. A look that fails is made up for by the next. */
export function watchForCancellation(requests: Requests, sessionId: string, cancel: AbortController) {
  const look = () => stopIfCancelled(requests, sessionId, cancel).catch(() => {});
  const timer = setInterval(look, POLL_MS).unref();
  return () => clearInterval(timer);
}
