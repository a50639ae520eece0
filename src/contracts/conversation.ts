import { z } from "zod";
import { InputError, parseInput } from "./errors.js";
import { isObject, JsonObject } from "./json.js";
import { INPUT_LIMITS } from "./limits.js";
import { type Message, ToolSpec } from "./message.js";
import { type Placed, parseJsonFile } from "./parse-json-file.js";
import { parseMessage } from "./parse-message.js";

/** An OpenAI function definition, with or without its `{type: "function", function}` wrapper. */
const Tool = z.preprocess(
  (tool) => (isObject(tool) && tool.function) || tool,
  JsonObject.pipe(ToolSpec as z.ZodType<ToolSpec, JsonObject>),
);

const label = z.union([z.string(), z.number()]).transform(String).nullish();

const FileRecord = z.object({
  id: label,
  messages: z.array(z.unknown(), "expected a list of messages"),
  context: JsonObject.nullish(),
  /** For `pack`: what the receiver is to do, and the tool that it is to call. */
  goal: z.string().nullish(),
  tool: Tool.nullish(),
  /** For `eval`: the tools that the recorded agent had, and labels to break figures down by. */
  tools: z.array(Tool).nullish(),
  source: label,
  group: label,
  split: label,
});

export interface Conversation extends Omit<z.infer<typeof FileRecord>, "id" | "messages"> {
  /** The record's own id, or else its number in the file. */
  id: string;
  /** Where it stands, for errors. */
  place: string;
  messages: Message[];
}

/** How JSON of ours can open. Plain text such as "[urgent] my parcel" does not. */
const OPENS_AS_JSON = /^\s*(\{\s*(["'}]|\w+\s*:|$)|\[\s*([[{\]"]|$))/;

/**
 * Reads the text of a file: an array of messages, an object with `messages`, JSON Lines of either, or plain
 * text for one user message. An array of records and JSON Lines of single messages are taken too.
 */
export function parseConversations(text: string, file: string): Conversation[] {
  if (text.trim() === "") throw new InputError(`${file} is empty.`);
  const isJson = /\.(json|jsonl|ndjson)$/i.test(file) || OPENS_AS_JSON.test(text);
  const values = isJson
    ? parseJsonFile(text, file)
    : [{ value: { role: "user", content: text.trim().replace(/\r\n?/g, "\n") }, place: file }];

  const records = isMessage(values[0]?.value)
    ? [{ value: values.map(({ value }) => value), place: file }]
    : values.flatMap(recordsIn);
  return records.map(({ value, place }, index) => {
    const record = parseInput(FileRecord, Array.isArray(value) ? { messages: value } : value, place);
    return {
      ...record,
      id: record.id ?? String(index + 1),
      place,
      messages: parseMessages(record.messages, place),
    };
  });
}

export function parseMessages(values: readonly unknown[], place: string): Message[] {
  const { messagesInConversation, charactersInConversation } = INPUT_LIMITS;
  if (values.length === 0) throw new InputError(`${place} has no messages.`);
  if (values.length > messagesInConversation) {
    throw new InputError(`${place} has ${values.length} messages. The limit is ${messagesInConversation}.`);
  }
  const messages = values.map((value, index) => parseMessage(value, `${place}, message ${index + 1}`));
  const length = messages.reduce((sum, message) => sum + message.text.length, 0);
  if (length > charactersInConversation) {
    throw new InputError(`${place} has ${length} characters. The limit is ${charactersInConversation}.`);
  }
  return messages;
}

function recordsIn({ value, place }: Placed): Placed[] {
  if (!Array.isArray(value) || !isRecord(value[0])) return [{ value, place }];
  return value.map((each, index) => ({ value: each, place: `${place}, record ${index + 1}` }));
}

const isRecord = (value: unknown) => Array.isArray(value) || (isObject(value) && "messages" in value);
const isMessage = (value: unknown) =>
  isObject(value) && !isRecord(value) && ("role" in value || "type" in value);
