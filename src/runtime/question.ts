import { DECISIONS } from "../contracts/decision.js";
import { type Escalation, nameOf } from "../contracts/escalation.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import { closingOf, readable } from "../ledger/events.js";
import { tell } from "../ledger/replay/story.js";
import { FINISHED } from "./queries.js";
import type { StoredRequest } from "./storage/request-table.js";
import type { Storage } from "./storage/storage.js";

/** A question as its session's ledger has it, or nothing if it was erased. */
export function raisingOf(events: readonly LedgerEvent[], id: string) {
  return readable(events, "escalation.raised").find(({ payload }) => payload.escalation.id === id);
}

/** Who claimed a question last, unless they have released it. */
export function claimantOf(events: readonly LedgerEvent[], id: string): string | null {
  return events.reduce<string | null>((claimant, { type, actor, payload }) => {
    if (type === "escalation.claimed" && payload?.escalationId === id) return actor;
    return type === "escalation.released" && payload?.escalationId === id && actor === claimant
      ? null
      : claimant;
  }, null);
}

/** The question that was raised in place of one that was withdrawn, or for its second approval: the next of its kind in the run. */
export function successorOf(events: readonly LedgerEvent[], id: string): Escalation | undefined {
  const closing = closingOf(events, id);
  const raising = raisingOf(events, id);
  const isFirstOfTwo = closing?.type === "decision.made" && closing.payload.approval === "first";
  if (!raising || !(isFirstOfTwo || closing?.type === "escalation.withdrawn")) return undefined;
  const asked = raising.payload.escalation;
  // Review raises the questions of a return before it withdraws those that the role took back.
  const isItsReturn = ({ type, sequence }: LedgerEvent) =>
    type === "handoff.returned" && sequence < closing.sequence;
  const start = (closing.actor === "review" && events.findLast(isItsReturn)) || closing;
  const later = events.filter(({ sequence }) => sequence > Math.max(start.sequence, raising.sequence));
  const end = later.findIndex(({ stateAfter }) => FINISHED.includes(stateAfter));
  const alike = readable(end < 0 ? later : later.slice(0, end), "escalation.raised")
    .map(({ payload }) => payload.escalation)
    .filter((each) => nameOf(each) === nameOf(asked));
  return alike.find(({ question }) => question === asked.question) ?? alike[0];
}

/** Says why a question can no longer be decided. */
export function whySettled(events: readonly LedgerEvent[], id: string): string {
  const closing = closingOf(events, id);
  const successor = successorOf(events, id);
  const how = closing ? `, at ${closing.at}: ${tell(closing)}` : ".";
  const next = closing?.type === "decision.made" ? "The second is asked for as" : "It is asked again as";
  return `${id} is settled already${how}${successor ? ` ${next} ${successor.id}.` : ""}`;
}

/** Only one stored request can have this slot, and so only one decision can win. */
export function decisionSlot(id: string): string {
  return `decide ${id}`;
}

/** The decision that has won a question, whether or not a runner has taken it yet. */
export async function decisionOn({ requests, ledger }: Storage, sessionId: string, id: string) {
  // The requests are read first, so that one which is taken in between is found in the ledger.
  const stored = (await requests.waiting(sessionId)).find(({ slot }) => slot === decisionSlot(id))?.body;
  if (stored?.type === "vouched" && stored.resume.type !== "message") return stored.resume;
  const closing = closingOf(await ledger.read(sessionId), id);
  return closing?.type === "decision.made" ? closing.payload.decision : undefined;
}

/** Says who decided a question first, while their decision still waits for a runner. */
export function whoWasFirst(request: StoredRequest | undefined): string | undefined {
  const decision = request?.body?.type === "vouched" && request.body.resume;
  if (!decision || !("by" in decision) || decision.type === "claim") return undefined;
  return `${decision.escalationId} is settled already: ${decision.by} ${DECISIONS[decision.type].pastTense} ${decision.escalationId}, and that waits for a runner.`;
}
