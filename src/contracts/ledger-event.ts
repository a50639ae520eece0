import { z } from "zod";
import { Approver, Identity } from "./approver.js";
import { ArtifactRef } from "./artifact.js";
import { Attachment } from "./attachment.js";
import { Decision } from "./decision.js";
import { Effect } from "./effect.js";
import { AckCheck, Envelope } from "./envelope.js";
import { Escalation } from "./escalation.js";
import { Fact } from "./fact.js";
import { Json, JsonObject } from "./json.js";
import { Stamp } from "./request.js";
import { FailureType, ReturnPacket } from "./return-packet.js";
import { SentMessage } from "./tail.js";
import { Time } from "./time.js";
import { Usage } from "./usage.js";

/** Where a session stands between two events. */
export const Phase = z.enum([
  "new",
  "reading",
  "routing",
  "working",
  "reviewing",
  "waiting",
  "executing",
  "done",
  "failed",
  "cancelled",
]);
export type Phase = z.infer<typeof Phase>;

export const Remedy = z.enum(["retry", "supplement", "reroute", "ask_user", "wait", "escalate"]);
export type Remedy = z.infer<typeof Remedy>;

/** A call that a role made to a tool, or an artifact that it opened, and what reading the answer cost. */
export const Read = z.object({
  name: z.string(),
  args: z.string(),
  tokens: z.int(),
  error: z.string().nullable(),
});
export type Read = z.infer<typeof Read>;

/** Something that stayed out of a packet, in a few words, and why. */
export const Omitted = z.object({ kind: z.string(), text: z.string(), reason: z.string() });
export type Omitted = z.infer<typeof Omitted>;

/** Something that a decision changed. */
export const Change = z.object({ what: z.string(), from: Json, to: Json });
export type Change = z.infer<typeof Change>;

/** The stored request that a runner has taken up, and when it was stored. Absent under other hosts. */
const request = Stamp.optional();
const usage = z.array(Usage);
const attachments = z.array(Attachment).optional();
const why = z.string();
/** Random text that the chain adds to each payload. Events of the first release have none. */
const salt = z.string().optional();

function entry<Type extends string, Payload extends z.ZodRawShape>(type: Type, payload: Payload) {
  return z.object({
    type: z.literal(type),
    actor: z.string(),
    handoffId: z.string().nullable(),
    payload: z.object({ ...payload, salt }),
  });
}

/** Something that happened, as a node reports it, before it is chained. */
export const Entry = z.discriminatedUnion("type", [
  entry("turn.started", { turn: z.int(), workflow: z.string(), workflowVersion: z.int(), request }),
  entry("intake.read", {
    messages: z.int(),
    artifacts: z.int(),
    attachments,
    facts: z.array(Fact),
    usage,
    failure: z.string().nullable(),
  }),
  entry("route.chosen", { by: z.enum(["code", "model"]), roles: z.array(z.string()), why, usage }),
  entry("route.failed", { why, usage }),
  entry("handoff.sent", {
    envelope: Envelope,
    contextTokens: z.int(),
    historyTokens: z.int(),
    /** How many items stayed out of the packet, by reason. */
    leftOut: z.record(z.string(), z.int()),
    /** The first few of those that a reader is most likely to miss. */
    omitted: z.array(Omitted).optional(),
    /** What a role's model read after the packet, or after the tail that the envelope `continues`. */
    appended: z.array(SentMessage).optional(),
  }),
  entry("handoff.acked", { at: Time }),
  entry("handoff.refused", { at: Time, check: AckCheck, missing: z.array(z.string()) }),
  entry("handoff.returned", {
    packet: ReturnPacket,
    reads: z.array(Read),
    /** What its tools attached to their results. */
    attachments,
    /** What its model said, called and was answered, in order. */
    rounds: z.array(SentMessage).optional(),
    /** Each reply that could not be used, and what the model was told of it. Only the retry was sent these. */
    corrections: z.array(SentMessage).optional(),
    /** What its tools confirmed, and what it found if it did not finish. These are kept whatever review says. */
    facts: z.array(Fact),
    usage,
  }),
  entry("review.passed", { facts: z.array(Fact), artifacts: z.array(ArtifactRef), usage }),
  entry("review.failed", { problems: z.array(z.string()), usage }),
  entry("setback.routed", { role: z.string(), failure: FailureType, remedy: Remedy, why }),
  entry("effect.proposed", { effect: Effect }),
  entry("effect.settled", { effect: Effect, attachments }),
  entry("confirmation.asked", { effects: z.array(Effect.pick({ id: true, name: true, args: true })) }),
  entry("confirmation.answered", {
    effect: Effect,
    confirmed: z.boolean(),
    words: z.string(),
    messageId: z.string(),
    /** Who the caller vouches that the user is. */
    context: JsonObject,
  }),
  entry("escalation.raised", { escalation: Escalation }),
  entry("escalation.claimed", { escalationId: z.string(), identity: Identity, request }),
  entry("escalation.released", { escalationId: z.string(), identity: Identity, request }),
  entry("escalation.withdrawn", {
    escalationId: z.string(),
    why,
    /** Set if nobody decided in time. The question is then raised again, under a new id. */
    expired: z.boolean().optional(),
  }),
  /** It was beyond the person's authority, or could not be carried out. The question goes on waiting. */
  entry("decision.refused", {
    decision: Decision,
    identity: Identity,
    approver: Approver.optional(),
    why,
    request,
  }),
  entry("decision.made", {
    decision: Decision,
    /** The command line and Studio take a name on trust. */
    identity: Identity,
    /** The authority that the person decided under, if any was known. */
    approver: Approver.optional(),
    request,
    changes: z.array(Change),
    /** Which of two approvals it is, where two are needed. The first lets nothing run. */
    approval: z.enum(["first", "second"]).optional(),
    /** Whose first approval its changes have voided. */
    voids: z.string().optional(),
    resumesAt: z.string(),
  }),
  entry("turn.ended", { status: z.enum(["done", "waiting", "failed"]), reply: z.string(), why }),
  entry("session.cancelled", {}),
  /** Every payload before it has been erased. */
  entry("session.forgotten", {}),
]);
export type Entry = z.infer<typeof Entry>;

const Link = z.object({
  sessionId: z.string(),
  /** From 1, with no gaps. */
  sequence: z.int(),
  at: Time,
  stateBefore: Phase,
  stateAfter: Phase,
  /** The hash covers this and not the payload, so that a payload can be erased and the chain still checked. */
  payloadDigest: z.string(),
  previousHash: z.string().nullable(),
  hash: z.string(),
});

export const LedgerEvent = z.intersection(Link, Entry);
export type LedgerEvent = z.infer<typeof LedgerEvent>;

/** The end of the chain. Its length and hash are what a shortened copy fails to match. */
export const LedgerHead = z.object({
  length: z.int(),
  hash: z.string().nullable(),
  phase: Phase,
  /** The events of the latest step. They are checkpointed with it, and then copied to the table. */
  tail: z.array(LedgerEvent),
});
export type LedgerHead = z.infer<typeof LedgerHead>;

export function emptyLedger(): LedgerHead {
  return { length: 0, hash: null, phase: "new", tail: [] };
}

/** The append-only table that events are copied to. */
export interface LedgerStore {
  /** Idempotent: returns the events that were new. Throws if a different one already stands in the place of any. */
  append(events: readonly LedgerEvent[]): Promise<LedgerEvent[]>;
  read(sessionId: string): Promise<LedgerEvent[]>;
}
