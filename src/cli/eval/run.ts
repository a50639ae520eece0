import { progress } from "@clack/prompts";
import type { Arm } from "../../evals/arms/arm.js";
import { format } from "../../evals/report/format.js";
import { checkOffline } from "../../evals/run/check-offline.js";
import { estimateCaveats, estimateInputTokens } from "../../evals/run/estimate.js";
import { type Experiment, runTrials } from "../../evals/run/run-trials.js";
import { printJson } from "../terminal.js";
import type { EvalFlags } from "./flags.js";
import { isPaid } from "./plan.js";

function countTrials({ dataset, repeats = 1 }: Experiment, arms: readonly Arm[]): number {
  return dataset.cases.length * arms.length * repeats;
}

export async function tellEstimate(
  experiment: Experiment,
  arms: readonly Arm[],
  flags: EvalFlags,
): Promise<void> {
  const { maxTokens, maxCost } = flags;
  const { prices } = experiment;
  const trials = countTrials(experiment, arms);
  const inputTokens = await estimateInputTokens(experiment, arms);
  const inputCost = prices ? (inputTokens * prices.input) / 1e6 : null;
  const cap = `${format(maxTokens, "tokens")} tokens${maxCost === undefined ? "" : ` or a cost of ${maxCost}`}`;
  const caveats = estimateCaveats(experiment, arms);
  const inputCostIfWritten =
    prices?.cacheWrite === undefined ? undefined : (inputTokens * prices.cacheWrite) / 1e6;
  const ifWritten =
    inputCostIfWritten === undefined
      ? ""
      : `, or ${inputCostIfWritten.toFixed(2)} if all are written to the prompt cache`;
  const costing = inputCost === null ? "" : `, costing ${inputCost.toFixed(2)}${ifWritten}`;
  const line = `${trials} trials will send about ${format(inputTokens, "tokens")} tokens${costing}. ${caveats.join(" ")} What is cached is free. The run stops at ${cap}.`;
  if (!flags.estimate) console.error(line);
  else if (flags.json) printJson({ trials, inputTokens, inputCost, inputCostIfWritten, caveats });
  else console.log(line);
}

/** Runs the trials. A paid run gives its estimate first, and a terminal shows a bar. */
export async function runWithProgress(experiment: Experiment, arms: readonly Arm[], flags: EvalFlags) {
  checkOffline(experiment);
  if (isPaid(experiment.responder)) await tellEstimate(experiment, arms, flags);
  if (!process.stderr.isTTY) return runTrials(experiment, arms);

  const max = countTrials(experiment, arms);
  const bar = progress({ max, output: process.stderr, onCancel: () => process.exit(130) });
  bar.start(`0 of ${max} trials`);
  const onProgress = (done: number) => bar.advance(1, `${done} of ${max} trials`);
  return runTrials({ ...experiment, onProgress }, arms).finally(() => bar.clear());
}
