import { z } from "zod";
import { InputError, parseInput } from "../contracts/errors.js";
import { isObject, JsonObject } from "../contracts/json.js";
import type { Message, ToolSpec } from "../contracts/message.js";
import { type Placed, parseJsonFile } from "../contracts/parse-json-file.js";
import { isRequest, readRequest, readResponse } from "./exchange.js";
import { decoded, fieldsOf } from "./fields.js";
import { parseMessages, refusingDepth, withinLimits } from "./parse-messages.js";
import { Tool } from "./tools.js";
import { joinSpans } from "./traces/join-spans.js";
import { langfuse } from "./traces/langfuse.js";
import { langSmith } from "./traces/langsmith.js";
import { genAiExchange, openTelemetry } from "./traces/open-telemetry.js";
import type { Span } from "./traces/span.js";

const label = z.union([z.string(), z.number()]).transform(String).nullish();

/** What a record may say beside its messages and tools. */
const FileRecord = z.object({
  id: label,
  context: JsonObject.nullish(),
  /** For `pack`: what the receiver is to do, and the tool that it is to call. */
  goal: z.string().nullish(),
  tool: Tool.nullish(),
  /** For `eval`: labels to break figures down by. */
  source: label,
  group: label,
  split: label,
});

export interface Conversation extends Omit<z.infer<typeof FileRecord>, "id"> {
  /** The record's own id, or else its number in the file. */
  id: string;
  /** Where it stands, for errors. */
  place: string;
  messages: Message[];
  /** The tools that the recorded agent had. */
  tools?: ToolSpec[] | null;
}

/** The ways in which a log in JSON can begin. Plain text such as "[urgent] my parcel" matches none. */
const OPENS_AS_JSON = /^\s*(\{\s*(["'}]|\w+\s*:|$)|\[\s*([[{\]"]|$))/;

/**
 * Reads the text of a file: messages, records or an export of traces, as one JSON value or as JSON Lines, or plain
 * text for one user message.
 */
export function parseConversations(text: string, file: string): Conversation[] {
  if (text.trim() === "") throw new InputError(`${file} is empty.`);
  const isJson = /\.(json|jsonl|ndjson)$/i.test(file) || OPENS_AS_JSON.test(text);
  const values = isJson
    ? parseJsonFile(text, file)
    : [{ value: { role: "user", content: text.trim().replace(/\r\n?/g, "\n") }, place: file }];

  return refusingDepth(file, () => {
    if (values[0] && isMessage(values[0]))
      return [readRecord({ value: values.map(({ value }) => value), place: file }, 0)];
    const entries = values.flatMap(recordsIn).map((entry) => ({ ...entry, spans: spansOf(entry) }));
    const records = entries.flatMap((entry, index) => (entry.spans ? [] : readRecord(entry, index)));
    if (records.length === entries.length) return records;
    return [
      ...records,
      ...joinSpans(
        entries.flatMap(({ spans }) => spans ?? []),
        file,
      ),
    ];
  });
}

function readRecord({ value, place }: Placed, index: number): Conversation {
  const number = String(index + 1);
  if (Array.isArray(value)) return { id: number, place, messages: parseMessages(value, place) };
  const record = parseInput(FileRecord, value, place);
  const exchange = fieldsOf(genAiExchange(value) ?? value);
  const { messages, tools, follows } = readRequest(exchange, place);
  const isWhole = "messages" in fieldsOf(value);
  if (follows && !isWhole) {
    throw new InputError(
      `${place} goes on from a response that only OpenAI holds. Log the whole history as its input.`,
    );
  }
  // A record with `messages` is a whole conversation. Any other is a request, which may have its response beside it.
  const reply = isWhole
    ? []
    : readResponse(
        decoded(exchange.response ?? exchange.output ?? exchange.completion),
        `${place}, response`,
      );
  return {
    ...record,
    id: record.id ?? number,
    place,
    tools,
    messages: withinLimits([...messages, ...reply], place),
  };
}

function spansOf(entry: Placed): Span[] | undefined {
  const { messages, role } = fieldsOf(entry.value);
  if (messages || role) return undefined;
  return langSmith(entry) ?? langfuse(entry) ?? openTelemetry(entry);
}

function recordsIn({ value, place }: Placed): Placed[] {
  if (!Array.isArray(value) || !isRecord(value[0], `${place}, record 1`)) return [{ value, place }];
  return value.map((each, index) => ({ value: each, place: `${place}, record ${index + 1}` }));
}

function isRecord(value: unknown, place: string): boolean {
  if (Array.isArray(value) || "messages" in fieldsOf(value) || genAiExchange(value)) return true;
  return (isRequest(value) && !hasRole(value)) || spansOf({ value, place }) !== undefined;
}

const hasRole = (value: unknown) => isObject(value) && ("role" in value || "type" in value);
const isMessage = ({ value, place }: Placed) => hasRole(value) && !isRecord(value, place);
