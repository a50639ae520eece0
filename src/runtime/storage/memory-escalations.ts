import { Risk } from "../../contracts/effect.js";
import type { Escalation } from "../../contracts/escalation.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { Time } from "../../contracts/time.js";
import { closingOf } from "../../ledger/events.js";
import { claimantOf } from "../question.js";
import type { Escalations, OpenQuestion } from "./escalation-table.js";
import type { MemoryListings } from "./memory-listings.js";

interface Raised {
  sessionId: string;
  escalation: Escalation;
  raisedAt: Time;
}

/** Sorts after every time. */
const NO_DEADLINE = "never";

export function memoryEscalations(
  ledgers: Map<string, LedgerEvent[]>,
  sessions: ReadonlyMap<string, { workflow: string }>,
  listings: MemoryListings,
): Escalations {
  const eventsOf = (sessionId: string) => (ledgers.get(sessionId) ?? []).filter(({ payload }) => payload);
  const raised = (): Raised[] =>
    [...ledgers.keys()]
      .flatMap(eventsOf)
      .flatMap(({ type, sessionId, payload, at }) =>
        type === "escalation.raised" ? { sessionId, escalation: payload.escalation, raisedAt: at } : [],
      );
  const open = () =>
    raised().filter(({ sessionId, escalation }) => !closingOf(eventsOf(sessionId), escalation.id));

  const locate = ({ sessionId, escalation: { id } }: Raised): OpenQuestion => ({
    id,
    sessionId,
    workflow: sessions.get(sessionId)?.workflow ?? "",
    claimedBy: claimantOf(eventsOf(sessionId), id),
  });

  return {
    open: async () => open().map(locate),
    async urgent({ workflows, reason, risk, claimedBy, q, limit, offset }) {
      const all = open()
        .filter(({ escalation }) => !reason || escalation.reason === reason)
        .filter(({ escalation }) => !risk || escalation.effect?.risk === risk)
        .sort((a, b) => urgency(a).localeCompare(urgency(b)))
        .map(locate)
        .filter((item) => workflows?.includes(item.workflow) ?? true)
        .filter((item) => claimedBy === undefined || item.claimedBy === claimedBy)
        .filter((item) => listings.finds(q, item.sessionId));
      return { items: all.slice(offset, offset + limit), total: all.length };
    },
    sessionOf: async (id) => raised().find(({ escalation }) => escalation.id === id)?.sessionId,
  };
}

function urgency({ escalation: { overdueSince, envelope, effect }, raisedAt }: Raised): string {
  const risk = effect ? Risk.options.indexOf(effect.risk) : Risk.options.length;
  return `${overdueSince ?? envelope.ackRequiredBefore ?? NO_DEADLINE} ${risk} ${raisedAt}`;
}
