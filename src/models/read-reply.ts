import { AIMessage } from "@langchain/core/messages";
import type { z } from "zod";
import { describeIssues, messageOf } from "../contracts/errors.js";
import { isObject, Json, type JsonObject, textOf } from "../contracts/json.js";
import { findJson } from "./find-json.js";
import { callsAsText, TextCalls } from "./text-protocol.js";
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
}

export type Reading<T> =
  | { kind: "output"; value: T }
  | { kind: "calls"; calls: Call[]; message: AIMessage }
  | { kind: "refusal"; reason: string }
  /** `message` holds the reply's calls, if they are whole enough to be sent back. */
  | { kind: "unusable"; problem: string; message?: AIMessage };

/** What a reply amounts to. An answer is taken wherever the model put it, whichever method asked for it. */
export async function readReply<T>(reply: AIMessage, expected: Expected<T>): Promise<Reading<T>> {
  const { finish_reason, stop_reason, done_reason } = reply.response_metadata;
  const ending = String(finish_reason ?? stop_reason ?? done_reason).toLowerCase();
  const { refusal } = reply.additional_kwargs;
  if (refusal) return { kind: "refusal", reason: textOf(refusal) };
  if (["content_filter", "refusal", "safety"].includes(ending)) return { kind: "refusal", reason: ending };
  if (["length", "max_tokens"].includes(ending))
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

  // Prose may quote a fragment or an example, so the longest object is taken for the answer.
  const found = findJson(reply.text).toSorted((a, b) => textOf(a).length - textOf(b).length);
  const value = found.at(-1);
  if (!value) return unusable(reply.text.trim() ? "it holds no complete JSON object" : "it is empty");
  const written = TextCalls.safeParse(value).data?.tool_calls;
  if (!written || "tool_calls" in keysOf(expected.output)) return readOutput(value, expected);
  const asCalls = written.map(({ name, arguments: args }) => ({ name, args }));
  return readCalls(asCalls, new AIMessage(""), expected);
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
    sent.push({ id: (hasIds && id) || `call_${turn}_${index}`, name, args: object });
  }
  // The rest of the reply is kept, since some providers want their signed reasoning back.
  const { content, additional_kwargs, response_metadata } = reply;
  const message = new AIMessage({ content, additional_kwargs, response_metadata, tool_calls: sent });

  const calls: Call[] = [];
  for (const { id, name, args } of sent) {
    const spec = [output, ...tools].find((each) => [each.definition.name, each.declaredName].includes(name));
    if (!spec) {
      const known = tools.map(({ definition }) => definition.name).join(", ");
      return unusable(`there is no tool named "${name}"${known && ` (there are: ${known})`}`, message);
    }
    if (spec === output) {
      if (sent.length > 1) return unusable(`${name} must come once, alone, after any other calls`, message);
      return readOutput(args, expected, message);
    }
    const restored = spec.restore(args);
    if (!isObject(restored)) return unusable(`the arguments of ${name} are not a JSON object`, message);
    calls.push({ id, name: spec.declaredName, args: restored });
  }
  return { kind: "calls", calls, message };
}

async function readOutput<T>(
  sent: JsonObject,
  expected: Expected<T>,
  message?: AIMessage,
): Promise<Reading<T>> {
  const { schema, output } = expected;
  const keys = Object.keys(keysOf(output));
  const value = output.restore(sent);
  try {
    const parsed = await schema.safeParseAsync(value);
    if (!parsed.success)
      return unusable(`it does not fit the schema: ${describeIssues(parsed.error)}`, message);
    // Where every key has a default, zod would strip some other object down to an empty answer and pass it.
    const isOther = Object.keys(sent).length > 0 && !keys.some((key) => key in sent);
    if (isOther && keys.length > 0 && !output.isWrapped) {
      return unusable(`it has none of the keys ${keys.join(", ")}`, message);
    }
    return { kind: "output", value: parsed.data };
  } catch (error) {
    // A workflow's own transform can throw on a value that it did not expect.
    return unusable(`it does not fit the schema: ${messageOf(error)}`, message);
  }
}

const keysOf = ({ definition }: WireSpec) => definition.parameters.properties as JsonObject;

const unusable = (problem: string, message?: AIMessage) => ({ kind: "unusable", problem, message }) as const;
