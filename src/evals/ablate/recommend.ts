import { covers } from "../../contracts/fact.js";
import { type Arm, atBudget } from "../arms/arm.js";
import { packetArm } from "../arms/arms.js";
import { type Experiment, runTrials, type TrialResult } from "../run/run-trials.js";
import type { Verdict } from "../score/compare.js";
import { compare, type Judging } from "../score/summarise.js";
import type { AblationRow } from "./ablation.js";
import { without, withoutKeys } from "./removals.js";

export interface Recommendation {
  /** The optional fact keys that can go, and the least budget that will do. */
  drop: string[];
  budget: number | null;
  /** Of all the changes at once, against the baseline. `null` if there are none. */
  verdict: Verdict | null;
  /** Lines to paste into the roles, or why there are none. */
  text: string;
}

interface Evidence {
  packet: Arm;
  rows: readonly AblationRow[];
  trials: readonly TrialResult[];
  baseline: string;
  judging: Judging;
}

/** Changes that are each harmless may not be so together. So they are tried together before they are offered. */
export async function recommend(
  experiment: Experiment,
  { packet, rows, trials, baseline, judging }: Evidence,
): Promise<Recommendation> {
  const { workflow } = experiment.dataset;
  const roles = [...(workflow?.roles.values() ?? [])];
  const ofArm = (name: string) => trials.filter(({ arm }) => arm === name);
  const judged = (some: readonly TrialResult[]) => compare(some, ofArm(baseline), judging).verdict;

  // A required fact also guards the ack, which is a choice of design and not of size.
  const isOptional = (key: string) =>
    roles.some(({ needs }) => needs.optional.some((need) => covers(need, key))) &&
    !roles.some(({ needs }) => needs.required.some((need) => covers(need, key)));
  const drop = rows
    .filter(({ kind, name, verdict }) => kind === "fact" && verdict === "no worse" && isOptional(name))
    // A fact that no case sends is untested, not needless.
    .filter(({ differences }) => (differences.inputTokens?.mean ?? 0) < 0)
    .map(({ name }) => name);
  const [budget = null] = rows
    .filter(({ kind, name }) => kind === "budget" && judged(ofArm(`budget ${name}`)) === "no worse")
    .map(({ name }) => Number(name))
    .sort((a, b) => a - b);
  if (drop.length === 0 && budget === null) {
    const text = `// Change nothing yet: no budget was shown to be no worse than ${baseline}, and no fact to be needless. Add cases, or try larger budgets.`;
    return { drop, budget, verdict: null, text };
  }

  const lean = without(budget ? atBudget(packetArm, budget) : packet, "recommended", withoutKeys(drop));
  const verdict = judged(await runTrials(experiment, [lean]));
  if (verdict !== "no worse") {
    const text = `// Change nothing yet: each change held by itself, but all of them against ${baseline} gave "${verdict}".`;
    return { drop, budget, verdict, text };
  }
  const tried = workflow && lean.prepare(workflow, experiment.responder.models).workflow;
  const lines = tried
    ? [...tried.roles.values()].flatMap((role) => {
        const { required, optional, results } = role.needs;
        const needs = Object.entries({ required, optional, results }).map(
          ([key, list]) => `${key}: ${JSON.stringify(list)}`,
        );
        return [`// ${role.name}`, `needs: { ${needs.join(", ")} },`, `budget: ${role.budget},`];
      })
    : [`budget: ${budget},`];
  return {
    drop,
    budget,
    verdict,
    text: [`// Tried as a whole, and no worse than ${baseline}.`, ...lines].join("\n"),
  };
}
