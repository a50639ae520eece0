const LONGEST_MS = 10 * 60_000;

/** Keeps a session that fails every time from being tried at every sweep. */
export class Backoff {
  private readonly failing = new Map<string, { waitMs: number; until: number }>();

  constructor(private readonly firstMs: number) {}

  /** Returns how long the session is now left alone: twice as long as the time before. */
  fail(sessionId: string): number {
    const before = this.failing.get(sessionId)?.waitMs;
    const waitMs = Math.min(before ? before * 2 : this.firstMs, LONGEST_MS);
    this.failing.set(sessionId, { waitMs, until: Date.now() + waitMs });
    return waitMs;
  }

  holds(sessionId: string): boolean {
    return Date.now() < (this.failing.get(sessionId)?.until ?? 0);
  }

  clear(sessionId: string): void {
    this.failing.delete(sessionId);
  }

  /** Forgets every other session, since some runner has got it past its fault. */
  keepOnly(sessionIds: ReadonlySet<string>): void {
    for (const id of this.failing.keys()) if (!sessionIds.has(id)) this.clear(id);
  }
}
