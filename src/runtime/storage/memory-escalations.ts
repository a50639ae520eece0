import { Risk } from "../../contracts/effect.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { closingOf } from "../../ledger/events.js";
import { claimantOf } from "../question.js";
import type { Escalations, OpenEscalation } from "./escalation-table.js";
import type { Sessions } from "./session-table.js";

/** Sorts after every time. */
const NO_DEADLINE = "never";

export function memoryEscalations(ledgers: Map<string, LedgerEvent[]>, sessions: Sessions): Escalations {
  const eventsOf = (sessionId: string) => (ledgers.get(sessionId) ?? []).filter(({ payload }) => payload);
  const raised = (): OpenEscalation[] =>
    [...ledgers.keys()]
      .flatMap(eventsOf)
      .flatMap(({ type, sessionId, payload, at }) =>
        type === "escalation.raised" ? { sessionId, escalation: payload.escalation, raisedAt: at } : [],
      );
  const open = () =>
    raised().filter(({ sessionId, escalation }) => !closingOf(eventsOf(sessionId), escalation.id));

  return {
    open: async () => open(),
    async urgent({ workflows, reason, risk, claimedBy, limit, offset }) {
      const items = await Promise.all(
        open().map(async (item) => ({
          ...item,
          workflow: (await sessions.find(item.sessionId))?.workflow ?? "",
          claimedBy: claimantOf(eventsOf(item.sessionId), item.escalation.id),
        })),
      );
      const all = items
        .filter((item) => workflows?.includes(item.workflow) ?? true)
        .filter((item) => claimedBy === undefined || item.claimedBy === claimedBy)
        .filter(({ escalation }) => !reason || escalation.reason === reason)
        .filter(({ escalation }) => !risk || escalation.effect?.risk === risk)
        .sort((a, b) => urgency(a).localeCompare(urgency(b)));
      return { items: all.slice(offset, offset + limit), total: all.length };
    },
    sessionOf: async (id) => raised().find(({ escalation }) => escalation.id === id)?.sessionId,
  };
}

function urgency({ escalation: { overdueSince, envelope, effect }, raisedAt }: OpenEscalation): string {
  const risk = effect ? Risk.options.indexOf(effect.risk) : Risk.options.length;
  return `${overdueSince ?? envelope.ackRequiredBefore ?? NO_DEADLINE} ${risk} ${raisedAt}`;
}
