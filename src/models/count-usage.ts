import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { Usage } from "../contracts/usage.js";
import { countTokens } from "../packets/tokens.js";
import type { ModelRequest } from "./request.js";

/** The role and the marks that OpenAI puts around each message. */
const TOKENS_AROUND_A_MESSAGE = 4;

/** A local estimate of a request's input tokens: its messages, their tool calls, and every schema. */
export function countRequestTokens({ messages, tools = [], response_format }: ModelRequest): number {
  const schemas = [
    ...tools.map((tool) => tool.function),
    ...(response_format?.type === "json_schema" ? [response_format.json_schema] : []),
  ];
  return sum([
    ...messages.map((message) => TOKENS_AROUND_A_MESSAGE + countMessageTokens(message)),
    ...schemas.map((schema) => countTokens(JSON.stringify(schema))),
  ]);
}

/** Adds one call to `usage`, by the provider's figures where it gave them. */
export function addCall(usage: Usage, request: ModelRequest, reply?: AIMessage): Usage {
  const { input_tokens, output_tokens, total_tokens = 0, input_token_details } = reply?.usage_metadata ?? {};
  // Servers that do not count report zeros, and LangChain drops a true zero.
  // Gemini bills its thoughts as output, but counts them only in the total.
  const reported = Math.max(output_tokens ?? 0, input_tokens ? total_tokens - input_tokens : 0);
  const outputTokens = reported || (reply ? countMessageTokens(reply) : 0);
  const cacheWriteTokens = (usage.cacheWriteTokens ?? 0) + (reply ? cacheWritesOf(reply) : 0);
  return {
    model: usage.model,
    calls: usage.calls + 1,
    inputTokens: usage.inputTokens + (input_tokens || countRequestTokens(request)),
    cachedTokens: usage.cachedTokens + (input_token_details?.cache_read ?? 0),
    ...(cacheWriteTokens > 0 && { cacheWriteTokens }),
    outputTokens: usage.outputTokens + outputTokens,
    estimated: usage.estimated || !input_tokens || (!reported && outputTokens > 0),
  };
}

/** LangChain's OpenAI client leaves writes in the server's own figures, where gateways name them in two ways. */
function cacheWritesOf({ usage_metadata, response_metadata }: AIMessage): number {
  const { prompt_tokens_details, cache_creation_input_tokens } = Object(response_metadata.usage);
  return (
    usage_metadata?.input_token_details?.cache_creation ??
    prompt_tokens_details?.cache_write_tokens ??
    cache_creation_input_tokens ??
    0
  );
}

export function countMessageTokens(message: BaseMessage): number {
  const { tool_calls = [], invalid_tool_calls = [] } = AIMessage.isInstance(message) ? message : {};
  const calls = [
    ...tool_calls.map(({ name, args }) => name + JSON.stringify(args)),
    ...invalid_tool_calls.map(({ name = "", args = "" }) => name + args),
  ];
  return sum([message.text, ...calls].map((text) => countTokens(text)));
}

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
