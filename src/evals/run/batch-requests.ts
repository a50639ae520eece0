import { convertMessagesToCompletionsMessageParams } from "@langchain/openai";
import { digest } from "../../contracts/digest.js";
import { InputError } from "../../contracts/errors.js";
import type { Models } from "../../models/models.js";
import { withCaching } from "../../models/prompt-cache.js";
import type { Arm } from "../arms/arm.js";
import type { ModelCall } from "./relay.js";
import { offline, type Responder, type TrialKey } from "./responder.js";
import { type Experiment, runTrials } from "./run-trials.js";

/**
 * A digest, so that an id tells whoever answers neither the case nor the arm. It covers the goal and the context,
 * so that an answer is never scored against a packet that it was not written for.
 */
export function customId({ caseId, arm, repeat }: TrialKey, { request }: ModelCall): string {
  return `r-${digest([caseId, arm, repeat, request.messages.at(-1)?.text]).slice(0, 20)}`;
}

/** The first request of each trial, as lines for OpenAI's Batch API, in an order that gives nothing away. */
export async function batchRequests(experiment: Experiment, arms: readonly Arm[], models: Models) {
  const bodies = new Map<string, object>();
  const responder: Responder = {
    model: null,
    models,
    layer: (trial) => (call, next) => {
      bodies.set(customId(trial, call), bodyOf(call));
      return offline.layer(trial)(call, next);
    },
  };
  const failed = (await runTrials({ ...experiment, responder }, arms)).find(({ error }) => error);
  if (failed) throw new InputError(`Case ${failed.caseId} gives no request: ${failed.error}`);
  return [...bodies.keys()]
    .sort()
    .map((id) => ({ custom_id: id, method: "POST", url: "/v1/chat/completions", body: bodies.get(id) }));
}

function bodyOf({ chat, request }: ModelCall): object {
  const { tools, tool_choice, response_format } = request;
  // The hints are left out: nothing follows a request in a batch, and a key could give its case away.
  const { messages, options } = withCaching(chat, request.messages);
  const settings = chat.invocationParams({ tools, tool_choice, response_format, ...options } as object);
  return {
    ...settings,
    messages: convertMessagesToCompletionsMessageParams({ messages, model: settings.model }),
  };
}
