import { type BaseMessage, type ContentBlock, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { type Attachment, isForModels, isImage, markOf } from "../../contracts/attachment.js";
import type { Role } from "../../contracts/workflow.js";
import type { Step } from "../step.js";

/** Under a host other than the runtime, a user's bytes stay in the message that the host has stored. */
export async function bytesOf({ session, sessionId, attachments }: Step, { hash }: Attachment) {
  const data = session.messages.find(({ unstored }) => unstored?.[hash])?.unstored?.[hash];
  return data ? Buffer.from(data, "base64") : attachments.get(sessionId, hash);
}

/**
 * Gives a function that adds a message's attachments to it as content blocks. Call it on a request's messages in
 * order. Each attachment is shown where it first comes, so a later message changes nothing that was cached.
 */
export function attachmentAdder(step: Step, role: Role) {
  const shown = new Set<string>();

  async function blocksFor(attachment: Attachment): Promise<ContentBlock[]> {
    const { hash, mimeType, name, from } = attachment;
    const label = (remark: string) => ({
      type: "text",
      text: `${markOf(attachment)}${name ? ` "${name}"` : ""}, attached by the ${from}${remark}`,
    });
    if (!role.readsAttachments || !isForModels(attachment)) return [label(", cannot be shown to you.")];
    if (shown.has(hash)) return [label(", is shown above.")];
    shown.add(hash);
    const data = (await bytesOf(step, attachment))?.toString("base64");
    if (!data) return [label(", is no longer stored.")];
    return [label(":"), { type: isImage(attachment) ? "image" : "file", mimeType, data }];
  }

  return async (message: BaseMessage, attachments: readonly Attachment[] = []): Promise<BaseMessage> => {
    if (attachments.length === 0) return message;
    const blocks = (await Promise.all(attachments.map(blocksFor))).flat();
    const content = [{ type: "text", text: `${message.text}\n` }, ...blocks];
    if (!ToolMessage.isInstance(message)) return new HumanMessage({ content });
    return new ToolMessage({ content, tool_call_id: message.tool_call_id, artifact: message.artifact });
  };
}
