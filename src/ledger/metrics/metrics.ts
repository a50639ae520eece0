import type { Counter, Counts } from "./counts.js";

export interface Metric {
  label: string;
  definition: string;
  /** A `rate` is from 0 to 1, and a `rating` from 1 to 5. */
  unit: "rate" | "ms" | "tokens" | "rating" | "count";
  better: "higher" | "lower";
  /** The metric is `sum` divided by `over`, but for a `count`. While `over` is zero, there is no data. */
  sum: Counter;
  over: Counter;
}

/** The one definition of each metric, for the command line, the console and the evals. */
export const METRICS = {
  handoffSuccess: {
    label: "Handoff success",
    definition: "The share of ended handoffs to roles whose return passed review.",
    unit: "rate",
    better: "higher",
    sum: "passed",
    over: "ended",
  },
  completion: {
    label: "Completion",
    definition: "The share of ended tasks that a role finished in the end, however many tries it took.",
    unit: "rate",
    better: "higher",
    sum: "tasksPassed",
    over: "tasks",
  },
  runCompletion: {
    label: "Runs completed",
    definition: "The share of ended runs that were neither given up nor cancelled.",
    unit: "rate",
    better: "higher",
    sum: "runsDone",
    over: "runs",
  },
  rework: {
    label: "Rework",
    definition:
      "The share of ended handoffs to roles that failed, and were then tried again or rerouted. A wait for information, a judgement or an effect is no failure.",
    unit: "rate",
    better: "lower",
    sum: "reworked",
    over: "ended",
  },
  clarificationRatio: {
    label: "Clarification ratio",
    definition: "The share of ended handoffs to roles in which the receiver had to ask for more information.",
    unit: "rate",
    better: "lower",
    sum: "clarified",
    over: "ended",
  },
  workerAcceptMs: {
    label: "Accept latency, workers",
    definition: "The mean time from the queueing of a request until a runner took it up.",
    unit: "ms",
    better: "lower",
    sum: "queueMs",
    over: "requests",
  },
  roleAcceptMs: {
    label: "Accept latency, roles",
    definition: "The mean time from the sending of a handoff until its role accepted it.",
    unit: "ms",
    better: "lower",
    sum: "acceptMs",
    over: "accepted",
  },
  staffAcceptMs: {
    label: "Accept latency, people",
    definition: "The mean time from an escalation until a person claimed it, or decided it unclaimed.",
    unit: "ms",
    better: "lower",
    sum: "claimMs",
    over: "claimed",
  },
  recoveryMs: {
    label: "Recovery time",
    definition:
      "The mean time from a task's first setback, other than a question to the user, until a role or a person finished it.",
    unit: "ms",
    better: "lower",
    sum: "recoveryMs",
    over: "recoveries",
  },
  packetTokens: {
    label: "Packet size",
    definition: "The mean number of tokens in the context of a handoff to a role.",
    unit: "tokens",
    better: "lower",
    sum: "packetTokens",
    over: "handoffs",
  },
  acceptance: {
    label: "Acceptance",
    definition: "The share of ended handoffs to roles that passed all four checks of the ack.",
    unit: "rate",
    better: "higher",
    sum: "accepted",
    over: "ended",
  },
  packetCompleteness: {
    label: "Packet completeness",
    definition: "The share of ended handoffs to roles that carried every fact that the role requires.",
    unit: "rate",
    better: "higher",
    sum: "complete",
    over: "ended",
  },
  authorityMismatches: {
    label: "Authority mismatches",
    definition:
      "How often a role's authority was outdated, lacking or overstepped, or a person's decision was refused as beyond theirs.",
    unit: "count",
    better: "lower",
    sum: "mismatches",
    over: "authorityChecks",
  },
  escalationClarity: {
    label: "Escalation clarity",
    definition: "The mean rating, from 1 to 5, that people gave to the questions that they decided.",
    unit: "rating",
    better: "higher",
    sum: "rating",
    over: "rated",
  },
  decideMs: {
    label: "Time to decide",
    definition: "The mean time from an escalation until its decision.",
    unit: "ms",
    better: "lower",
    sum: "decideMs",
    over: "decided",
  },
  attributable: {
    label: "Failures attributed",
    definition: "The share of failed or reworked runs whose cause is known.",
    unit: "rate",
    better: "higher",
    sum: "attributed",
    over: "failures",
  },
  inputTokens: {
    label: "Input tokens",
    definition: "The number of tokens that models were sent, in all their calls.",
    unit: "count",
    better: "lower",
    sum: "inputTokens",
    over: "modelCalls",
  },
  outputTokens: {
    label: "Output tokens",
    definition: "The number of tokens that models wrote, in all their calls.",
    unit: "count",
    better: "lower",
    sum: "outputTokens",
    over: "modelCalls",
  },
  cacheReads: {
    label: "Read from cache",
    definition:
      "The share of input tokens that providers read from their caches, in calls whose usage they reported.",
    unit: "rate",
    better: "higher",
    sum: "cachedTokens",
    over: "reportedTokens",
  },
  cacheWrites: {
    label: "Written to cache",
    definition:
      "The share of input tokens that providers wrote to their caches, in calls whose usage they reported.",
    unit: "rate",
    better: "lower",
    sum: "cacheWriteTokens",
    over: "reportedTokens",
  },
} satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;
export const METRIC_NAMES = Object.keys(METRICS) as MetricName[];

/** `null` is no data. */
export function measure(name: MetricName, counts: Counts): number | null {
  const { unit, sum, over }: Metric = METRICS[name];
  const samples = counts[over];
  return samples ? (counts[sum] ?? 0) / (unit === "count" ? 1 : samples) : null;
}
