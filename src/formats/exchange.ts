import { InputError, parseInput } from "../contracts/errors.js";
import { isObject, leavesOf, textOf } from "../contracts/json.js";
import type { Message, ToolSpec } from "../contracts/message.js";
import { decoded, fieldsOf, itemsOf } from "./fields.js";
import { readMessages } from "./parse-messages.js";
import { Tools } from "./tools.js";

export interface LoggedRequest {
  /** With the system prompt first, wherever the format keeps it. */
  messages: Message[];
  tools?: ToolSpec[];
  /** In the Responses API: the response that holds the history, which this request then leaves out. */
  follows?: unknown;
}

/** Batch files, Bedrock's invocation logs and most loggers keep a request's body under one of these keys. */
const BODY_KEYS = ["request", "body", "params", "inputBodyJson"];
const MESSAGE_KEYS = ["messages", "input", "prompt", "prompts"];

export function isRequest(value: unknown): boolean {
  return [...MESSAGE_KEYS, ...BODY_KEYS].some((key) => key in fieldsOf(value));
}

/** Reads what was sent to a model: a request's body in any format, its messages alone, or one user message. */
export function readRequest(value: unknown, place: string): LoggedRequest {
  const isBody = isObject(value) && ("messages" in value || !("role" in value));
  const body: Record<string, unknown> = isBody ? value : { input: [value].flat() };
  const given = MESSAGE_KEYS.map((key) => body[key]).find((each) => each != null);
  const inner = isRequest(given)
    ? given
    : !given && BODY_KEYS.map((key) => decoded(body[key])).find(isRequest);
  if (inner) return readRequest(inner, place);
  if (!Array.isArray(given) && (typeof given !== "string" || given === body.messages)) {
    throw new InputError(`${place}: messages: expected a list of messages`);
  }

  // LangChain logs a batch, which is a list of prompts.
  const list = [given].flat(Array.isArray(given) && given.length === 1 ? 2 : 1);
  const isPrompt = list.length === 1 && typeof list[0] === "string" && given !== body.messages;
  const tools = body.tools ?? fieldsOf(body.toolConfig).tools ?? body.functions;
  return {
    messages: [
      ...systemPrompt(
        body.system ?? body.instructions ?? body.system_instructions,
        `${place}, system prompt`,
      ),
      ...readMessages(isPrompt ? [{ role: "user", content: list[0] }] : list, place),
    ],
    tools: parseInput(Tools.nullish(), tools, `${place}, tools`) ?? undefined,
    follows: body.previous_response_id,
  };
}

/** Text, blocks or, in the AI SDK, system messages. Anything else under such a key is a record's own label. */
function systemPrompt(given: unknown, place: string): Message[] {
  const list = [given].flat();
  if (list.every((each) => fieldsOf(each).role === "system")) return readMessages(list, place);
  const isPrompt = given && (typeof given === "string" || Array.isArray(given));
  return isPrompt ? readMessages([{ role: "system", content: given }], place) : [];
}

/** Reads what a model gave back: a response's body in any format, messages or blocks alone, or text. */
export function readResponse(value: unknown, place: string): Message[] {
  return readMessages(repliesIn(value, place), place);
}

function repliesIn(value: unknown, place: string): unknown[] {
  if (value == null || value === "") return [];
  if (Array.isArray(value)) {
    // The AI SDK's telemetry logs a step's calls as a bare list.
    if (value.length > 0 && value.every((each) => fieldsOf(each).toolName && !fieldsOf(each).type))
      return repliesIn({ toolCalls: value }, place);
    const isBlock = (each: unknown) => /^(text|tool.use|tool-call)$/.test(textOf(fieldsOf(each).type));
    return value.some(isBlock) ? [{ role: "assistant", content: value }] : value;
  }
  const body = fieldsOf(value);
  if (body.role || body.kwargs || body.type === "ai" || body.type === "function_call") return [value];
  // Of several choices or generations, an application goes on with the first.
  const [choice] = itemsOf(body.choices ?? body.generations).flat();
  const inner = choice ?? body.messages ?? body.message ?? body.output ?? body.outputBodyJson ?? body.body;
  if (isObject(fieldsOf(choice).delta) && !fieldsOf(choice).message)
    throw new InputError(`${place} is one piece of a stream. Log the whole reply.`);
  if (inner != null) return repliesIn(inner, place);
  const calls = body.tool_calls ?? body.toolCalls;
  if (calls || body.content != null || typeof body.text === "string") {
    const blocks = itemsOf(decoded(body.toolCalls)).map((call) => ({ ...fieldsOf(call), type: "tool-call" }));
    const content = [body.content ?? body.text ?? []].flat().filter(Boolean);
    return [{ role: "assistant", content: [...content, ...blocks], tool_calls: body.tool_calls }];
  }
  // A failed call leaves the provider's error, or only empty fields. Anything else is text, or a structured answer.
  if (fieldsOf(body.error).message || (isObject(value) && leavesOf(value).length === 0)) return [];
  return [{ role: "assistant", content: textOf(value) }];
}
