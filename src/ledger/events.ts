import type { Escalation } from "../contracts/escalation.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import type { Time } from "../contracts/time.js";

export type EventOf<Type extends LedgerEvent["type"]> = Extract<LedgerEvent, { type: Type }>;
export type PayloadOf<Type extends LedgerEvent["type"]> = EventOf<Type>["payload"];

/** The events of one type whose payloads have not been erased. */
export function readable<Type extends LedgerEvent["type"]>(
  events: readonly LedgerEvent[],
  type: Type,
): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type && event.payload !== null);
}

/** The result is never below zero, since two machines' clocks may differ. */
export function msBetween(from: Time, to: Time): number {
  return Math.max(0, Date.parse(to) - Date.parse(from));
}

/** Whether `event` ends the wait for an escalation of its session. */
export function closes(event: LedgerEvent, escalationId: string): boolean {
  if (event.type === "decision.made") return event.payload.decision.escalationId === escalationId;
  if (event.type === "escalation.withdrawn") return event.payload.escalationId === escalationId;
  return event.type === "session.cancelled";
}

/** The event that ended the wait for an escalation. One that was raised after a cancellation outlasts that. */
export function closingOf(events: readonly LedgerEvent[], id: string): LedgerEvent | undefined {
  const raised = events.findIndex(
    (event) => event.type === "escalation.raised" && event.payload?.escalation.id === id,
  );
  return events.find((event, index) => index > raised && event.payload && closes(event, id));
}

/** The escalations that these events of one session raise and leave open. */
export function raisedIn(events: readonly LedgerEvent[]): Escalation[] {
  return events
    .flatMap((event) => (event.type === "escalation.raised" ? event.payload.escalation : []))
    .filter(({ id }) => !closingOf(events, id));
}

export interface Erasure {
  /** How many payloads are erased. */
  count: number;
  /** The sequence numbers of the erased events that no later `session.forgotten` event accounts for. */
  unaccounted: number[];
}

/** An account says this of what was erased, since "none" would mislead. */
export const UNKNOWN = "unknown: erased";

/** The chain verifies without payloads, so erasing one is the one change that does not break it. */
export function erasureIn(events: readonly LedgerEvent[]): Erasure {
  const forgottenAt = events.findLast(({ type }) => type === "session.forgotten")?.sequence ?? 0;
  const places = events.filter(({ payload }) => payload === null).map(({ sequence }) => sequence);
  return { count: places.length, unaccounted: places.filter((place) => place >= forgottenAt) };
}
