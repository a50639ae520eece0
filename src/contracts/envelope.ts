import { z } from "zod";
import { ArtifactRef } from "./artifact.js";
import { Attachment } from "./attachment.js";
import { Effect } from "./effect.js";
import { Fact } from "./fact.js";
import { JsonObject } from "./json.js";
import { Time } from "./time.js";

export const HANDOFF_VERSION = 1;

/** What the receiver of one handoff may do, each thing by name. Only code and people grant it. */
export const Authority = z.object({
  policyVersion: z.string(),
  workflowVersion: z.int(),
  /** Tools to call and artifacts to open. */
  read: z.array(z.string()),
  /** For a role, the effects that it may propose. For a person, the escalation to settle. */
  decide: z.array(z.string()),
  /** Effects to set off. Only a person is ever granted this. */
  execute: z.array(z.string()),
  /** Drafts to write, and for a person the effect whose arguments may be changed. */
  edit: z.array(z.string()),
});
export type Authority = z.infer<typeof Authority>;

/** One more authority, which a person grants to a role for one handoff. */
export const Grant = z.strictObject({ kind: z.enum(["read", "decide", "edit"]), name: z.string() });
export type Grant = z.infer<typeof Grant>;

export const Trigger = z.enum(["first_try", "retry", "supplement", "human_remedy"]);
export type Trigger = z.infer<typeof Trigger>;

/** With `restart`, the task is done from its start. With `continue`, earlier work on it stands. */
export const ResumePolicy = z.enum(["restart", "continue"]);
export type ResumePolicy = z.infer<typeof ResumePolicy>;

/** What one receiver needs for one attempt at a task, and all that it gets. */
export const Envelope = z.object({
  handoffVersion: z.literal(HANDOFF_VERSION),
  handoffId: z.string(),
  sessionId: z.string(),
  /** The turn of the session that this handoff belongs to. */
  runId: z.string(),
  handoffFrom: z.string(),
  handoffTo: z.string(),
  kind: z.enum(["agent_to_agent", "agent_to_human", "human_to_agent"]),
  why: z.string(),
  trigger: Trigger,
  currentState: z.string(),
  goal: z.string(),
  /** The packet: the text about the past that a model reads. Code can read the fields below instead. */
  context: z.string(),
  /** Set if the receiver goes on from the packet of this earlier handoff, and its tail. `context` is then empty. */
  continues: z.string().optional(),
  /** For a role that is code, on a later attempt: the task's first handoff, by which it can find work that it began. */
  firstHandoffId: z.string().optional(),
  /** For a role that is code: the user's answer to its question, word for word, if the packet holds it whole. */
  answer: z.string().optional(),
  /** The day in UTC on which it was sent, such as `2026-03-01`. */
  today: z.iso.date().optional(),
  facts: z.array(Fact),
  /** Other roles' results, unchanged, by role. */
  results: JsonObject,
  artifactRefs: z.array(ArtifactRef),
  /** The pictures and files that the receiver may read. */
  attachments: z.array(Attachment).optional(),
  effects: z.array(Effect.pick({ name: true, args: true, status: true, outcome: true })),
  openRisks: z.array(z.string()),
  constraints: z.array(z.string()),
  allowedActions: z.array(z.string()),
  forbiddenActions: z.array(z.string()),
  doneWhen: z.array(z.string()),
  authoritySnapshot: Authority,
  resumePolicy: ResumePolicy,
  ackRequiredBefore: Time.nullable(),
  /** The contract that the answer must meet, such as `support@1/billing`. */
  returnContract: z.string(),
});
export type Envelope = z.infer<typeof Envelope>;

export function runIdOf(sessionId: string, turn: number): string {
  return `${sessionId}/${turn}`;
}

export const AckCheck = z.enum([
  "context_complete",
  "authority_valid",
  "effects_frozen",
  "resume_policy_understood",
]);
export type AckCheck = z.infer<typeof AckCheck>;

/** The receiver's answer to an envelope, given by code before any model is called. */
export const Ack = z.discriminatedUnion("accepted", [
  z.object({ accepted: z.literal(true) }),
  z.object({ accepted: z.literal(false), check: AckCheck, missing: z.array(z.string()) }),
]);
export type Ack = z.infer<typeof Ack>;
