import { textOf } from "../../contracts/json.js";
import type { SentMessage } from "../../contracts/tail.js";
import { detailsOf } from "../../ledger/decision-fields.js";
import { UNKNOWN } from "../../ledger/events.js";
import type { EffectAccount } from "../../ledger/replay/effects.js";
import type {
  Decided,
  HandoffAccount,
  RefusedDecision,
  RoleHandoff,
  Sent,
  StaffHandoff,
} from "../../ledger/replay/handoff-account.js";
import {
  approvalsInWords,
  bearingOf,
  contentOf,
  failedCheckInWords,
  privilegeInWords,
  responsibleInWords,
  returnInWords,
  senderOf,
  who,
  words,
} from "../../ledger/replay/wording.js";
import { inline, printable } from "../terminal.js";

/** Labels, each with its lines. One with none is left out. */
type Fields = Record<string, string | string[] | null | undefined>;

const OMITTED_SHOWN = 3;

export function showHandoff(handoff: HandoffAccount): string {
  const { id, from, to, outcome, why, wentOn, erased } = handoff;
  const continues = handoff.receiver === "role" && handoff.sent?.envelope.continues;
  const title = continues ? `${to} went on from ${continues}` : `${from} → ${to}`;
  return showAccount(`${id}  ${title}: ${words(outcome)}${erased ? " (erased)" : ""}`, {
    Why: why,
    ...(handoff.receiver === "role" ? roleFields(handoff) : staffFields(handoff)),
    "Went on": erased ? null : wentOn,
  });
}

export function showEffect(effect: EffectAccount): string {
  const { name, args, status, handoffId, role, risk, outcome } = effect;
  const { responsible, overrides, refusals, raisedPrivilege, unknown } = effect;
  const overridden = [...overrides.map(showDecision), ...(unknown.overrides ? [UNKNOWN] : [])];
  const privilege = raisedPrivilege ? privilegeInWords(raisedPrivilege) : "not raised";
  return showAccount(`${name} ${textOf(args)}: ${unknown.status ? UNKNOWN : words(status)}`, {
    Handoff: `${handoffId}, by ${role}`,
    Risk: risk && words(risk),
    Responsible: unknown.responsible ? UNKNOWN : responsibleInWords(responsible),
    Approvals: approvalsInWords(effect),
    Override: overridden.length > 0 ? overridden : "none",
    Refused: refusals.map(showRefusal),
    Privilege: unknown.raisedPrivilege ? UNKNOWN : privilege,
    Outcome: outcome,
  });
}

function showAccount(heading: string, fields: Fields): string {
  const lines = Object.entries(fields).flatMap(([label, value]) =>
    [value || []].flat().map((line, index) => `    ${(index === 0 ? label : "").padEnd(13)}${inline(line)}`),
  );
  return [`  ${inline(heading)}`, ...lines].join("\n");
}

function roleFields({ parallel, sent, raisedPrivilege, refusal, returned, review }: RoleHandoff): Fields {
  const packet = returned?.packet;
  return {
    Beside: parallel.join(", "),
    ...(sent && sentFields(sent)),
    Privilege: raisedPrivilege && privilegeInWords(raisedPrivilege),
    Refused: refusal && failedCheckInWords(refusal),
    Rounds: returned?.rounds?.flatMap(showMessage),
    Corrections: returned?.corrections?.flatMap(showMessage),
    "Came back": packet && [
      returnInWords(returned),
      ...(packet.result === null ? [] : [`result ${textOf(packet.result)}`]),
      ...packet.missing.map((lack) => `lacks ${lack}`),
      ...packet.effects.map(({ name }) => `proposes ${name}`),
    ],
    Review: review && (review.passed ? "passed" : ["failed", ...review.problems]),
  };
}

function sentFields({ envelope, contextTokens, leftOut, omitted = [], appended }: Sent): Fields {
  const carried = new Set([
    ...envelope.facts.map(({ key }) => key),
    ...Object.keys(envelope.results).map((role) => `the result of ${role}`),
  ]);
  const counts = Object.entries(leftOut).map(([reason, count]) => `${count} ${reason}`);
  const examples = omitted.slice(0, OMITTED_SHOWN).map(({ reason, text }) => `${reason}: ${text}`);
  return {
    Goal: envelope.goal,
    Sent: envelope.continues
      ? `the packet of ${envelope.continues} and its tail, ${contextTokens} tokens`
      : [`${contextTokens} tokens`, ...carried].join(", "),
    Appended: appended?.flatMap(showMessage),
    "Left out": counts.length > 0 ? [counts.join(", "), ...examples] : null,
  };
}

/** Each line of a message stands behind a margin, so that none can pose as the start of another message. */
function showMessage(message: SentMessage): string[] {
  const lines = printable(contentOf(message)).split("\n");
  return [senderOf(message), ...lines.map((line) => `│ ${line}`)];
}

function staffFields({ escalation, claims, refusals, decided }: StaffHandoff): Fields {
  return {
    Sent: escalation && `${escalation.question} (${escalation.id})`,
    Claimed: claims.map((claim) => `${who(claim)}, at ${claim.at}`),
    Refused: refusals.map(showRefusal),
    "Came back": decided && showDecision(decided),
    Clarity: decided?.decision.clarity ? `${decided.decision.clarity} of 5` : null,
  };
}

function showDecision(decided: Decided): string {
  const { decision, changes } = decided;
  const changed = changes.map(({ what, from, to }) => `${what} from ${textOf(from)} to ${textOf(to)}`);
  return [
    `${words(decision.type)} by ${who(decided)}`,
    ...changed,
    ...bearingOf(decided),
    ...detailsOf(decision),
    decision.reason,
  ]
    .filter(Boolean)
    .join("; ");
}

function showRefusal({ decision, why, ...act }: RefusedDecision): string {
  return `${words(decision.type)} by ${who(act)}: ${why}`;
}
