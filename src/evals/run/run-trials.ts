import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import { messageOf } from "../../contracts/errors.js";
import type { Arm } from "../arms/arm.js";
import type { Case, Dataset, Labels, Outcome } from "../cases/case.js";
import { type Measure, measures, type Scores } from "../score/measures.js";
import type { CachingRuleName } from "../score/prompt-caching.js";
import type { Prices } from "./prices.js";
import type { Responder, TrialKey } from "./responder.js";
import { Trial } from "./trial.js";

export interface Experiment {
  dataset: Dataset;
  responder: Responder;
  /** Default: 1. */
  repeats?: number;
  /** Trials at a time. Default: 1. */
  concurrency?: number;
  prices?: Prices;
  /** Whose rule the bill is worked out by. Default: `openai`. */
  caching?: CachingRuleName;
  onProgress?(done: number, total: number): void;
}

export interface TrialResult extends TrialKey, Omit<Labels, "id"> {
  /** Why the trial could not be finished. It then has no scores. */
  error: string | null;
  scores: Scores;
  /** Kept only where something was missing or went wrong. */
  failure: Outcome | null;
  /** What was said, in a suite or a simulation. */
  conversation?: string;
  /** The name of the model that answered each node, if any did. */
  models?: Record<string, string>;
}

/** Runs every case in every arm, case by case, so that a run which is cut short still has whole pairs. */
export function runTrials(experiment: Experiment, arms: readonly Arm[]): Promise<TrialResult[]> {
  const { dataset, repeats = 1, concurrency = 1, onProgress } = experiment;
  const plan = Array.from({ length: repeats }, (_, index) =>
    dataset.cases.flatMap((each) => arms.map((arm) => ({ each, arm, repeat: index + 1 }))),
  ).flat();
  let done = 0;
  return pLimit(concurrency).map(plan, async ({ each, arm, repeat }) => {
    const result = await runTrial(experiment, each, arm, repeat);
    done += 1;
    onProgress?.(done, plan.length);
    // An offline trial never waits for anything, and would keep a progress bar and Ctrl-C from their turn.
    await setImmediate();
    return result;
  });
}

async function runTrial(experiment: Experiment, each: Case, arm: Arm, repeat: number): Promise<TrialResult> {
  const { dataset, responder } = experiment;
  const { id: caseId, group, source, split } = each;
  const key = { caseId, arm: arm.name, repeat };
  const blank = { ...key, group, source, split, error: null, scores: {}, failure: null };
  const trial = new Trial(key, arm, responder);
  try {
    const halted = responder.halted?.();
    if (halted) return { ...blank, error: halted };
    const outcome = await each.play(trial);
    const [outage] = trial.outages.values();
    if (outage) return { ...blank, error: outage };

    const answered = responder.model !== null || dataset.kind !== "replay";
    const { grade, differences } = answered ? outcome : { grade: null, differences: [] };
    const failed = Boolean(outcome.missing?.length) || (grade !== null && grade !== "right");
    const hasModel = responder.model !== null;
    return {
      ...blank,
      scores: score(trial, outcome, experiment, {
        answers: answered,
        model: hasModel || Boolean(responder.isGold),
      }),
      failure: failed ? { ...outcome, grade, differences } : null,
      ...(dataset.kind !== "replay" && { conversation: outcome.history }),
      ...(hasModel && { models: trial.models }),
    };
  } catch (error) {
    const [outage] = trial.outages.values();
    return { ...blank, error: outage ?? messageOf(error) };
  }
}

function score(
  trial: Trial,
  outcome: Outcome,
  { dataset, prices, caching }: Experiment,
  has: Record<"answers" | "model", boolean>,
): Scores {
  const scores = Object.entries<Measure>(measures)
    .filter(([, { needs }]) => !needs || has[needs])
    .map(([name, measure]) => [name, measure.of(trial, outcome, { kind: dataset.kind, prices, caching })]);
  return Object.fromEntries(scores.filter(([, value]) => value !== null));
}
