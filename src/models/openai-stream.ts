import type { OpenAIClient } from "@langchain/openai";
import { isObject, type Json, type JsonObject } from "../contracts/json.js";

/** The fields that come in pieces. Any other comes whole, and some servers repeat it in every chunk. */
const IN_PIECES = ["content", "refusal", "reasoning", "reasoning_content", "arguments", "text", "summary"];

/**
 * Joins a stream into the completion that the server would have sent whole, so that both are read by the same
 * code. The client's and LangChain's own joiners lose signatures, and the latter mends arguments that were cut off.
 */
export async function joinStream(
  chunks: AsyncIterable<OpenAIClient.ChatCompletionChunk>,
  onProgress: (textSoFar: string) => void,
): Promise<OpenAIClient.ChatCompletion> {
  let frame: Partial<OpenAIClient.ChatCompletionChunk> = {};
  let message: JsonObject = {};
  let finish_reason: string | undefined;
  for await (const chunk of chunks) {
    const [choice] = chunk.choices ?? [];
    frame = { ...frame, ...chunk, usage: chunk.usage ?? frame.usage };
    message = joinFields(message, { ...choice?.delta } as JsonObject);
    finish_reason = choice?.finish_reason || finish_reason;
    // The last piece waits for the reply to be read, since it may say that the reply was cut off.
    if (choice?.delta?.content && !finish_reason) onProgress(textIn(message.content));
  }
  if (finish_reason === "error" || !(finish_reason || frame.usage)) {
    throw new Error("the stream ended before the reply did");
  }
  return {
    ...frame,
    choices: [{ index: 0, message, finish_reason }],
  } as unknown as OpenAIClient.ChatCompletion;
}

function joinFields(earlier: JsonObject, delta: JsonObject): JsonObject {
  const joined = Object.entries(delta).map(([key, value]) => [key, joinField(key, earlier[key], value)]);
  return { ...earlier, ...Object.fromEntries(joined) };
}

function joinField(key: string, earlier: Json | undefined, value: Json): Json | undefined {
  if (value === null) return earlier;
  if (IN_PIECES.includes(key) && !isObject(value)) return textIn(earlier) + textIn(value);
  if (Array.isArray(value)) {
    return value.filter(isObject).reduce(joinItem, Array.isArray(earlier) ? earlier.filter(isObject) : []);
  }
  return isObject(earlier) && isObject(value) ? joinFields(earlier, value) : earlier || value;
}

/** Adds a piece of a call or of reasoning to its list. Gemini numbers no calls, so a name can open one too. */
function joinItem(items: JsonObject[], piece: JsonObject): JsonObject[] {
  const at = items.findLastIndex(({ index, type }) => index === piece.index && type === (piece.type ?? type));
  const item = items[at];
  const mayOpen = piece.data || (isObject(piece.function) && piece.function.name);
  const opens = mayOpen && (piece.id ? piece.id !== item?.id : piece.index === undefined);
  return item && !opens ? items.with(at, joinFields(item, piece)) : [...items, piece];
}

/** Mistral sends a list of blocks where others send text. */
function textIn(content: Json | undefined): string {
  if (Array.isArray(content)) return content.map((block) => textIn(Object(block).text)).join("");
  return typeof content === "string" ? content : "";
}
