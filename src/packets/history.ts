import { type Artifact, createArtifact } from "../contracts/artifact.js";
import { attaching } from "../contracts/attachment.js";
import type { Message, ToolCall } from "../contracts/message.js";
import type { Time } from "../contracts/time.js";

/** One message as `role: content`, a tool call as its name followed by its arguments. */
function renderMessage({ role, text, toolCalls = [] }: Message): string {
  const parts = [text, ...toolCalls.map((call) => `${call.name} ${call.args}`)];
  return `${role}: ${parts.filter(Boolean).join(" ")}`;
}

/** The history that a packet replaces: every message but the system's, one a line. */
export function renderHistory(messages: readonly Message[]): string {
  return messages
    .filter((message) => message.role !== "system")
    .map(renderMessage)
    .join("\n");
}

/** The tool results among `messages`, from index `from` on, each paired with the call that it answers. */
export function artifactsIn(messages: readonly Message[], now: Time, from = 0): Artifact[] {
  const artifacts: Artifact[] = [];
  let unanswered: ToolCall[] = [];
  for (const [position, { role, text, toolCalls, toolCallId, toolName, attachments }] of messages.entries()) {
    if (toolCalls?.length) unanswered = [...toolCalls];
    if (role !== "tool") continue;
    // Some logs give no ids, and then results follow in the order of their calls.
    const index = unanswered.findIndex((call) => !toolCallId || !call.id || call.id === toolCallId);
    const [call] = index < 0 ? [] : unanswered.splice(index, 1);
    if (position < from) continue;
    artifacts.push(
      createArtifact({
        id: `t${position + 1}`,
        version: 1,
        kind: "tool_result",
        name: call?.name ?? toolName ?? "tool",
        args: call?.args ?? "",
        content: text,
        ...attaching(attachments),
        position,
        author: null,
        observedAt: now,
      }),
    );
  }
  return artifacts;
}
