import { Cause } from "../attribution/causes.js";

/** The one other cause, `workflow_error`, has no counter, since it is what these leave of `failures`. */
const COUNTED_CAUSES = Cause.exclude(["workflow_error"]).options;

/** The sums that every metric is made of. Each is a column of `baton.tally_rows`. */
export const COUNTERS = [
  // Handoffs to roles. From `ended` on, these count only handoffs that have ended.
  "handoffs",
  "packetTokens",
  "ended",
  "accepted",
  "acceptMs",
  "complete",
  "passed",
  "reworked",
  "clarified",
  // Tasks that have ended.
  "tasks",
  "tasksPassed",
  "recoveries",
  "recoveryMs",
  // Questions to staff.
  "questions",
  "claimed",
  "claimMs",
  "decided",
  "decideMs",
  "rated",
  "rating",
  // Handoffs of either kind.
  "authorityChecks",
  "mismatches",
  // Requests that were stored before they ran.
  "requests",
  "queueMs",
  // Calls to models. The last two are parts of `reportedTokens`, the input that a provider counted itself.
  "modelCalls",
  "inputTokens",
  "outputTokens",
  "reportedTokens",
  "cachedTokens",
  "cacheWriteTokens",
  // Runs that have ended, and runs that went wrong, by cause.
  "runs",
  "runsDone",
  "failures",
  "attributed",
  ...COUNTED_CAUSES,
] as const;

export type Counter = (typeof COUNTERS)[number];
/** A counter that is left out is zero. */
export type Counts = Partial<Record<Counter, number>>;

const ZERO = Object.fromEntries(COUNTERS.map((counter) => [counter, 0])) as Record<Counter, number>;

const isCounter = (key: string): key is Counter => key in ZERO;

export function addUp(all: Iterable<Counts>): Record<Counter, number> {
  const total = { ...ZERO };
  // A row has few of the counters, so it is quicker to go by its own keys.
  for (const counts of all) {
    for (const key in counts) if (isCounter(key)) total[key] += counts[key] ?? 0;
  }
  return total;
}

/** The failed or reworked runs of each cause. */
export function causesIn(counts: Record<Counter, number>): Record<Cause, number> {
  const rest = COUNTED_CAUSES.reduce((left, cause) => left - counts[cause], counts.failures);
  const entries = Cause.options.map((cause) => [cause, cause === "workflow_error" ? rest : counts[cause]]);
  return Object.fromEntries(entries);
}
