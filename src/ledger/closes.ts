import type { Escalation } from "../contracts/escalation.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";

/** Whether `event` ends the wait for an escalation of its session. */
export function closes(event: LedgerEvent, escalationId: string): boolean {
  if (event.type === "decision.made") return event.payload.decision.escalationId === escalationId;
  if (event.type === "escalation.withdrawn") return event.payload.escalationId === escalationId;
  return event.type === "session.cancelled";
}

/** The escalations that these events of one session raise and leave open. */
export function raisedIn(events: readonly LedgerEvent[]): Escalation[] {
  return events
    .flatMap((event) => (event.type === "escalation.raised" ? event.payload.escalation : []))
    .filter(({ id }) => !events.some((event) => closes(event, id)));
}
