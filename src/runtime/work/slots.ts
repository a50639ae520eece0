import type { Runtime } from "../runtime.js";
import type { Backoff } from "./backoff.js";
import { type LogEntry, withoutContent } from "./log.js";
import type { DueSession } from "./sweep.js";

/** A job waits this long for the session's lock, since a runner that is just finishing has missed the new request. */
const LOCK_WAIT_FOR_JOB_MS = 500;

interface SlotOptions {
  runtime: Runtime;
  concurrency: number;
  backoff: Backoff;
  log(entry: LogEntry): void;
  onFree(): void;
}

/** Runs a bounded number of sessions at once, each in a slot that is free again as soon as it stops. */
export class Slots {
  private readonly running = new Map<Promise<void>, { sessionId: string; abort: AbortController }>();

  constructor(private readonly options: SlotOptions) {}

  get busy(): number {
    return this.running.size;
  }

  get free(): number {
    return this.options.concurrency - this.busy;
  }

  get sessionIds(): Set<string> {
    return new Set([...this.running.values()].map(({ sessionId }) => sessionId));
  }

  start(session: DueSession): void {
    const abort = new AbortController();
    const run = this.run(session, abort.signal).finally(() => {
      this.running.delete(run);
      this.options.onFree();
    });
    this.running.set(run, { sessionId: session.sessionId, abort });
  }

  /** Lets the sessions finish, and aborts them after `graceMs`. An effect under way is awaited even then. */
  async drain(graceMs: number): Promise<void> {
    const grace = setTimeout(() => {
      for (const { abort } of this.running.values()) abort.abort();
    }, graceMs);
    await Promise.all(this.running.keys());
    clearTimeout(grace);
  }

  private async run(session: DueSession, signal: AbortSignal): Promise<void> {
    const { runtime, backoff, log } = this.options;
    const waitMs = session.cause === "queued" ? LOCK_WAIT_FOR_JOB_MS : 0;
    const began = performance.now();
    let events = 0;
    try {
      const result = await runtime.work(session.sessionId, { signal, waitMs, onEvent: () => events++ });
      if (!result) return;
      backoff.clear(session.sessionId);
      const ms = Math.round(performance.now() - began);
      log({ event: "ran", ...session, status: result.status, events, ms });
    } catch (error) {
      if (signal.aborted) return log({ event: "aborted", ...session });
      const retryInMs = backoff.fail(session.sessionId);
      log({ event: "failed", ...session, error: withoutContent(error), retryInMs });
    }
  }
}
