import type { Identity } from "../../contracts/approver.js";
import type { Grant } from "../../contracts/envelope.js";
import type { Escalation } from "../../contracts/escalation.js";
import type { Time } from "../../contracts/time.js";
import type { PayloadOf } from "../events.js";

/** What the ledger says of one handoff. A part is `null` if it has not happened, or has been erased. */
export type HandoffAccount = RoleHandoff | StaffHandoff;

interface Account {
  id: string;
  /** The sequence number and the time of the event that sent it. */
  sequence: number;
  sentAt: Time;
  endedAt: Time | null;
  from: string;
  to: string;
  why: string | null;
  /** Why the run went on as it did afterwards, in a sentence or two. */
  wentOn: string | null;
  erased: boolean;
}

/** The envelope, its size, and what was left out of it. */
export type Sent = PayloadOf<"handoff.sent">;

export type Returned = PayloadOf<"handoff.returned">;

/** An authority that a person added for one handoff alone. */
export type RaisedPrivilege = Grant & Pick<StaffAction, "by" | "identity">;

export interface RoleHandoff extends Account {
  receiver: "role";
  /** `set_back` is any return that did not pass: the role lacked something, failed, or failed review. */
  outcome: "open" | "passed" | "refused" | "set_back" | "cancelled";
  /** The other handoffs that ran beside it. */
  parallel: string[];
  sent: Sent | null;
  raisedPrivilege: RaisedPrivilege | null;
  acceptedAt: Time | null;
  refusal: PayloadOf<"handoff.refused"> | null;
  returned: Returned | null;
  review: { passed: boolean; problems: string[] } | null;
  setback: PayloadOf<"setback.routed"> | null;
}

/** Something that a person did. `at` is when they did it, which may be before a worker took it up. */
export interface StaffAction {
  sequence: number;
  by: string;
  at: Time;
  identity: Identity;
}

export type Decided = StaffAction &
  Pick<PayloadOf<"decision.made">, "decision" | "approver" | "changes" | "approval" | "voids">;

/** A decision that was beyond the person's authority, or could not be carried out. */
export type RefusedDecision = StaffAction &
  Pick<PayloadOf<"decision.refused">, "decision" | "approver" | "why">;

export interface StaffHandoff extends Account {
  receiver: "staff";
  /** A question that has `expired` is asked again, as a new handoff. */
  outcome: "open" | "decided" | "withdrawn" | "expired" | "cancelled";
  escalation: Escalation | null;
  /** The handoff that last asked the same question in this run, and expired or was withdrawn. */
  repeats: string | null;
  /** When the question was first asked, and first claimed or decided, however often it was repeated. */
  askedAt: Time;
  acceptedAt: Time | null;
  claims: StaffAction[];
  refusals: RefusedDecision[];
  decided: Decided | null;
}

export const toRoles = (all: readonly HandoffAccount[]) => all.filter((each) => each.receiver === "role");
export const toStaff = (all: readonly HandoffAccount[]) => all.filter((each) => each.receiver === "staff");

/** The role and the goal that a return passes its task on to, with no routing in between. */
export function directHandoffIn({ packet: { outcome, next, goal } }: Returned) {
  return outcome === "done" && next && goal !== undefined ? { role: next, goal } : undefined;
}

/** The effects that a role's model called as tools. The role is not done then, since it has yet to hear how they ended. */
export function effectsCalledIn({ packet, rounds = [] }: Returned): string[] {
  const calls = rounds.findLast(({ role }) => role === "assistant")?.toolCalls ?? [];
  return calls.map(({ name }) => name).filter((name) => packet.effects.some((each) => each.name === name));
}
