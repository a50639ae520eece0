import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import {
  type BaseMessage,
  type ContentBlock,
  HumanMessage,
  SystemMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { digest } from "../contracts/digest.js";
import { isFromGpt56, modelName } from "./model-name.js";

export interface CacheHints {
  /** The same for requests that share a prefix, so that the provider sends them to the same cache. */
  cacheKey?: string;
  /** The next request will begin with this one, so all of it is worth writing to the cache. */
  grows?: boolean;
}

type Mark = (blocks: ContentBlock[]) => ContentBlock[];

const onLastBlock =
  (fields: object): Mark =>
  (blocks) =>
    blocks.map((block, index) => (index === blocks.length - 1 ? { ...block, ...fields } : block));

const EPHEMERAL = { cache_control: { type: "ephemeral" } };
const BREAKPOINT = { prompt_cache_breakpoint: { mode: "explicit" } };
const CACHE_POINT = { type: "cache_point", cachePoint: { type: "default" } };

const LONGEST_KEY = 64;

/** A request's messages with the marks that this model's provider needs, and the call options that go with them. */
export function withCaching(
  chat: BaseChatModel,
  messages: BaseMessage[],
  { cacheKey, grows = false }: CacheHints = {},
): { messages: BaseMessage[]; options?: object } {
  const marked = (mark: Mark, atEnd: boolean) =>
    messages.map((message, index) => {
      const endsFixedPrefix = index === 0 && message.type === "system";
      return endsFixedPrefix || (atEnd && index === messages.length - 1) ? withMark(message, mark) : message;
    });

  switch (cacheOf(chat)) {
    case "anthropic":
      // Anthropic's own client marks the end itself, on whatever kind of block stands there.
      return chat._llmType() === "anthropic"
        ? { messages: marked(onLastBlock(EPHEMERAL), false), options: grows ? EPHEMERAL : {} }
        : { messages: marked(onLastBlock(EPHEMERAL), grows) };
    case "bedrock":
      return { messages: marked((blocks) => [...blocks, CACHE_POINT], grows) };
    case "openai": {
      const promptCacheKey = cacheKey && cacheKey.length > LONGEST_KEY ? digest(cacheKey) : cacheKey;
      const key = promptCacheKey ? { promptCacheKey } : {};
      if (!isFromGpt56(modelName(chat))) return { messages, options: key };
      // OpenAI adds a breakpoint at the end, and charges for the write, unless the mode is explicit.
      const options = grows ? key : { ...key, promptCacheOptions: { mode: "explicit" } };
      return { messages: marked(onLastBlock(BREAKPOINT), false), options };
    }
    default:
      return { messages };
  }
}

function cacheOf(chat: BaseChatModel): unknown {
  const { promptCache = "auto" } = chat.metadata ?? {};
  if (promptCache === "off") return "off";
  const type = chat._llmType();
  const isClaude = promptCache === "anthropic" || /claude/i.test(modelName(chat));
  // One setting serves all the models of a config, so it must not give a client marks that its API lacks.
  if (type === "anthropic") return "anthropic";
  if (type === "chat_bedrock_converse") return isClaude ? "bedrock" : "off";
  if (promptCache !== "auto") return promptCache;
  if (isClaude && /openai|openrouter/.test(type)) return "anthropic";
  // Many compatible servers refuse a field that they do not know, so only OpenAI's own is sent its fields unasked.
  const address: string =
    Object(chat).clientConfig?.baseURL || process.env.OPENAI_BASE_URL || "https://api.openai.com";
  return type === "openai" && /^https:\/\/([\w-]+\.)?api\.openai\.com(\/|$)/.test(address) ? "openai" : "off";
}

function withMark(message: BaseMessage, mark: Mark): BaseMessage {
  // Anthropic refuses a mark on empty text.
  if (message.type === "ai" || !message.text.trim()) return message;
  const { name, additional_kwargs, content: given } = message;
  const content = mark(typeof given === "string" ? [{ type: "text", text: given }] : given);
  const fields = { name, additional_kwargs, content };
  if (ToolMessage.isInstance(message)) {
    return new ToolMessage({ ...fields, tool_call_id: message.tool_call_id, status: message.status });
  }
  return message.type === "system" ? new SystemMessage(fields) : new HumanMessage(fields);
}
