/** The record, kept outside the graph's state, that an effect was started. */
export interface Claim {
  /** Digest of the arguments that the effect was started with. */
  argsDigest: string;
  /** What the effect returned, or `null` if it never reported back. */
  outcome: string | null;
}

/** What makes an effect take hold at most once, however often its step is run. */
export interface Claims {
  find(effectId: string): Promise<Claim | undefined>;
  /** Atomic: of all callers with one `effectId`, in any process, exactly one is answered `true`. */
  take(claim: { effectId: string; sessionId: string; argsDigest: string }): Promise<boolean>;
  /** Records the outcome. The first outcome stands. */
  settle(effectId: string, outcome: string): Promise<void>;
}
