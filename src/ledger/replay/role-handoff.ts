import type { Envelope } from "../../contracts/envelope.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { type EventOf, readable } from "../events.js";
import {
  type HandoffAccount,
  type RaisedPrivilege,
  type RoleHandoff,
  toRoles,
  toStaff,
} from "./handoff-account.js";
import { tell } from "./story.js";

interface RelatedEvents {
  /** The events that bear the handoff's id. */
  own: readonly LedgerEvent[];
  events: readonly LedgerEvent[];
  parallel: string[];
  earlier: readonly HandoffAccount[];
}

/** The events that say where a run goes once review has passed a return. */
const NEXT_STEP_EVENTS: LedgerEvent["type"][] = [
  "route.chosen",
  "route.failed",
  "handoff.sent",
  "escalation.raised",
  "effect.settled",
  "confirmation.asked",
  "turn.ended",
  "session.cancelled",
];

export function roleHandoff(
  event: EventOf<"handoff.sent">,
  { own, events, parallel, earlier }: RelatedEvents,
): RoleHandoff {
  const find = (...types: LedgerEvent["type"][]) => own.find(({ type }) => types.includes(type));
  const envelope: Envelope | undefined = event.payload?.envelope;
  const answer = find("handoff.acked", "handoff.refused");
  const verdict = find("review.passed", "review.failed");
  const end = find("review.passed", "setback.routed");
  const next = end?.type === "review.passed" ? nextStepAfter(end, events) : end;
  return {
    receiver: "role",
    id: event.handoffId ?? "",
    sequence: event.sequence,
    sentAt: event.at,
    endedAt: end?.at ?? null,
    from: envelope?.handoffFrom ?? event.actor,
    to: envelope?.handoffTo ?? answer?.actor ?? "a role",
    why: envelope?.why ?? null,
    outcome: outcomeOf(answer, end),
    parallel,
    sent: event.payload,
    raisedPrivilege: envelope ? raisedPrivilege(envelope, earlier) : null,
    acceptedAt: answer?.type === "handoff.acked" ? (answer.payload?.at ?? answer.at) : null,
    refusal: readable(own, "handoff.refused")[0]?.payload ?? null,
    returned: readable(own, "handoff.returned")[0]?.payload ?? null,
    review: verdict
      ? {
          passed: verdict.type === "review.passed",
          problems: readable(own, "review.failed")[0]?.payload.problems ?? [],
        }
      : null,
    setback: readable(own, "setback.routed")[0]?.payload ?? null,
    wentOn: next ? inShort(next) : null,
    erased: own.some(({ payload }) => payload === null),
  };
}

function outcomeOf(answer: LedgerEvent | undefined, end: LedgerEvent | undefined): RoleHandoff["outcome"] {
  if (!end) return "open";
  if (end.type === "review.passed") return "passed";
  return answer?.type === "handoff.refused" ? "refused" : "set_back";
}

function nextStepAfter({ sequence }: LedgerEvent, events: readonly LedgerEvent[]): LedgerEvent | undefined {
  return events.find((event) => event.sequence > sequence && NEXT_STEP_EVENTS.includes(event.type));
}

/** The next handoff has an account of its own, so only its reason is told here. */
function inShort(event: LedgerEvent): string {
  if (event.type !== "handoff.sent" || event.payload === null) return tell(event);
  const { handoffTo, why, continues } = event.payload.envelope;
  return `${handoffTo} ${continues ? "went on" : "was next"}. ${why}`;
}

/** A grant goes with the first handoff that its giver sends afterwards and that holds it. */
function raisedPrivilege(
  { kind, handoffFrom, authoritySnapshot }: Envelope,
  earlier: readonly HandoffAccount[],
): RaisedPrivilege | null {
  if (kind !== "human_to_agent") return null;
  const since = toRoles(earlier).findLast(({ from }) => from === handoffFrom);
  for (const { decided } of toStaff(earlier)) {
    if (decided?.by !== handoffFrom) continue;
    const { decision, by, identity, sequence } = decided;
    const grant = decision.type === "take_over" && sequence > (since?.sequence ?? 0) && decision.grant;
    if (grant && authoritySnapshot[grant.kind].includes(grant.name)) return { ...grant, by, identity };
  }
  return null;
}
