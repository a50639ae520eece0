import type { LedgerEvent } from "../contracts/ledger-event.js";

/** Whether `event` ends the wait for an escalation of its session. */
export function closes(event: LedgerEvent, escalationId: string): boolean {
  if (event.type === "decision.made") return event.payload.decision.escalationId === escalationId;
  if (event.type === "escalation.withdrawn") return event.payload.escalationId === escalationId;
  return event.type === "session.cancelled";
}
