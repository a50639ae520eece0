import { AIMessage, type AIMessageChunk } from "@langchain/core/messages";
import type { z } from "zod";
import { describeIssues, messageOf } from "../contracts/errors.js";
import {
  isObject,
  Json,
  type JsonObject,
  type Leaf,
  leavesOf,
  parseJson,
  textOf,
} from "../contracts/json.js";
import { REFUSALS } from "./diagnose.js";
import { findJson } from "./find-json.js";
import { blocksOf } from "./media.js";
import { plainText, splitOffJson } from "./plain-text.js";
import { aiMessageOf, providerPartsOf } from "./provider-parts.js";
import { callsAsText, TextCalls, TextReply } from "./text-protocol.js";
import type { WireSpec } from "./wire/wire-spec.js";

export interface Call {
  id: string;
  name: string;
  args: JsonObject;
}

export interface Expected<T> {
  schema: z.ZodType<T>;
  output: WireSpec;
  tools: WireSpec[];
  /** Tells this reply's calls from earlier ones, where the model gives them no ids. */
  turn: number;
  mayTalk: boolean;
  /** The tools were offered by the text protocol. */
  callsInText: boolean;
}

export type Reading<T> =
  | { kind: "output"; value: T; text?: string }
  | { kind: "calls"; calls: Call[]; text: string; message: AIMessage }
  | { kind: "text"; text: string }
  | { kind: "refusal"; reason: string }
  /** `message` holds the reply's calls, if they are whole enough to be sent back. */
  | { kind: "unusable"; problem: string; message?: AIMessage };

/** What a reply amounts to. An answer is taken wherever the model put it, whichever method asked for it. */
export async function readReply<T>(reply: AIMessage, expected: Expected<T>): Promise<Reading<T>> {
  const ending = endingOf(reply);
  const { refusal } = reply.additional_kwargs;
  if (refusal) return { kind: "refusal", reason: textOf(refusal) };
  if (REFUSALS.test(ending)) return { kind: "refusal", reason: ending };
  if (["length", "max_tokens", "max_output_tokens"].includes(ending))
    return unusable("it was cut off at the length limit, and must be shorter");

  const invalid = reply.invalid_tool_calls ?? [];
  const broken = invalid.find(({ args }) => args?.trim());
  if (broken) return unusable(`the arguments of ${broken.name} are not valid JSON`);
  // Some servers give a call with no arguments an empty string.
  const calls = [
    ...(reply.tool_calls ?? []),
    ...invalid.map(({ id, name = "" }) => ({ id, name, args: {} })),
  ];
  if (calls.length > 0) return readCalls(calls, reply, expected);

  if (!reply.text.trim()) {
    const { reasoning_content, reasoning } = reply.additional_kwargs;
    const hasReasoned =
      reasoning_content || reasoning || blocksOf(reply).some(({ type }) => /thinking|reasoning/.test(type));
    return unusable(hasReasoned ? "it is empty but for its reasoning" : "it is empty");
  }
  if (expected.mayTalk) return readTalk(plainText(reply.text), expected);

  // Prose may quote a fragment or an example, so the longest object is taken for the answer.
  const found = findJson(reply.text).toSorted((a, b) => textOf(a).length - textOf(b).length);
  const value = found.at(-1);
  if (!value) return unusable("it holds no complete JSON object");
  const written = callsIn(value, expected);
  return written ? readCalls(written, new AIMessage(""), expected) : readOutput(value, expected);
}

/** Why a reply ended. Each client keeps that under a name of its own, and under another for a stream. */
function endingOf({ response_metadata, additional_kwargs }: AIMessage): string {
  const fields = Object({ ...additional_kwargs, ...response_metadata });
  const { incomplete_details, stop_reason, stopReason, messageStop, done_reason, finish_reason } = fields;
  const own =
    incomplete_details?.reason ?? stop_reason ?? stopReason ?? messageStop?.stopReason ?? done_reason;
  // Beside `finish_reason`, vLLM has a `stop_reason` that means something else.
  return String(finish_reason ?? own).toLowerCase();
}

/** Reads a reply with no calls from a model that may talk. It is text, unless its JSON is meant for the code. */
async function readTalk<T>(text: string, expected: Expected<T>): Promise<Reading<T>> {
  if (!text) return unusable("it is empty but for its reasoning");
  const { prose, json } = splitOffJson(text);
  const [value] = findJson(json);
  if (!value) {
    const isBroken = !prose || (expected.callsInText && json.includes('"tool_calls"'));
    return isBroken ? unusable("it holds no complete JSON object") : { kind: "text", text };
  }
  const written = callsIn(value, expected);
  // The text protocol shows earlier calls on a line below their words, and a model writes as it is shown.
  if (written && (!prose || expected.callsInText)) return readCalls(written, new AIMessage(prose), expected);
  if (prose) return { kind: "text", text };

  const keys = Object.keys(value);
  const isOutput = keys.some((key) => key === "tool_calls" || expected.output.keys.includes(key));
  if (isOutput || keys.length === 0) return readOutput(value, expected);
  const said = TextReply.safeParse(value).data?.say.trim() ?? text;
  return said ? { kind: "text", text: said } : unusable("it is empty");
}

function callsIn(value: JsonObject, { output }: Expected<unknown>) {
  if (output.keys.includes("tool_calls")) return undefined;
  return TextCalls.safeParse(value).data?.tool_calls.map(({ name, arguments: args }) => ({ name, args }));
}

/** The reply as one text, for a failure's record. */
export function rawText({ text, tool_calls = [], invalid_tool_calls = [] }: AIMessage): string {
  const calls = [...tool_calls, ...invalid_tool_calls];
  return [text, calls.length > 0 && callsAsText(calls)].filter(Boolean).join("\n");
}

async function readCalls<T>(
  given: { id?: string; name: string; args: unknown }[],
  reply: AIMessage,
  expected: Expected<T>,
): Promise<Reading<T>> {
  const { output, tools, turn } = expected;
  const hasIds = new Set(given.map(({ id }) => id).filter(Boolean)).size === given.length;
  const sent: Call[] = [];
  for (const [index, { id, name, args }] of given.entries()) {
    const object = typeof args === "string" ? findJson(args)[0] : Json.safeParse(args ?? {}).data;
    if (!isObject(object)) return unusable(`the arguments of ${name} are not a plain JSON object`);
    const exact = leavesOf(object).some(mayBeRounded) ? argumentsAsWritten(reply, id) : object;
    if (!isObject(exact))
      return unusable(`a number in the arguments of ${name} is too long to be exact. Write it as a string`);
    sent.push({ id: (hasIds && id) || `call_${turn}_${index}`, name, args: exact });
  }
  // The message is built as it would be from storage, so that a pause changes nothing in later requests.
  const providerParts = providerPartsOf(reply);
  const text = plainText(reply.text);
  const messageWith = (calls: Call[]) => {
    const toolCalls = calls.map((call) => ({ ...call, args: JSON.stringify(call.args) }));
    return aiMessageOf({ text, toolCalls, providerParts });
  };
  const message = messageWith(sent);

  const calls: Call[] = [];
  for (const { id, name, args } of sent) {
    const spec = [output, ...tools].find((each) => [each.definition.name, each.declaredName].includes(name));
    if (!spec) {
      const known = tools.map(({ definition }) => definition.name).join(", ");
      return unusable(`there is no tool named "${name}"${known && ` (there are: ${known})`}`, message);
    }
    if (spec === output) {
      if (sent.length > 1) return unusable(`${name} must come once, alone, after any other calls`, message);
      const reading = await readOutput(args, expected, message);
      return reading.kind === "output" && expected.mayTalk && text ? { ...reading, text } : reading;
    }
    const restored = spec.restore(args);
    if (!isObject(restored)) return unusable(`the arguments of ${name} are not a JSON object`, message);
    calls.push({ id, name: spec.declaredName, args: restored });
  }
  return { kind: "calls", calls, text, message: messageWith(calls) };
}

/** From 1e21 on, a number is written with an exponent, and so is no id. */
const mayBeRounded = (leaf: Leaf) =>
  typeof leaf === "number" && Math.abs(leaf) > Number.MAX_SAFE_INTEGER && Math.abs(leaf) < 1e21;

/** LangChain rounds a long id as it parses a call. Some clients keep the text that the model wrote, too. */
function argumentsAsWritten(reply: AIMessage & Pick<AIMessageChunk, "tool_call_chunks">, id?: string) {
  const streamed = reply.tool_call_chunks?.find((each) => each.id === id)?.args;
  const whole = reply.additional_kwargs.tool_calls?.find((each) => each.id === id)?.function.arguments;
  return parseJson(streamed ?? whole ?? "");
}

async function readOutput<T>(
  sent: JsonObject,
  expected: Expected<T>,
  message?: AIMessage,
): Promise<Reading<T>> {
  const { schema, output } = expected;
  const { keys } = output;
  const value = output.restore(sent);
  try {
    const parsed = await schema.safeParseAsync(value);
    if (!parsed.success)
      return unusable(`it does not fit the schema: ${describeIssues(parsed.error)}`, message);
    // Where every key has a default, zod would strip some other object down to an empty answer and pass it.
    const isOther = Object.keys(sent).length > 0 && !keys.some((key) => key in sent);
    if (isOther && keys.length > 0 && !output.isWrapped) {
      const offered = Object.keys(output.definition.parameters.properties ?? {});
      return unusable(`it has none of the keys ${offered.join(", ")}`, message);
    }
    return { kind: "output", value: parsed.data };
  } catch (error) {
    // A workflow's own transform can throw on a value that it did not expect.
    return unusable(`it does not fit the schema: ${messageOf(error)}`, message);
  }
}

const unusable = (problem: string, message?: AIMessage) => ({ kind: "unusable", problem, message }) as const;
