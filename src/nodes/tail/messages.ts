import { type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { type Artifact, latestVersion } from "../../contracts/artifact.js";
import { attaching, attachmentsOf } from "../../contracts/attachment.js";
import { type Message, messageIndex } from "../../contracts/message.js";
import type { Session } from "../../contracts/session.js";
import type { SentMessage, TailMessage } from "../../contracts/tail.js";
import { aiMessageOf } from "../../models/provider-parts.js";
import { TOKENS_PER_ATTACHMENT } from "../../packets/attachments.js";
import { remembered } from "../../packets/remembered.js";
import { compactResult, partOf } from "../../packets/show-result.js";
import { countTokens } from "../../packets/tokens.js";

/** A result or a message of more tokens than this goes by reference, with a part of the given size. */
const LARGEST_ITEM = 8000;
export const PART_BUDGET = 2000;

/** No ordinary text has so many characters to a token, so one that is longer need not be counted. */
const CHARACTERS_PER_TOKEN = 12;

export function isTooLarge(text: string): boolean {
  if (Buffer.byteLength(text) <= LARGEST_ITEM) return false;
  return text.length > LARGEST_ITEM * CHARACTERS_PER_TOKEN || countTokens(text) > LARGEST_ITEM;
}

type Sources = Pick<Session, "messages" | "artifacts">;

/** A shorter result has too little to save, and goes as the tool wrote it. */
const COMPACT_FROM = 300;

const compact = remembered(({ content }: Artifact) =>
  content.length < COMPACT_FROM ? content : compactResult(content),
);

/** A tool's result, by reference if it fits a prompt, and otherwise the part of it that is most `about` something. */
export function resultMessage(artifact: Artifact, about: string, before = ""): TailMessage {
  const message = { role: "tool", ...attaching(artifact.attachments) } as const;
  if (!isTooLarge(compact(artifact))) return { ...message, text: before, source: artifact.id };
  return { ...message, text: before + partOf(artifact, { budget: PART_BUDGET, about }) };
}

export function userMessage(id: string, { text: content, attachments }: Message): TailMessage {
  const message = { role: "user", ...attaching(attachments) } as const;
  if (!isTooLarge(content)) return { ...message, text: "", source: id };
  return { ...message, text: defused(partOf({ id, content }, { budget: PART_BUDGET })) };
}

/** Lines that the session adds to a tail. They go as a user's message, which is all that every provider takes. */
export function note(lines: readonly string[]): TailMessage[] {
  // A line may quote outside text. Its own lines are indented, so that none can pass for the session's.
  const text = lines
    .map((line) =>
      defused(line)
        .split(/[\r\n\u0085\u2028\u2029]+/)
        .join("\n  "),
    )
    .join("\n");
  return lines.length > 0 ? [{ role: "user", text: `<update>\n${text}\n</update>` }] : [];
}

/** Outside text can neither open nor close a note, nor start a line as the headings of a packet do. */
function defused(text: string): string {
  return text.replace(/<(?=\s*\/?\s*update)/gi, "&lt;").replace(/^(?=[ \t]*## )/gm, "\\");
}

/** A message as a model reads it, with its reference filled in. */
export function spellOut(
  { source, providerParts: _, ...message }: TailMessage,
  sources: Sources,
): SentMessage {
  if (!source) return message;
  if (message.role === "user")
    return { ...message, text: defused(sources.messages[messageIndex(source)]?.text ?? "") };
  const artifact = latestVersion(sources.artifacts, source);
  return { ...message, text: message.text + (artifact ? compact(artifact) : "") };
}

export function toModel(stored: TailMessage, sources: Sources): BaseMessage {
  const { role, text, toolCalls, toolCallId = "" } = spellOut(stored, sources);
  if (role === "assistant") return aiMessageOf({ text, toolCalls, providerParts: stored.providerParts });
  if (role !== "tool") return new HumanMessage(text);
  const artifact = latestVersion(sources.artifacts, stored.source ?? "")?.content;
  // Some providers refuse a result that is empty.
  return new ToolMessage({ content: text || "(nothing)", tool_call_id: toolCallId, artifact });
}

export function textOfAll(messages: readonly SentMessage[]): string {
  const calls = ({ toolCalls = [] }: SentMessage) =>
    toolCalls.map(({ name, args }) => ` ${name} ${args}`).join("");
  return messages.map((message) => `${message.role}: ${message.text}${calls(message)}`).join("\n");
}

export function tokensOfAll(messages: readonly SentMessage[]): number {
  return countTokens(textOfAll(messages)) + attachmentsOf(messages).length * TOKENS_PER_ATTACHMENT;
}

/** The holder's packet and its tail. Results follow in the order of their calls, by which some providers match them. */
export function heldMessages({ holder, tail }: Session): TailMessage[] {
  const held = holder ? tail.slice(holder.start.tail) : [];
  return held.flatMap((message, at) => {
    const resultOf = ({ id }: { id: string }) =>
      held.find((each, place) => place > at && each.toolCallId === id) ?? [];
    return message.role === "tool" ? [] : [message, ...(message.toolCalls ?? []).flatMap(resultOf)];
  });
}
