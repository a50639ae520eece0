import { InputError } from "../../contracts/errors.js";
import { defaultArms, findArm } from "../../evals/arms/arms.js";
import type { Dataset } from "../../evals/cases/case.js";
import { PaidResponder } from "../../evals/run/paid.js";
import { offline, type Responder } from "../../evals/run/responder.js";
import type { Experiment } from "../../evals/run/run-trials.js";
import { loadModel } from "../../models/load-models.js";
import { configuredModels } from "../config.js";
import { type EvalFlags, pricesOf } from "./flags.js";

/** The models that the config and the environment name, or else the offline responder. */
export async function responderFor(flags: EvalFlags): Promise<Responder> {
  const { cache, maxTokens, maxCost, userModel } = flags;
  const prices = pricesOf(flags);
  if (maxCost !== undefined && !prices) throw new InputError("--max-cost needs --prices.");
  const { default: chat, ...others } = await configuredModels();
  if (!chat) return offline;
  const spending = { cacheDir: cache, maxTokens, maxCost, prices };
  const user = userModel === undefined ? undefined : await loadModel(userModel, process.env);
  return new PaidResponder({ ...others, default: chat }, spending, user);
}

export function isPaid(responder: Responder): responder is PaidResponder {
  return responder instanceof PaidResponder;
}

/** What to run. The arms are those named, or the usual ones that `responder` can serve. */
export function plan(dataset: Dataset, flags: EvalFlags, responder: Responder) {
  const isLive = isPaid(responder);
  const servesAll =
    isLive || dataset.kind === "simulation" || (responder.isBatch && dataset.kind === "suite");
  const arms = (flags.arms ?? defaultArms(dataset.kind, Boolean(servesAll))).map((name) =>
    findArm(name, flags.budget),
  );
  const unserved = arms.find((arm) => arm.needsModel && !servesAll && !flags.estimate);
  if (unserved) {
    throw new InputError(
      `The arm ${unserved.name} calls a model itself. It needs OPENAI_API_KEY or OPENAI_BASE_URL, or a provider in BATON_MODEL, and no batch of logs.`,
    );
  }
  // With no model to wait for, trials side by side would only slow each other's clocks.
  const concurrency = isLive ? flags.concurrency : 1;
  const { repeats, caching } = flags;
  const experiment: Experiment = {
    dataset,
    responder,
    repeats,
    concurrency,
    prices: pricesOf(flags),
    caching,
  };
  return { experiment, arms };
}
