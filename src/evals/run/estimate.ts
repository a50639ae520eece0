import { sum } from "simple-statistics";
import type { Arm } from "../arms/arm.js";
import { offline } from "./responder.js";
import { type Experiment, runTrials } from "./run-trials.js";

const TRIALS_SAMPLED = 60;

/** The input tokens of a whole run, from a dry run of evenly spaced cases. A model's own retries come on top. */
export async function estimateInputTokens(
  { dataset, repeats = 1 }: Experiment,
  arms: readonly Arm[],
): Promise<number> {
  const stride = Math.ceil((dataset.cases.length * arms.length) / TRIALS_SAMPLED);
  const cases = dataset.cases.filter((_, index) => index % stride === 0);
  const trials = await runTrials({ dataset: { ...dataset, cases }, responder: offline }, arms);
  const sampled = sum(trials.map(({ scores }) => scores.inputTokens ?? 0));
  return Math.round((sampled / cases.length) * dataset.cases.length * repeats);
}
