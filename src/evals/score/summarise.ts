import { mean, product } from "simple-statistics";
import { groupBy } from "../../packets/group-by.js";
import type { TrialResult } from "../run/run-trials.js";
import { type Difference, differenceOf, type Verdict, verdictOn, widenedByRuleOfThree } from "./compare.js";
import { meanOrNull, measures, type Scores } from "./measures.js";

type Name = keyof Scores;

export interface Judging {
  /** The loss in completion that still counts as no worse, from 0 to 1. */
  margin: number;
  seed: number;
}

export const DEFAULT_JUDGING: Judging = { margin: 0.05, seed: 1 };

export type Summary = Scores & {
  trials: number;
  errors: number;
  /** pass^1, pass^2 and so on, up to the number of repeats: the chance that so many tries at a case all complete. */
  passK?: number[];
};

export interface Comparison {
  /** `passK` is for the highest k that the baseline has, if that is above 1. */
  differences: Partial<Record<Name | "passK", Difference>>;
  /** `null` with no model. */
  verdict: Verdict | null;
  /** The handoffs in a session at which the tokens saved make up for intake's. `null` if they never do. */
  intakePaidAfter: number | null;
}

const COMPARED: Name[] = [
  "completion",
  "passed",
  "sufficiency",
  "userTurns",
  "modelCalls",
  "inputTokens",
  "bill",
];

/** The mean of each measure that some trial has. */
export function summarise(trials: readonly TrialResult[]): Summary {
  const means = (Object.keys(measures) as Name[]).map((name) => [name, meanOf(trials, name)]);
  return {
    trials: trials.length,
    errors: trials.filter(({ error }) => error !== null).length,
    ...Object.fromEntries(means.filter(([, value]) => value !== null)),
    passK: passK(trials),
  };
}

/** Of the ways to pick k of a case's trials, the share in which all completed, averaged over the cases. */
function passK(trials: readonly TrialResult[]): number[] | undefined {
  const graded = trials.filter(({ scores }) => scores.completion !== undefined);
  const cases = [...groupBy(graded, ({ caseId }) => caseId).values()].map((own) => ({
    tried: own.length,
    completed: own.filter(({ scores }) => scores.completion === 1).length,
  }));
  const repeats = cases.reduce((most, { tried }) => Math.max(most, tried), 0);
  if (repeats === 0) return undefined;
  return Array.from({ length: repeats }, (_, index) => {
    const picks = Array.from({ length: index + 1 }, (_, pick) => pick);
    const chances = cases
      .filter(({ tried }) => tried >= picks.length)
      .map(({ tried, completed }) =>
        product(picks.map((pick) => Math.max(completed - pick, 0) / (tried - pick))),
      );
    return mean(chances);
  });
}

/** Compares two arms on the cases that both finished. A case's repeats are averaged first. */
export function compare(
  arm: readonly TrialResult[],
  baseline: readonly TrialResult[],
  { margin, seed }: Judging,
): Comparison {
  const others = groupBy(baseline, ({ caseId }) => caseId);
  const cases = [...groupBy(arm, ({ caseId }) => caseId)];
  const pairsOf = (figureOf: (trials: readonly TrialResult[]) => number | null) =>
    cases.flatMap(([id, trials]) => {
      const [ours, theirs] = [figureOf(trials), figureOf(others.get(id) ?? [])];
      return ours === null || theirs === null
        ? []
        : { group: trials[0]?.group ?? id, baseline: theirs, difference: ours - theirs };
    });

  const differences: Comparison["differences"] = {};
  for (const name of COMPARED) {
    const pairs = pairsOf((trials) => meanOf(trials, name));
    if (pairs.length === 0) continue;
    const difference = differenceOf(pairs, seed);
    differences[name] = measures[name].unit === "rate" ? widenedByRuleOfThree(difference) : difference;
  }
  const k = passK(baseline)?.length ?? 1;
  const repeated = k > 1 ? pairsOf((trials) => passK(trials)?.[k - 1] ?? null) : [];
  if (repeated.length > 0) differences.passK = widenedByRuleOfThree(differenceOf(repeated, seed));
  return {
    differences,
    verdict: differences.completion ? verdictOn(differences.completion, margin) : null,
    intakePaidAfter: intakePaidAfter(
      summarise(finishedIn(baseline, arm)),
      summarise(finishedIn(arm, baseline)),
    ),
  };
}

/** Those of `trials` whose case `other` finished too. */
function finishedIn(other: readonly TrialResult[], trials: readonly TrialResult[]): TrialResult[] {
  const finished = new Set(other.filter(({ error }) => error === null).map(({ caseId }) => caseId));
  return trials.filter(({ caseId }) => finished.has(caseId));
}

/** Intake runs in every arm, but a team that forwards its history would not have it. So only the arm is charged for it. */
function intakePaidAfter(arm: Summary, baseline: Summary): number | null {
  const perHandoff = ({ inputTokens = 0, intakeTokens = 0, handoffs }: Summary) =>
    (inputTokens - intakeTokens) / (handoffs || Number.NaN);
  const saved = perHandoff(baseline) - perHandoff(arm);
  return saved > 0 ? Math.ceil((arm.intakeTokens ?? 0) / saved) : null;
}

function meanOf(trials: readonly TrialResult[], name: Name): number | null {
  return meanOrNull(trials.flatMap(({ scores }) => scores[name] ?? []));
}
