import { stampRetryable } from "@langchain/core/errors";
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { digest } from "../../contracts/digest.js";
import { parseMessage } from "../../contracts/parse-message.js";
import type { Models } from "../../models/models.js";
import { type AnswerLine, modelOf, replyIn, whyUnanswered } from "./batch-answers.js";
import type { Layer, ModelCall } from "./relay.js";
import type { Responder, TrialKey } from "./responder.js";

/** Replays each trial on the answers so far, and keeps the first of its requests that has none. */
export class BatchResponder implements Responder {
  readonly isBatch = true;
  readonly model: string;
  readonly models: Models;
  /** The next request of each unfinished trial, by its `custom_id`. */
  readonly unanswered = new Map<string, ModelCall>();
  /** The answers that no trial has asked for. */
  readonly unused: Set<string>;
  private readonly stops = new Map<string, Error>();

  /** `models` only word the requests. None of them is called. */
  constructor(
    readonly answers: ReadonlyMap<string, AnswerLine>,
    models: Models,
    readonly userModel?: BaseChatModel,
  ) {
    this.model =
      [...new Set([...answers.values()].flatMap((line) => modelOf(line) ?? []))].join(", ") || "unnamed";
    this.models = { ...models, backoffMs: 0 };
    this.unused = new Set(answers.keys());
  }

  /** Whether a trial stopped for want of an answer. */
  isWaiting(trial: TrialKey): boolean {
    return this.stops.has(nameOf(trial));
  }

  layer(trial: TrialKey): Layer {
    const idOf = idsFor(trial);
    return async (call) => {
      // After a missing answer, the graph's further calls only handle that failure, so they are not written to the batch.
      if (this.isWaiting(trial)) throw this.stops.get(nameOf(trial));
      const id = idOf(call);
      const line = this.answers.get(id);
      this.unused.delete(id);
      const reply = line && replyIn(line);
      if (reply) return reply;
      this.unanswered.set(id, call);
      const stop = stampRetryable(new Error(whyUnanswered(line)), false);
      this.stops.set(nameOf(trial), stop);
      throw stop;
    };
  }
}

const nameOf = ({ caseId, arm, repeat }: TrialKey) => JSON.stringify([caseId, arm, repeat]);

/** The date is left out of a request's id, since a batch may take a day to come back. */
const TODAY = /(?<=Today is )\d{4}-\d\d-\d\d/g;

/**
 * Gives each request of a trial its `custom_id`. That is a digest, so it tells whoever answers neither the case nor
 * the arm. It covers the conversation, so an answer is never taken for a request that it was not written for.
 */
export function idsFor(trial: TrialKey): (call: ModelCall) => string {
  const times = new Map<string, number>();
  return ({ node, request }) => {
    const said = request.messages
      .filter(({ type }) => type !== "system")
      .map((each) => parseMessage(each, "A request"));
    const content = digest([node, JSON.stringify(said).replace(TODAY, "")]);
    times.set(content, (times.get(content) ?? 0) + 1);
    return `r-${digest([nameOf(trial), content, times.get(content)]).slice(0, 20)}`;
  };
}
