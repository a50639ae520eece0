import { AIMessage, type AIMessageFields } from "@langchain/core/messages";
import { isObject, parseJson } from "../contracts/json.js";
import type { ToolCall } from "../contracts/message.js";
import { plainText } from "./plain-text.js";

interface Parts extends Pick<AIMessageFields, "content" | "additional_kwargs" | "response_metadata"> {
  /** What stands on each call beside its id, name and arguments, in the order of the calls. */
  onCalls?: object[];
}

/** The names under which providers, and LangChain's clients for them, keep what has to go back. */
const ATTACHED = /reasoning|thinking|thought|signature|extra_content|function_call_ids/i;

/** The content blocks, and their keys, that only repeat the text and the calls. */
const PLAIN_TYPES = ["text", "tool_use", "tool_call", "input_json_delta"];
const PLAIN_KEYS = ["type", "index", "text", "id", "name", "input", "args", "caller"];

/**
 * What a provider attached to its message and needs back, such as signed reasoning, as JSON text that can be
 * stored. It is `undefined` where the text and the calls say it all.
 */
export function providerPartsOf(message: AIMessage): string | undefined {
  const { content, additional_kwargs, response_metadata, tool_calls = [] } = message;
  const isPlain =
    plainText(message.text) === message.text.trim() &&
    (typeof content === "string" || content.every(isPlainBlock));
  const onCalls = tool_calls.map((call) => pick(call, ATTACHED));
  const parts: Parts = {
    // A signature holds only for blocks in their first order, so the content is kept whole.
    content: isPlain ? undefined : content,
    additional_kwargs: pick(additional_kwargs, ATTACHED),
    // These tell a client how to read the content. OpenAI's Responses API takes its `output` back as it is.
    response_metadata: pick(
      response_metadata,
      isPlain ? /^output$/ : /^(output|output_version|model_provider|client)$/,
    ),
    onCalls: onCalls.some(Boolean) ? onCalls.map((each) => each ?? {}) : undefined,
  };
  return Object.values(parts).some(Boolean) ? JSON.stringify(parts) : undefined;
}

/** Rebuilds a model's message from what was stored of it, so that it is sent exactly as it was before. */
export function aiMessageOf(stored: {
  text: string;
  toolCalls?: readonly ToolCall[];
  providerParts?: string;
}): AIMessage {
  const { text, toolCalls = [], providerParts = "{}" } = stored;
  const { content = text, onCalls, ...fields }: Parts = JSON.parse(providerParts);
  const tool_calls = toolCalls.map(({ id, name, args }, index) => {
    const parsed = parseJson(args);
    return { ...onCalls?.[index], id, name, args: isObject(parsed) ? parsed : {} };
  });
  return new AIMessage({ ...fields, content, tool_calls });
}

function isPlainBlock(block: { type: string }): boolean {
  return PLAIN_TYPES.includes(block.type) && Object.keys(block).every((key) => PLAIN_KEYS.includes(key));
}

/** The fields of `object` whose names match and that are set, if there are any. */
export function pick(object: object, names: RegExp): Record<string, unknown> | undefined {
  const entries = Object.entries(object).filter(([name, value]) => names.test(name) && value != null);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
