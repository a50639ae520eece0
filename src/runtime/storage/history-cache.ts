import type { DeltaChannelHistory } from "@langchain/langgraph-checkpoint";

/** What rebuilds a thread's delta channels at one checkpoint. */
export interface History {
  checkpointId: string;
  channels: Record<string, DeltaChannelHistory>;
  /** How much was read from the database for it. */
  bytes: number;
}

const LIMITS = { sessions: 1000, bytes: 16 * 2 ** 20, idleMs: 5 * 60_000 };

/**
 * The histories that this process read last, so that a turn reads only what has been stored since. Their objects
 * stay the same from turn to turn, so whatever is `remembered` of them is kept too.
 */
export class HistoryCache {
  /** The one that was used last comes last. */
  private readonly kept = new Map<string, { history: History; expiry: NodeJS.Timeout }>();
  private bytes = 0;

  constructor(private readonly limits = LIMITS) {}

  get(sessionId: string): History | undefined {
    return this.kept.get(sessionId)?.history;
  }

  set(sessionId: string, history: History): void {
    this.delete(sessionId);
    if (history.bytes > this.limits.bytes) return;
    // Another process may erase the session without this one hearing of it, so nothing is kept for long.
    const expiry = setTimeout(() => this.delete(sessionId), this.limits.idleMs).unref();
    this.kept.set(sessionId, { history, expiry });
    this.bytes += history.bytes;
    for (const oldest of this.kept.keys()) {
      if (this.kept.size <= this.limits.sessions && this.bytes <= this.limits.bytes) break;
      this.delete(oldest);
    }
  }

  delete(sessionId: string): void {
    const entry = this.kept.get(sessionId);
    clearTimeout(entry?.expiry);
    this.bytes -= entry?.history.bytes ?? 0;
    this.kept.delete(sessionId);
  }

  clear(): void {
    for (const sessionId of this.kept.keys()) this.delete(sessionId);
  }
}
