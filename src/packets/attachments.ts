import type { Artifact } from "../contracts/artifact.js";
import { type Attachment, attachmentsOf, whyOverLimit } from "../contracts/attachment.js";
import type { Memory } from "../contracts/context-policy.js";

/** No words can show that a picture bears on a task, so the latest few of the conversation always travel. */
const ALWAYS_CARRIED = 3;

/** What an attachment is taken to add to a tail. Each provider counts it in a way of its own. */
export const TOKENS_PER_ATTACHMENT = 1000;

/** A packet's attachments: those of the results that it draws on, those that its text names, and the latest. */
export function attachmentsFor({ messages }: Memory, text: string, drawnOn: readonly Artifact[]) {
  const said = attachmentsOf(messages.filter(({ role }) => role !== "tool"));
  const attachments = said.filter(({ id }, at) => at >= said.length - ALWAYS_CARRIED || text.includes(id));
  return attachmentsOf([...drawnOn, { attachments }]);
}

/** As many of the latest attachments as one message may hold. */
export function latestThatFit(attachments: readonly Attachment[] = []): Attachment[] {
  return attachments.filter((_, at) => !whyOverLimit(attachments.slice(at)));
}
