import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, AIMessageChunk } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { parseJson } from "../contracts/json.js";
import { fitRequest } from "./fit-request.js";
import { clientOf } from "./model-name.js";
import { withCaching } from "./prompt-cache.js";
import type { ModelRequest } from "./request.js";

/** Is given all the text of a reply so far, thoughts included, each time that it grows. */
export type OnProgress = (textSoFar: string) => void;

/** Makes one call, in the form that the model's provider accepts. With `onProgress` it streams, if the model can. */
export async function send(
  chat: BaseChatModel,
  request: ModelRequest,
  config: RunnableConfig,
  onProgress?: OnProgress,
): Promise<AIMessage> {
  // A model that stands in front of another, as the evals' relay does, sends the request on through here.
  if (clientOf(chat) !== chat) return call(chat, request, config, onProgress);

  // Few clients have a time-out that covers a whole stream, and some have none.
  const { timeoutMs } = chat.metadata ?? {};
  const deadline = typeof timeoutMs === "number" ? AbortSignal.timeout(timeoutMs) : undefined;
  const signal = AbortSignal.any([config.signal, deadline].filter((each) => each !== undefined));
  try {
    const reply = await call(chat, fitRequest(chat, request), { ...config, signal }, onProgress);
    // Some clients end an aborted stream as if it were whole.
    signal.throwIfAborted();
    reply.response_metadata.client = chat._llmType();
    return reply;
  } catch (error) {
    throw deadline?.aborted ? new Error(`timed out after ${timeoutMs} ms`) : error;
  }
}

async function call(
  chat: BaseChatModel,
  request: ModelRequest,
  config: RunnableConfig,
  onProgress?: OnProgress,
): Promise<AIMessage> {
  const { tools, tool_choice, response_format, cacheHints } = request;
  const { messages, options: cacheOptions } = withCaching(chat, request.messages, cacheHints);
  const model = (tools && chat.bindTools?.(tools, tool_choice ? { tool_choice } : {})) || chat;
  const options = {
    ...config,
    ...cacheOptions,
    // The evals' relay needs the hints to send the request on.
    cacheHints,
    ...(response_format && { response_format }),
    // Baton's clients for OpenAI read their own streams, and take this as a call option.
    ...(onProgress && { onProgress }),
    tags: [...(config.tags ?? []), "nostream"],
    // A client's own retries would multiply those of `ask`, and hide from its usage.
    maxRetries: 0,
  };
  if (!onProgress || chat.disableStreaming) return model.invoke(messages, options);
  return joinChunks(await model.stream(messages, options), onProgress);
}

async function joinChunks(chunks: AsyncIterable<AIMessage>, onProgress: OnProgress): Promise<AIMessage> {
  let reply: AIMessageChunk | undefined;
  let whole: AIMessage | undefined;
  for await (const chunk of chunks) {
    if (AIMessageChunk.isInstance(chunk)) {
      reply = reply?.concat(chunk) ?? chunk;
      if (chunk.text) onProgress(reply.text);
    } else {
      // A model that cannot stream gives one whole message.
      whole = chunk;
    }
  }
  if (!reply) return whole ?? new AIMessage("");
  // LangChain completes arguments that break off, and an effect must never run on a guess.
  const broken = reply.tool_call_chunks?.filter(({ args }) => args?.trim() && parseJson(args) === undefined);
  if (broken?.length) reply.invalid_tool_calls = broken.map(({ id, name, args }) => ({ id, name, args }));
  return reply;
}
