import { setTimeout as sleep } from "node:timers/promises";
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { AIMessage, BaseMessage } from "@langchain/core/messages";
import { ensureConfig, type RunnableConfig } from "@langchain/core/runnables";
import type { ToolSpec } from "../contracts/message.js";
import type { Usage } from "../contracts/usage.js";
import { correction } from "./correction.js";
import { addCall } from "./count-usage.js";
import { diagnose, type ModelFailure, REPLY_ADVICE, STREAM_ADVICE } from "./diagnose.js";
import { modelName } from "./model-name.js";
import type { ModelSettings } from "./models.js";
import { settledText } from "./plain-text.js";
import type { CacheHints } from "./prompt-cache.js";
import { type Call, rawText, readReply } from "./read-reply.js";
import { buildRequest } from "./request.js";
import { send } from "./send.js";
import { type Output, outputSpec, toolSpec } from "./wire/wire-spec.js";

export interface Question<T> extends CacheHints {
  /** A system message first. May go on with earlier tool calls and their results. */
  messages: BaseMessage[];
  output: Output<T>;
  /** Tools that the model may call instead of answering. */
  tools?: readonly ToolSpec[];
  /** Lets the model answer in plain text. No call is then forced, and the output is one more tool. */
  mayTalk?: boolean;
  /** With `mayTalk`, the call streams, and this gets the answer's `text` piece by piece as it is written. */
  onText?(piece: string): void;
  /** Is given the messages that a retry adds, after a reply that could not be used. */
  onCorrection?(messages: BaseMessage[]): void;
}

/** `text` is the model's words. An output has some only where a model that may talk put them beside it. */
export type Answer<T> = { usage: Usage } & (
  | { kind: "output"; value: T; text?: string }
  /** Append `message`, which holds `text` and `calls`, and a `ToolMessage` for each call, and ask again. */
  | { kind: "calls"; calls: Call[]; text: string; message: AIMessage }
  | { kind: "text"; text: string }
  | {
      kind: "failure";
      failure: ModelFailure;
      detail: string;
      raw: string;
      isOutOfReach?: boolean;
      wasAnswered?: boolean;
    }
);

/** The answer to a question that offers no tools, and does not let the model talk. */
export type FinalAnswer<T> = Exclude<Answer<T>, { kind: "calls" | "text" }>;

/** The one place where a model is called and retried. Its faults are returned, and only an abort is thrown. */
export function ask<T>(
  chat: BaseChatModel,
  question: Question<T> & { tools?: undefined; mayTalk?: false },
  settings: ModelSettings,
  config?: RunnableConfig,
): Promise<FinalAnswer<T>>;
export function ask<T>(
  chat: BaseChatModel,
  question: Question<T> & { mayTalk?: false },
  settings: ModelSettings,
  config?: RunnableConfig,
): Promise<Exclude<Answer<T>, { kind: "text" }>>;
export function ask<T>(
  chat: BaseChatModel,
  question: Question<T>,
  settings: ModelSettings,
  config?: RunnableConfig,
): Promise<Answer<T>>;
export async function ask<T>(
  chat: BaseChatModel,
  question: Question<T>,
  { outputMethod = "functionCalling", attempts = 3, backoffMs = 1000, streaming = true }: ModelSettings,
  given?: RunnableConfig,
): Promise<Answer<T>> {
  const config = ensureConfig(given);
  const { mayTalk = false, cacheKey, grows } = question;
  const { schema } = question.output;
  const output = outputSpec(question.output);
  const tools = (question.tools ?? []).map(toolSpec);
  const messages = [...question.messages];
  let usage = noUsage(modelName(chat));
  let backoff = backoffMs;
  const fail = (failure: ModelFailure, detail: string, raw = "") =>
    ({ kind: "failure", failure, detail, raw, usage }) as const;

  // Text that has gone to `onText` cannot be taken back, so an attempt that has streamed any is the last.
  let said = "";
  const say = (text: string) => {
    if (!mayTalk || !question.onText || text === said || !text.startsWith(said)) return;
    const piece = text.slice(said.length);
    said = text;
    question.onText(piece);
  };
  const onProgress =
    streaming && mayTalk && question.onText ? (soFar: string) => say(settledText(soFar)) : undefined;

  const names = [output, ...tools].map(({ declaredName }) => declaredName);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) return fail("model_setup", `The name "${repeated}" is taken twice. Rename that tool.`);

  for (let attempt = 1; ; attempt++) {
    config.signal?.throwIfAborted();
    const request = buildRequest(outputMethod, messages, output, tools, mayTalk);
    if (request.tools && !chat.bindTools) {
      return fail("model_setup", 'This model takes no tools. Set `outputMethod` to "prompt".');
    }

    let reply: AIMessage;
    try {
      reply = await send(chat, { ...request, cacheHints: { cacheKey, grows } }, config, onProgress);
    } catch (error) {
      config.signal?.throwIfAborted();
      const { failure, detail, raw, wasRejected, isOutOfReach, retryAfterMs } = diagnose(error, chat);
      usage = wasRejected ? { ...usage, calls: usage.calls + 1 } : addCall(usage, request);
      if (retryAfterMs === undefined || attempt >= attempts || said) {
        return { ...fail(failure, detail, raw), isOutOfReach };
      }
      // Jitter keeps parallel branches from coming back together. An abort ends the wait, and is thrown above.
      const wait = Math.max(retryAfterMs, backoff * (1 + Math.random() / 4));
      await sleep(wait, undefined, { signal: config.signal }).catch(() => {});
      backoff *= 2;
      continue;
    }

    usage = addCall(usage, request, reply);
    const callsInText = !request.tools;
    const reading = await readReply(reply, {
      schema,
      output,
      tools,
      turn: messages.length,
      mayTalk,
      callsInText,
    });
    const raw = rawText(reply);
    if (reading.kind === "refusal") {
      return { ...fail("model_refusal", `The model refused: ${reading.reason}`, raw), wasAnswered: true };
    }
    if (reading.kind !== "unusable") {
      const { text = "" } = reading;
      say(text);
      if (text.startsWith(said)) return { ...reading, usage };
      return fail(
        "model_setup",
        `The server streamed the model's reasoning as its reply. ${STREAM_ADVICE}`,
        raw,
      );
    }
    if (attempt >= attempts || said) {
      const detail = `No usable reply: ${reading.problem}. ${REPLY_ADVICE}`;
      return { ...fail("model_failure", detail, raw), wasAnswered: true };
    }
    const added = correction(reading.problem, raw, reading.message);
    question.onCorrection?.(added);
    messages.push(...added);
  }
}

export function noUsage(model: string): Usage {
  return { model, calls: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0, estimated: false };
}
