import { z } from "zod";
import { InputError, messageOf, parseInput } from "./errors.js";
import { isObject, JsonObject } from "./json.js";
import { INPUT_LIMITS } from "./limits.js";
import { type Message, ToolSpec } from "./message.js";
import { parseMessage } from "./parse-message.js";

/** An OpenAI function definition, with or without its `{type: "function", function}` wrapper. */
const Tool = z.preprocess(
  (tool) => (isObject(tool) && tool.function) || tool,
  JsonObject.pipe(ToolSpec as z.ZodType<ToolSpec, JsonObject>),
);

const label = z.union([z.string(), z.number()]).transform(String).nullish();

const Record = z.object({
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

export interface Conversation extends Omit<z.infer<typeof Record>, "id" | "messages"> {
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
    ? parseValues(text, file)
    : [{ value: [{ role: "user", content: text.trim().replaceAll("\r\n", "\n") }], place: file }];

  const records = values.every(({ value }) => isMessage(value))
    ? [{ value: values.map(({ value }) => value), place: file }]
    : values.flatMap(({ value, place }) =>
        Array.isArray(value) && value.length > 0 && value.every(isRecord)
          ? value.map((each, index) => ({ value: each, place: `${place}, record ${index + 1}` }))
          : [{ value, place }],
      );
  return records.map(({ value, place }, index) => {
    const record = parseInput(Record, Array.isArray(value) ? { messages: value } : value, place);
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

const isRecord = (value: unknown) => Array.isArray(value) || (isObject(value) && "messages" in value);
const isMessage = (value: unknown) =>
  isObject(value) && !isRecord(value) && ("role" in value || "type" in value);

/** The file is JSON Lines if it opens with whole values, one a line, and otherwise one document. */
function parseValues(text: string, file: string): { value: unknown; place: string }[] {
  const lines = text
    .split(/\r\n?|\n/)
    .map((line, index) => ({ line, place: `${file}, line ${index + 1}` }))
    .filter(({ line }) => line.trim() !== "");
  const isLines =
    lines.length > 1 && lines.slice(0, 2).some(({ line }) => /^(\{.*\}|\[.*\])\s*$/s.test(line));
  const isDocument = !isLines || /^\s*[[{]\s*$/.test(lines[0]?.line ?? "");
  const pieces = isDocument ? [{ line: text, place: file }] : lines;
  return pieces.map(({ line, place }) => {
    try {
      return { value: JSON.parse(line), place };
    } catch (error) {
      throw new InputError(`${place} is not valid JSON: ${locate(messageOf(error), line)}`);
    }
  });
}

/** Node names a position in characters, and an editor wants a line. */
function locate(message: string, text: string): string {
  return message.replace(/at position (\d+).*/, (_, position) => {
    const before = text.slice(0, Number(position)).split("\n");
    const column = `column ${(before.at(-1)?.length ?? 0) + 1}`;
    return text.includes("\n") ? `at line ${before.length}, ${column}` : `at ${column}`;
  });
}
