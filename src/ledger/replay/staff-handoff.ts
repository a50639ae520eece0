import type { Escalation } from "../../contracts/escalation.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { type EventOf, readable } from "../events.js";
import type { StaffAction, StaffHandoff } from "./handoff-account.js";
import { tell } from "./story.js";

/** `own` holds the events that bear the handoff's id, and `before` is the same question as it was last asked. */
export function staffHandoff(
  event: EventOf<"escalation.raised">,
  own: readonly LedgerEvent[],
  before: StaffHandoff | undefined,
): StaffHandoff {
  const escalation: Escalation | undefined = event.payload?.escalation;
  const end = own.find(({ type }) => type === "decision.made" || type === "escalation.withdrawn");
  const claims = readable(own, "escalation.claimed").map(actionOf);
  const refusals = readable(own, "decision.refused").map((refused) => {
    const { decision, approver, why } = refused.payload;
    return { ...actionOf(refused), decision, approver, why };
  });
  const [decided = null] = readable(own, "decision.made").map((made) => {
    const { decision, approver, changes, approval, voids } = made.payload;
    const place = { ...(approval && { approval }), ...(voids && { voids }) };
    return { ...actionOf(made), decision, approver, changes, ...place };
  });
  return {
    receiver: "staff",
    id: event.handoffId ?? "",
    sequence: event.sequence,
    sentAt: event.at,
    endedAt: end?.at ?? null,
    from: escalation?.envelope.handoffFrom ?? event.actor,
    to: "staff",
    why: escalation?.envelope.why ?? null,
    outcome: outcomeOf(end),
    escalation: escalation ?? null,
    repeats: before?.id ?? null,
    askedAt: before?.askedAt ?? event.at,
    acceptedAt: before?.acceptedAt ?? (claims[0] ?? decided)?.at ?? null,
    claims,
    refusals,
    decided,
    wentOn: end ? tell(end) : null,
    erased: own.some(({ payload }) => payload === null),
  };
}

function actionOf(event: EventOf<"escalation.claimed" | "decision.refused" | "decision.made">): StaffAction {
  const { sequence, actor, at, payload } = event;
  return { sequence, by: actor, at: payload.request?.receivedAt ?? at, identity: payload.identity };
}

function outcomeOf(end: LedgerEvent | undefined): StaffHandoff["outcome"] {
  if (!end) return "open";
  if (end.type !== "escalation.withdrawn") return "decided";
  return end.payload?.expired ? "expired" : "withdrawn";
}
