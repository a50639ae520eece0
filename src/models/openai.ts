import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager";
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";
import { ChatOpenAICompletions, type ClientOptions, type OpenAIClient } from "@langchain/openai";
import { z } from "zod";
import { textOf } from "../contracts/json.js";
import { checkedFetch } from "./checked-fetch.js";
import type { Models } from "./models.js";
import { OpenAiResponsesModel } from "./openai-responses.js";
import { joinStream } from "./openai-stream.js";
import { pick } from "./provider-parts.js";
import type { OnProgress } from "./send.js";
import { Address, clientFields, Key, readEnv, Settings, type Variables } from "./settings.js";

export const DEFAULT_MODEL = "gpt-5.4-mini";

const Env = z.object({
  // Local servers want no key, but the client will not start without one.
  OPENAI_API_KEY: Key.default("no-key-was-set"),
  OPENAI_BASE_URL: Address.default("https://api.openai.com/v1"),
});

interface Server extends Pick<ClientOptions, "defaultHeaders" | "defaultQuery"> {
  apiKey: string;
  baseURL: string;
  variables?: Variables;
}

/** The server that OpenAI's variables name, if either is set. */
export function serverIn(env: NodeJS.ProcessEnv): Server | undefined {
  if (!env.OPENAI_API_KEY?.trim() && !env.OPENAI_BASE_URL?.trim()) return undefined;
  const { OPENAI_API_KEY: apiKey, OPENAI_BASE_URL: baseURL } = readEnv(Env, env);
  return { apiKey, baseURL };
}

/**
 * The model on OpenAI or a compatible server that the environment names, or `undefined` if it has neither a key nor
 * a base URL. For other providers there is `loadModels`.
 */
export function modelsFromEnv(env: NodeJS.ProcessEnv): Models | undefined {
  const server = serverIn(env);
  if (!server) return undefined;
  const settings = readEnv(Settings, env);
  return {
    default: openAiModel(settings.BATON_MODEL ?? DEFAULT_MODEL, env, server, "chat"),
    outputMethod: settings.BATON_OUTPUT_METHOD ?? "functionCalling",
    streaming: settings.BATON_MODEL_STREAMING !== "off",
  };
}

/** A client for one of OpenAI's two APIs: the `usual` one, unless `BATON_OPENAI_API` says otherwise. */
export function openAiModel(
  model: string,
  env: NodeJS.ProcessEnv,
  { apiKey, variables, ...address }: Server,
  usual: "chat" | "responses",
): BaseChatModel {
  const settings = readEnv(Settings, env);
  const fields = {
    ...clientFields(model, env, variables),
    apiKey,
    configuration: { ...address, fetch: checkedFetch },
    timeout: settings.BATON_MODEL_TIMEOUT_MS,
    // LangChain would stream whenever a graph does. These models stream only for a caller that listens.
    disableStreaming: true,
  };
  // LangChain's own option for the effort is dropped for model names that it does not know.
  const effort = settings.BATON_REASONING_EFFORT;
  return (settings.BATON_OPENAI_API ?? usual) === "chat"
    ? new OpenAiModel({ ...fields, modelKwargs: effort ? { reasoning_effort: effort } : {} })
    : new OpenAiResponsesModel({ ...fields, modelKwargs: effort ? { reasoning: { effort } } : {} });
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
    // `reasoning` need not go back. It is kept only to explain a reply that holds nothing else.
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
