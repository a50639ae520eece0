import { DECISIONS } from "../contracts/decision.js";
import type { Escalation } from "../contracts/escalation.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import { closingOf, readable } from "../ledger/events.js";
import { tell } from "../ledger/replay/story.js";
import type { StoredRequest } from "./storage/request-table.js";

/** A question as its session's ledger has it, or nothing if it was erased. */
export function raisingOf(events: readonly LedgerEvent[], id: string) {
  return readable(events, "escalation.raised").find(({ payload }) => payload.escalation.id === id);
}

/** Who claimed a question last. */
export function claimantOf(events: readonly LedgerEvent[], id: string): string | null {
  const claim = readable(events, "escalation.claimed").findLast(({ payload }) => payload.escalationId === id);
  return claim?.actor ?? null;
}

/** The question that was raised in place of one that expired or was outdated. */
export function successorOf(events: readonly LedgerEvent[], id: string): Escalation | undefined {
  const closing = closingOf(events, id);
  const next = closing?.type === "escalation.withdrawn" ? events[closing.sequence] : undefined;
  const escalation = next?.type === "escalation.raised" ? next.payload.escalation : undefined;
  return escalation?.envelope.trigger === "retry" ? escalation : undefined;
}

/** Says why a question can no longer be decided. */
export function whySettled(events: readonly LedgerEvent[], id: string): string {
  const closing = closingOf(events, id);
  const successor = successorOf(events, id);
  const how = closing ? `, at ${closing.at}: ${tell(closing)}` : ".";
  return `${id} is settled already${how}${successor ? ` It is asked again as ${successor.id}.` : ""}`;
}

/** Only one stored request can have this slot, and so only one decision can win. */
export function decisionSlot(id: string): string {
  return `decide ${id}`;
}

/** Says who decided a question first, while their decision still waits for a runner. */
export function whoWasFirst(request: StoredRequest | undefined): string | undefined {
  const decision = request?.body?.type === "vouched" && request.body.resume;
  if (!decision || !("by" in decision) || decision.type === "claim") return undefined;
  return `${decision.escalationId} is settled already: ${decision.by} ${DECISIONS[decision.type].pastTense} ${decision.escalationId}, and that waits for a runner.`;
}
