import { sum } from "simple-statistics";
import type { Arm } from "../arms/arm.js";
import { goldResponder } from "../simulation/gold.js";
import { offline } from "./responder.js";
import { type Experiment, runTrials } from "./run-trials.js";

const TRIALS_SAMPLED = 60;

/** The input tokens of a whole run, from a dry run of evenly spaced cases. */
export async function estimateInputTokens(
  { dataset, repeats = 1 }: Experiment,
  arms: readonly Arm[],
): Promise<number> {
  const stride = Math.ceil((dataset.cases.length * arms.length) / TRIALS_SAMPLED);
  const cases = dataset.cases.filter((_, index) => index % stride === 0);
  const responder = dataset.kind === "simulation" ? goldResponder(dataset) : offline;
  const trials = await runTrials({ dataset: { ...dataset, cases }, responder }, arms);
  const sampled = sum(trials.map(({ scores }) => scores.inputTokens ?? 0));
  return Math.round((sampled / cases.length) * dataset.cases.length * repeats);
}

/** Why a real run sends more than the dry run did, in sentences. */
export function estimateCaveats({ dataset: { kind, workflow } }: Experiment, arms: readonly Arm[]): string[] {
  const caveats = [
    "Take that as a floor: it comes from a dry run with no model, so output, retries and a model's further rounds come on top.",
  ];
  if (kind === "suite" && workflow && !workflow.standIn) {
    caveats.push(
      `Since ${workflow.name} has no stand-in, the dry run stops each case where a model must first answer, and a real run may send many times as much.`,
    );
  }
  if (kind === "simulation")
    caveats.push("The dry run plays only each case's solution, and has no user to pay for.");
  if (arms.some(({ name }) => name.startsWith("brief"))) caveats.push("The dry run's briefs are empty.");
  return caveats;
}
