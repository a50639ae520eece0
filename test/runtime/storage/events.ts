import type { Entry } from "../../../src/contracts/ledger-event.js";
import { emptyLedger } from "../../../src/contracts/ledger-event.js";
import { chain } from "../../../src/ledger/chain.js";

/** NUL, both kinds of lone surrogate, Chinese, an emoji, and what SQL and JSON escape. */
export const AWKWARD = "a\0b \ud800 \udc00 退款 🧾 \\u0000 '\"\\ {NULL}\r\n";

/** The salt is fixed, so that the same entries give the same chain. */
export function chained(sessionId: string, entries: Entry[], at = "2026-03-01T10:00:00.000Z") {
  return entries.reduce((head, entry) => chain(head, entry, sessionId, at, "salt"), emptyLedger()).tail;
}

/** Storage reads only a few fields of a payload, so these entries carry little more. */
function entry(type: Entry["type"], payload: object, actor = "controller") {
  return { type, actor, handoffId: null, payload } as Entry;
}

export const note = (why: string, actor?: string) => entry("route.failed", { why, usage: [] }, actor);

export const raised = (id: string, question = "Refund 20 EUR?") =>
  entry("escalation.raised", {
    escalation: {
      id,
      question,
      reason: "approval",
      effect: { risk: "money" },
      envelope: { ackRequiredBefore: "2026-03-02T10:00:00.000Z" },
    },
  });

export const decided = (escalationId: string) =>
  entry("decision.made", { decision: { type: "approve", escalationId, by: "Ada" } });

export const withdrawn = (escalationId: string) => entry("escalation.withdrawn", { escalationId });

export const cancelled = () => entry("session.cancelled", {});
