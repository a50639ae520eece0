import { InputError } from "../../contracts/errors.js";
import { arms, findArm } from "../../evals/arms/arms.js";
import { PaidResponder } from "../../evals/run/paid.js";
import { offline, type Responder } from "../../evals/run/responder.js";
import type { Experiment } from "../../evals/run/run-trials.js";
import { modelsFromEnv } from "../../models/openai.js";
import { type EvalFlags, pricesOf } from "./flags.js";
import { readDataset } from "./read-dataset.js";

/** The model that the environment names, or else the offline responder. */
export function responderFor(flags: EvalFlags): Responder {
  const { cache, maxTokens, maxCost } = flags;
  const prices = pricesOf(flags);
  if (maxCost !== undefined && !prices) throw new InputError("--max-cost needs --prices.");
  const { default: chat, ...settings } = modelsFromEnv(process.env) ?? {};
  return chat
    ? new PaidResponder({ ...settings, default: chat }, { cacheDir: cache, maxTokens, maxCost, prices })
    : offline;
}

export function isPaid(responder: Responder): responder is PaidResponder {
  return responder instanceof PaidResponder;
}

/** What to run. The arms are those named, or all that `responder` can serve. */
export async function plan(cases: string | undefined, flags: EvalFlags, responder: Responder) {
  const isLive = isPaid(responder);
  const names = flags.arms ?? arms.filter((arm) => isLive || !arm.needsModel).map(({ name }) => name);
  const chosen = names.map((name) => findArm(name, flags.budget));
  const unserved = chosen.find((arm) => arm.needsModel && !isLive && !flags.estimate);
  if (unserved) {
    throw new InputError(
      `The arm ${unserved.name} calls a model itself. It needs OPENAI_API_KEY or OPENAI_BASE_URL, and no batch.`,
    );
  }
  // With no model to wait for, trials side by side would only slow each other's clocks.
  const concurrency = isLive ? flags.concurrency : 1;
  const experiment: Experiment = {
    dataset: await readDataset(cases, flags),
    responder,
    repeats: flags.repeats,
    concurrency,
    prices: pricesOf(flags),
  };
  return { experiment, arms: chosen };
}
