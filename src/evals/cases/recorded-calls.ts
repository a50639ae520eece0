import { isObject, type JsonObject, parseJson } from "../../contracts/json.js";
import type { ToolSpec } from "../../contracts/message.js";
import type { Conversation } from "../../formats/conversation.js";

export interface RecordedCall {
  /** Its place among the record's calls, from 1. */
  number: number;
  /** The index of the message that makes it. */
  position: number;
  name: string;
  /** `undefined` if what was recorded is no JSON object. */
  args: JsonObject | undefined;
}

export function recordedCalls({ messages }: Conversation): RecordedCall[] {
  return messages
    .flatMap(({ toolCalls = [] }, position) => toolCalls.map((call) => ({ ...call, position })))
    .map(({ position, name, args }, index) => ({
      number: index + 1,
      position,
      name,
      args: argumentsIn(args),
    }));
}

/** A call's recorded arguments, or `undefined` if they are no JSON object. */
export function argumentsIn(text: string): JsonObject | undefined {
  const parsed = parseJson(text.trim() || "{}");
  return isObject(parsed) ? parsed : undefined;
}

export function definedTools({ tools, tool }: Conversation): ToolSpec[] {
  return tools ?? (tool ? [tool] : []);
}

/**
 * Stands in for tool definitions where a log has none: every tool that the file calls, with the names of the
 * parameters that it is called with. The calls to be replayed lend their tools' names, and nothing else.
 */
export function toolsSeenIn(conversations: readonly Conversation[]) {
  const uses = new Map<string, Map<string, number>>();
  for (const { name, args = {} } of conversations.flatMap(recordedCalls)) {
    const counts = uses.get(name) ?? new Map<string, number>();
    for (const key of Object.keys(args)) counts.set(key, (counts.get(key) ?? 0) + 1);
    uses.set(name, counts);
  }
  return (replayed: readonly RecordedCall[]): ToolSpec[] =>
    [...uses].map(([name, counts]) => {
      const own = replayed.flatMap((call) => (call.name === name ? Object.keys(call.args ?? {}) : []));
      const keys = [...counts].flatMap(([key, count]) =>
        count > own.filter((each) => each === key).length ? key : [],
      );
      const properties = Object.fromEntries(keys.sort().map((key) => [key, {}]));
      return {
        name,
        description: "",
        parameters: { type: "object", properties, additionalProperties: true },
      };
    });
}
