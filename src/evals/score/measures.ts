import { mean, sum } from "simple-statistics";
import type { Escalation } from "../../contracts/escalation.js";
import { textOf } from "../../contracts/json.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { addUp, type Counter } from "../../ledger/metrics/counts.js";
import { METRICS, measure } from "../../ledger/metrics/metrics.js";
import { tallyOf } from "../../ledger/metrics/tally.js";
import { countTokens } from "../../packets/tokens.js";
import type { Dataset, Outcome } from "../cases/case.js";
import { costOf, RELATIVE_PRICES } from "../run/prices.js";
import type { Experiment } from "../run/run-trials.js";
import { eventsOf, type Trial } from "../run/trial.js";
import { CACHING_RULES, cacheUseOf } from "./prompt-caching.js";

type Setting = Pick<Dataset, "kind"> & Pick<Experiment, "prices" | "caching">;

export interface Measure {
  label: string;
  unit: "rate" | "count" | "tokens" | "ms" | "money";
  /** What must have answered for the figure to mean anything. `answers` is a model, or a suite's stand-in. */
  needs?: "model" | "answers";
  /** `null` where the trial has nothing to measure. An arm's figure is the mean of the rest. */
  of(trial: Trial, outcome: Outcome, setting: Setting): number | null;
}

const graded = (grade: Outcome["grade"], label: string): Measure => ({
  label,
  unit: "rate",
  needs: "model",
  of: (_, outcome, { kind }) =>
    outcome.grade === null || (kind !== "replay" && grade !== "right")
      ? null
      : Number(outcome.grade === grade),
});

const inputOf = (label: string, counts: (node: string) => boolean): Measure => ({
  label,
  unit: "tokens",
  of: ({ calls }) => sum(calls.filter(({ node }) => counts(node)).map((call) => call.inputTokens)),
});

/** Only a provider can say what it did with its cache. */
const isReported = (calls: Trial["calls"]) => calls.some((call) => call.inputTokens > 0 && !call.estimated);

const cacheUse = (label: string, part: "cachedTokens" | "cacheWriteTokens"): Measure => ({
  label,
  unit: "tokens",
  of: ({ calls }) => (isReported(calls) ? sum(calls.map((call) => call[part] ?? 0)) : null),
});

const counted = (label: string, counter: Counter): Measure => ({
  label,
  unit: "count",
  needs: "answers",
  of: (trial) => countsOf(trial)[counter],
});

const metric = (name: "handoffSuccess" | "recoveryMs"): Measure => ({
  label: METRICS[name].label,
  unit: METRICS[name].unit,
  needs: "answers",
  of: (trial) => measure(name, countsOf(trial)),
});

/** A measure of Baton's own parts. A plain agent has none of them, which is not the same as a score of 0. */
const ofBaton = (measure: Measure): Measure => ({
  ...measure,
  of: (trial, ...rest) => (trial.arm.graph ? null : measure.of(trial, ...rest)),
});

const SHARED_NODES = ["intake", "controller", "review"];

/** Every figure of a report, in its order. Add a scorer of your own here. */
export const measures = {
  completion: graded("right", "Completion"),
  asked: graded("asked", "Asked instead"),
  wrong: graded("wrong", "Wrong call"),
  passed: {
    label: "Cases passed",
    unit: "rate",
    // With a model, this is completion.
    of: ({ responder }, { grade }, { kind }) =>
      kind === "suite" && responder.model === null ? Number(grade === "right") : null,
  },
  sufficiency: {
    label: "First-pass sufficiency",
    unit: "rate",
    of: (_, { missing }) => missing && Number(missing.length === 0),
  },
  userTurns: { label: "User turns", unit: "count", of: (_, { userTurns = null }) => userTurns },
  modelCalls: { label: "Model calls", unit: "count", needs: "answers", of: ({ calls }) => calls.length },
  bill: { label: "Bill with caching, in input tokens", unit: "tokens", needs: "answers", of: billOf },
  contextTokens: ofBaton({
    label: "Context of a handoff",
    unit: "tokens",
    of: (trial) =>
      meanOrNull(
        eventsOf(trial, "handoff.sent").map(({ payload: { envelope, contextTokens } }) =>
          envelope.continues ? contextTokens : countTokens(envelope.context),
        ),
      ),
  }),
  inputTokens: inputOf("Input tokens, in all", () => true),
  receiverTokens: inputOf("  receivers", (node) => !SHARED_NODES.includes(node)),
  controllerTokens: ofBaton(inputOf("  controller", (node) => node === "controller")),
  intakeTokens: ofBaton(inputOf("  intake", (node) => node === "intake")),
  reviewTokens: ofBaton(inputOf("  review", (node) => node === "review")),
  cachedTokens: cacheUse("Input read from the cache", "cachedTokens"),
  cacheWriteTokens: cacheUse("Input written to the cache", "cacheWriteTokens"),
  outputTokens: {
    label: "Output tokens",
    unit: "tokens",
    needs: "answers",
    of: ({ calls }) => sum(calls.map((call) => call.outputTokens)),
  },
  cost: {
    label: "Cost, no prompt caching",
    unit: "money",
    of: ({ calls }, _, { prices }) =>
      prices
        ? costOf(
            calls.map((call) => ({ ...call, cachedTokens: 0, cacheWriteTokens: 0 })),
            prices,
          )
        : null,
  },
  costWithCaching: {
    label: "Cost, with prompt caching",
    unit: "money",
    of: ({ calls }, _, { prices }) => (prices && isReported(calls) ? costOf(calls, prices) : null),
  },
  handoffs: ofBaton({
    label: "Handoffs",
    unit: "count",
    of: (trial) => eventsOf(trial, "handoff.sent").length,
  }),
  handoffSuccess: ofBaton(metric("handoffSuccess")),
  rework: ofBaton(counted("Rework rounds", "reworked")),
  clarifications: ofBaton(counted("Clarification rounds", "clarified")),
  humanTokens: ofBaton({
    label: "Tokens for staff to read",
    unit: "tokens",
    needs: "answers",
    of: (trial) => sum(eventsOf(trial, "escalation.raised").map(({ payload }) => toRead(payload.escalation))),
  }),
  recoveryMs: ofBaton(metric("recoveryMs")),
  latencyMs: {
    label: "Latency",
    unit: "ms",
    needs: "answers",
    of: (trial) => (trial.responder.isBatch ? null : (trial.events.at(-1)?.ms ?? null)),
  },
} satisfies Record<string, Measure>;

export type Scores = Partial<Record<keyof typeof measures, number>>;

/** What the calls would cost under a provider's caching rule, in input tokens at the full price. */
function billOf({ calls }: Trial, _: Outcome, { prices = RELATIVE_PRICES, caching = "openai" }: Setting) {
  const rule = CACHING_RULES[caching];
  const usage = cacheUseOf(
    calls.map(({ request }) => request),
    rule,
  ).map((use, index) => ({ ...use, outputTokens: calls[index]?.outputTokens ?? 0 }));
  const cost = costOf(usage, { cacheWrite: prices.input * rule.writePrice, ...prices });
  return prices.input > 0 ? (cost * 1e6) / prices.input : null;
}

function toRead({ question, recommendation, effect, envelope }: Escalation): number {
  const args = effect?.arguments.map(({ name, value }) => `${name} ${textOf(value)}`) ?? [];
  return countTokens([question, ...args, envelope.context, ...envelope.openRisks, recommendation].join("\n"));
}

/** What `baton metrics` would count, but by the trial's stopwatch, in which a scripted wait takes no time. */
function countsOf({ events }: Trial) {
  return addUp(tallyOf(events.map(byStopwatch)).rows);
}

/** The times in a payload move with the event's own, or a duration would start on one clock and end on another. */
function byStopwatch(event: Trial["events"][number]): LedgerEvent {
  const at = new Date(event.ms).toISOString();
  const payload = structuredClone(event.payload);
  if (payload && "at" in payload) payload.at = at;
  if (payload && "request" in payload && payload.request) payload.request.receivedAt = at;
  return { ...event, at, payload } as LedgerEvent;
}

export function meanOrNull(values: number[]): number | null {
  return values.length > 0 ? mean(values) : null;
}
