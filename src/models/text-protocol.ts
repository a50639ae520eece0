import {
  AIMessage,
  type BaseMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { z } from "zod";
import { Json, parseJson } from "../contracts/json.js";
import { blocksOf, isMedia } from "./media.js";
import type { WireSpec } from "./wire/wire-spec.js";

const HEADING = "\n\n# How to answer\n";

/** How a model calls tools when it is given no means but text. */
export const TextCalls = z.object({
  tool_calls: z.array(z.object({ name: z.string(), arguments: Json.default({}) })).min(1),
});

/** How a model talks when the server holds it to JSON. */
export const TextReply = z.strictObject({ say: z.string() });

const WAYS_TO_TALK = {
  plainly: "To talk to the user, reply in plain text. Otherwise reply with one JSON object and nothing else.",
  inJson: 'Reply with one JSON object and nothing else. To talk to the user, reply {"say":"…"}.',
};

export function callsAsText(calls: readonly { name?: string; args?: unknown }[]): string {
  return JSON.stringify({ tool_calls: calls.map(({ name, args }) => ({ name, arguments: args })) });
}

/**
 * Puts a question into plain system, user and assistant text, which every chat model takes. The schemas end the
 * system message, so that all that is stable still comes before the packet.
 */
export function toText(
  messages: BaseMessage[],
  output: WireSpec,
  tools: WireSpec[],
  talk: keyof typeof WAYS_TO_TALK | false,
): BaseMessage[] {
  const { name, description = "", parameters } = output.definition;
  const format = [
    talk ? WAYS_TO_TALK[talk] : "Reply with one JSON object and nothing else.",
    ...(tools.length > 0
      ? [`To use tools first, reply ${callsAsText([{ name: "…", args: {} }])}. The tools:`]
      : []),
    ...tools.map(({ definition }) => schemaText(definition)),
    `${talk ? "A structured" : "Your"} answer is \`${name}\`. ${description}`,
    "It must fit this JSON Schema:",
    schemaText(parameters),
  ];
  const system = messages[0]?.type === "system" ? messages[0] : undefined;
  const written: BaseMessage[] = [new SystemMessage((system?.text ?? "") + HEADING + format.join("\n"))];
  const names = new Map<string | undefined, string>();

  for (const [index, message] of messages.entries()) {
    if (AIMessage.isInstance(message) && message.tool_calls?.length) {
      for (const call of message.tool_calls) names.set(call.id, call.name);
      written.push(new AIMessage([message.text, callsAsText(message.tool_calls)].filter(Boolean).join("\n")));
    } else if (ToolMessage.isInstance(message)) {
      // A result must not close its own tag and go on to speak as the user.
      const text = message.text.replaceAll("</tool_result", "<\\/tool_result");
      const result = `<tool_result name="${names.get(message.tool_call_id)}">\n${text}\n</tool_result>`;
      // Many chat templates demand that user and assistant take turns.
      const earlier = messages[index - 1]?.type === "tool" ? written.pop() : undefined;
      const results = earlier ? `${earlier.text}\n${result}` : result;
      const media = [...(earlier ? blocksOf(earlier) : []), ...blocksOf(message)].filter(isMedia);
      const content = media.length > 0 ? [{ type: "text", text: results }, ...media] : results;
      // The stand-in reads the artifacts. No provider is sent a message's metadata.
      const artifacts = [...artifactsOf(earlier), message.artifact];
      written.push(new HumanMessage({ content, response_metadata: { artifacts } }));
    } else if (message !== system) {
      written.push(message);
    }
  }
  return written;
}

/** Only strict mode needs every object to say that it has no other keys. */
function schemaText(schema: object): string {
  return JSON.stringify(schema, (key, value) =>
    key === "additionalProperties" && value === false ? undefined : value,
  );
}

const artifactsOf = (message?: BaseMessage): unknown[] => Object(message?.response_metadata).artifacts ?? [];

/** Undoes `toText`, for the stand-in. */
export function fromText(messages: BaseMessage[]): { output: string; messages: BaseMessage[] } {
  const text = messages[0]?.text ?? "";
  const start = text.lastIndexOf(HEADING);
  const output = /^(?:Your|A structured) answer is `(.+?)`/m.exec(text.slice(start))?.[1];
  if (start < 0 || !output) return { output: "", messages };

  const turns = messages.slice(1).flatMap((message, turn): BaseMessage[] => {
    if (message.type === "ai") {
      const calls =
        TextCalls.safeParse(parseJson(message.text.split("\n").at(-1) ?? "")).data?.tool_calls ?? [];
      const tool_calls = calls.map((call, index) => ({
        id: `${turn}.${index}`,
        name: call.name,
        args: Object(call.arguments),
      }));
      return [
        calls.length > 0
          ? new AIMessage({ content: message.text.split("\n").slice(0, -1).join("\n"), tool_calls })
          : message,
      ];
    }
    if (turn === 0 || !message.text.startsWith("<tool_result ")) return [message];
    return [...message.text.matchAll(/<tool_result .*?>\n(.*?)\n<\/tool_result>/gs)].map(
      ([, content = ""], index) =>
        new ToolMessage({
          content,
          tool_call_id: `${turn - 1}.${index}`,
          artifact: artifactsOf(message)[index],
        }),
    );
  });
  return { output, messages: [new SystemMessage(text.slice(0, start)), ...turns] };
}
