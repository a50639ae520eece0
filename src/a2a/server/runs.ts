import type { Receipt } from "../../runtime/mailbox.js";
import type { Backend } from "./tasks.js";

/** The sessions that this process runs for A2A callers. A run outlives the request that began it. */
export class Runs {
  private readonly underWay = new Map<Promise<unknown>, { sessionId: string; stop: AbortController }>();

  constructor(private readonly backend: Backend) {}

  /** The promise never rejects, since the request is stored and a sweep carries on a run that fails. */
  run(receipt: Receipt): Promise<unknown> {
    const { runtime, wake, signal: cutOff } = this.backend;
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, ...(cutOff ? [cutOff] : [])]);
    const running: Promise<unknown> = (wake ? wake(receipt) : runtime.take(receipt, { signal }))
      .catch((error) => signal.aborted || console.error(error))
      .finally(() => this.underWay.delete(running));
    this.underWay.set(running, { sessionId: receipt.sessionId, stop });
    return running;
  }

  abort(sessionId: string): void {
    for (const run of this.underWay.values()) if (run.sessionId === sessionId) run.stop.abort();
  }

  async finished(): Promise<void> {
    await Promise.all(this.underWay.keys());
  }
}
