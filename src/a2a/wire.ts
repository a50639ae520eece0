import { type Message, type Part, TaskState } from "@a2a-js/sdk";
import type { Envelope } from "../contracts/envelope.js";
import { paragraphs } from "../nodes/prompt.js";
import { renderEnvelope } from "../nodes/role/render-envelope.js";

/** An agent whose card lists this extension takes an envelope, and gives an ack and a return packet, as data. */
export const HANDOFF_EXTENSION = "urn:baton:handoff:1";

/** The one part of a message by which a Baton takes back another of the same id, whether or not that has arrived. */
export const WITHDRAWAL = { data: { withdrawn: true } };

export function isWithdrawal({ extensions, parts }: Message): boolean {
  return extensions.includes(HANDOFF_EXTENSION) && parts.length === 1 && fieldIn(parts, "withdrawn") === true;
}

/** The states in which a task goes on without its caller. */
export function isUnderWay(state: TaskState | undefined): boolean {
  return state === TaskState.TASK_STATE_SUBMITTED || state === TaskState.TASK_STATE_WORKING;
}

export function textIn(parts: readonly Part[]): string {
  return paragraphs(...parts.map(({ content }) => content?.$case === "text" && content.value));
}

export function dataIn(parts: readonly Part[]): unknown[] {
  return parts.flatMap(({ content }) => (content?.$case === "data" ? [content.value] : []));
}

/** What the data parts hold under one key, such as `envelope`. */
export function fieldIn(parts: readonly Part[], key: string): unknown {
  return dataIn(parts)
    .map((data) => Object(data)[key])
    .find((value) => value !== undefined);
}

/** An envelope in words. Its actions are the sender's own, and mean nothing in another system. */
export function envelopeAsText(envelope: Envelope): string {
  return paragraphs(
    renderEnvelope({ ...envelope, allowedActions: [], forbiddenActions: [] }, "system"),
    renderEnvelope(envelope, "opening"),
  );
}
