import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";
import { ChatOpenAICompletions, type OpenAIClient } from "@langchain/openai";
import { z } from "zod";
import { parseInput } from "../contracts/errors.js";
import { textOf } from "../contracts/json.js";
import { type Models, OUTPUT_METHODS } from "./models.js";
import { joinStream } from "./openai-stream.js";
import { PROMPT_CACHES } from "./prompt-cache.js";
import { pick } from "./provider-parts.js";
import type { OnProgress } from "./send.js";

export const DEFAULT_MODEL = "gpt-5.4-mini";

const MILLISECONDS = "expected a whole number of milliseconds, from 1 to 3600000";

const Settings = z.object({
  // Local servers want no key, but the client will not start without one.
  OPENAI_API_KEY: z
    .string()
    .regex(/^[!-~]+$/, "expected a key with no spaces or special characters")
    .default("no-key-was-set"),
  OPENAI_BASE_URL: z
    .url({ protocol: /^https?$/, error: "expected a URL such as http://localhost:11434/v1" })
    .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "put the password in OPENAI_API_KEY, not in the URL")
    .default("https://api.openai.com/v1"),
  BATON_MODEL: z.string().default(DEFAULT_MODEL),
  BATON_OUTPUT_METHOD: z.enum(OUTPUT_METHODS).default("functionCalling"),
  BATON_MODEL_TIMEOUT_MS: z.coerce
    .number(MILLISECONDS)
    .int(MILLISECONDS)
    .min(1, MILLISECONDS)
    .max(3_600_000, MILLISECONDS)
    .default(120_000),
  BATON_MODEL_STREAMING: z.enum(["on", "off"]).default("on"),
  BATON_PROMPT_CACHE: z.enum(PROMPT_CACHES).default("auto"),
  BATON_REASONING_EFFORT: z.string().optional(),
});

/** The model that the environment names, or `undefined` if it has neither a key nor a base URL. */
export function modelsFromEnv(env: NodeJS.ProcessEnv): Models | undefined {
  const given = Object.fromEntries(
    Object.keys(Settings.shape).map((name) => [name, env[name]?.trim() || undefined]),
  );
  if (!given.OPENAI_API_KEY && !given.OPENAI_BASE_URL) return undefined;
  const settings = parseInput(Settings, given, "The environment");
  const chat = new OpenAiModel({
    model: settings.BATON_MODEL,
    apiKey: settings.OPENAI_API_KEY,
    configuration: { baseURL: settings.OPENAI_BASE_URL },
    timeout: settings.BATON_MODEL_TIMEOUT_MS,
    // LangChain's own option is dropped for model names that it does not know.
    ...(settings.BATON_REASONING_EFFORT && {
      modelKwargs: { reasoning_effort: settings.BATON_REASONING_EFFORT },
    }),
    metadata: { promptCache: settings.BATON_PROMPT_CACHE },
    maxRetries: 0,
    // LangChain would stream whenever a graph does. This model streams only for a caller that listens.
    disableStreaming: true,
  });
  return {
    default: chat,
    outputMethod: settings.BATON_OUTPUT_METHOD,
    streaming: settings.BATON_MODEL_STREAMING === "on",
  };
}

/** What compatible servers attach to a message or a call, and refuse to go on without. */
const SENT_BACK = /^(reasoning_content|reasoning_details|thinking_blocks|extra_content)$/;

type Request = OpenAIClient.ChatCompletionCreateParamsNonStreaming;

/** What `_generate` knows and `completionWithRetry` needs. LangChain passes it on among the client's options. */
interface CallDetails {
  history?: BaseMessage[];
  onProgress?: OnProgress;
}

/**
 * `ChatOpenAI` held to Chat Completions, which every compatible server has, and made to hand over the whole
 * reply: LangChain's drops a refusal and signed reasoning, and throws away a bad `jsonSchema` reply together with
 * its usage.
 */
export class OpenAiModel extends ChatOpenAICompletions {
  override invocationParams(
    options?: this["ParsedCallOptions"] & { promptCacheOptions?: Request["prompt_cache_options"] },
    extra?: { streaming?: boolean },
  ): ReturnType<ChatOpenAICompletions["invocationParams"]> {
    const params = super.invocationParams(options, extra);
    return options?.promptCacheOptions
      ? { ...params, prompt_cache_options: options.promptCacheOptions }
      : params;
  }

  override _generate(
    history: BaseMessage[],
    { onProgress, ...options }: this["ParsedCallOptions"] & CallDetails,
    run?: CallbackManagerForLLMRun,
  ): Promise<ChatResult> {
    const withDetails = { ...options, options: { ...options.options, history, onProgress } };
    return super._generate(history, withDetails as this["ParsedCallOptions"], run);
  }

  override completionWithRetry = (async (
    request: Request,
    { history = [], onProgress, ...options }: OpenAIClient.RequestOptions & CallDetails = {},
  ) => {
    // The client's own time-out ends with the headers, and a body can stall too.
    const deadline = this.timeout === undefined ? undefined : AbortSignal.timeout(this.timeout);
    const signal = AbortSignal.any([options.signal, deadline].filter((each) => each != null));
    const clientOptions = this._getClientOptions({ ...options, signal, maxRetries: 0 });
    const body = { ...request, messages: withProviderParts(request.messages, history) };
    const completion = await this.#complete(body, clientOptions, onProgress).catch((error) => {
      throw deadline?.aborted ? new Error(`timed out after ${this.timeout} ms`) : error;
    });
    if (request.stream || completion?.choices?.length) return completion;
    throw new Error(`not a chat completion: ${textOf(completion)}`);
  }) as ChatOpenAICompletions["completionWithRetry"];

  async #complete(body: Request, options: OpenAIClient.RequestOptions, onProgress?: OnProgress) {
    const { completions } = this.client.chat;
    if (!onProgress) return completions.create(body, options);
    const { data, response } = await completions
      .create({ ...body, stream: true, stream_options: { include_usage: true } }, options)
      .withResponse();
    // A server that cannot stream may answer as if it had not been asked to.
    if (response.headers.get("content-type")?.includes("application/json")) {
      return (await response.json()) as OpenAIClient.ChatCompletion;
    }
    const completion = await joinStream(data, onProgress);
    // The client ends an aborted stream as if it were whole.
    options.signal?.throwIfAborted();
    return completion;
  }

  protected override _convertCompletionsMessageToBaseMessage(
    message: OpenAIClient.ChatCompletionMessage & { reasoning?: unknown },
    completion: OpenAIClient.ChatCompletion,
  ): BaseMessage {
    const { refusal, reasoning, tool_calls } = message;
    const converted = super._convertCompletionsMessageToBaseMessage(
      { ...message, role: "assistant" },
      completion,
    ) as AIMessage;
    Object.assign(converted.additional_kwargs, pick(message, SENT_BACK), refusal && { refusal });
    // This field need not go back. It is kept only to explain a reply that holds nothing else.
    if (reasoning && !tool_calls?.length) converted.additional_kwargs.reasoning_content ??= reasoning;
    for (const [index, call] of (converted.tool_calls ?? []).entries()) {
      Object.assign(call, pick(tool_calls?.[index] ?? {}, SENT_BACK));
    }
    return converted;
  }
}

/** Puts back on each message with calls, and on the calls, what LangChain left out when it wrote them. */
function withProviderParts(written: Request["messages"], history: BaseMessage[]): Request["messages"] {
  const sources = history.filter(
    (each): each is AIMessage => AIMessage.isInstance(each) && !!each.tool_calls?.length,
  );
  return written.map((message) => {
    if (message.role !== "assistant" || !message.tool_calls) return message;
    const { additional_kwargs = {}, tool_calls: calls = [] } = sources.shift() ?? {};
    const tool_calls = message.tool_calls.map((call, index) => ({
      ...call,
      ...pick(calls[index] ?? {}, SENT_BACK),
    }));
    return { ...message, ...pick(additional_kwargs, SENT_BACK), tool_calls };
  });
}
