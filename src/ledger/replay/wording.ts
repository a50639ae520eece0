import type { SentMessage } from "../../contracts/tail.js";
import type { PayloadOf } from "../events.js";
import type { EffectAccount, Responsible } from "./effects.js";
import {
  type Decided,
  directHandoffIn,
  effectsCalledIn,
  type RaisedPrivilege,
  type Returned,
  type StaffAction,
} from "./handoff-account.js";

// The story, the terminal and the console share these, so that each says a thing in the same words.

export const words = (name: string) => name.replaceAll("_", " ");

export const who = ({ by, identity }: Pick<StaffAction, "by" | "identity">) => `${by} (${identity})`;

export function privilegeInWords({ kind, name, ...act }: RaisedPrivilege): string {
  return `${kind} ${name}, granted by ${who(act)}`;
}

/** What a decision does to an effect that needs two approvals, and which side of a conflict it rules for. */
export function bearingOf({
  decision,
  approval,
  voids,
}: Pick<Decided, "decision" | "approval" | "voids">): string[] {
  return [
    decision.type === "answer" && decision.side && `Ruled for ${decision.side}`,
    voids && `That voids the approval of ${voids}`,
    approval && `It is the ${approval} of two approvals`,
  ].flatMap((line) => line || []);
}

/** What a role did, if its return was not the end of its task. */
export function interimInWords(returned: Returned): string | undefined {
  const handoff = directHandoffIn(returned);
  if (handoff) return `handed off to ${handoff.role}: ${handoff.goal}`;
  const called = effectsCalledIn(returned);
  return called.length > 0 ? `called ${called.join(" and ")}, to go on with the outcome` : undefined;
}

/** How a role's return came out, in one line. */
export function returnInWords(returned: Returned): string {
  const { failure, outcome, summary } = returned.packet;
  return interimInWords(returned) ?? [words(failure ?? outcome), summary].filter(Boolean).join(": ");
}

/** Which check of the ack a handoff failed, and what it lacked. */
export function failedCheckInWords({ check, missing }: PayloadOf<"handoff.refused">): string {
  return `${words(check)}: ${missing.join(", ")}`;
}

export function responsibleInWords(responsible: Responsible | null): string {
  if (!responsible) return "nobody has approved it";
  const { kind, name, identity, approver } = responsible;
  if (kind === "role") return `${name}, since it needs no approval`;
  const limit =
    approver?.limit === undefined ? "" : `, with a limit of ${approver.limit.toLocaleString("en")}`;
  return identity ? `${who({ by: name, identity })}${limit}` : name;
}

/** Each approval of an effect that needed two. */
export function approvalsInWords({ approvals = [] }: EffectAccount): string[] {
  return approvals.map((each) => `${responsibleInWords(each)}${each.isVoid ? ": void" : ""}`);
}

/** Who a message of a model's request is from. A result names the call that it answers. */
export function senderOf({ role, toolCallId }: SentMessage): string {
  return toolCallId ? `${role}, answering ${toolCallId}` : role;
}

/** A message's text and then its calls, each with the id by which its result names it. */
export function contentOf({ text, toolCalls = [] }: SentMessage): string {
  const calls = toolCalls.map(({ id, name, args }) => `${id}: ${name} ${args}`);
  return [text, ...calls].filter(Boolean).join("\n");
}
