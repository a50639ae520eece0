import { randomBytes } from "node:crypto";
import { digest } from "../contracts/digest.js";
import type { Entry, LedgerEvent, LedgerHead, Phase } from "../contracts/ledger-event.js";
import type { Time } from "../contracts/time.js";

const PHASE_AFTER: Record<Exclude<Entry["type"], "turn.ended" | "session.forgotten">, Phase> = {
  "turn.started": "reading",
  "intake.read": "routing",
  "route.chosen": "routing",
  "route.failed": "routing",
  "handoff.sent": "working",
  "handoff.acked": "working",
  "handoff.refused": "routing",
  "handoff.returned": "reviewing",
  "review.passed": "routing",
  "review.failed": "routing",
  "setback.routed": "routing",
  "effect.proposed": "reviewing",
  "effect.settled": "routing",
  "confirmation.asked": "routing",
  "confirmation.answered": "routing",
  "escalation.raised": "waiting",
  "escalation.claimed": "waiting",
  "escalation.released": "waiting",
  "escalation.withdrawn": "routing",
  "decision.refused": "waiting",
  "decision.made": "routing",
  "session.cancelled": "cancelled",
};

function phaseAfter(entry: Entry, before: Phase): Phase {
  if (entry.type === "session.forgotten" || before === "cancelled") return before;
  if (entry.type === "turn.ended") return entry.payload.status;
  if (entry.type === "decision.made" && entry.payload.resumesAt === "execute") return "executing";
  return PHASE_AFTER[entry.type];
}

/** The fields go in as a JSON array, not as joined text, so that no value can pose as its neighbour. */
function hashOf(event: Omit<LedgerEvent, "hash">): string {
  const { sessionId, sequence, at, actor, handoffId, type, stateBefore, stateAfter } = event;
  const links = [event.payloadDigest, event.previousHash];
  return digest([sessionId, sequence, at, actor, handoffId, type, stateBefore, stateAfter, ...links]);
}

const newSalt = () => randomBytes(16).toString("base64url");

/** The ledger with one more event at its end. */
export function chain(
  head: LedgerHead,
  entry: Entry,
  sessionId: string,
  at: Time,
  salt = newSalt(),
): LedgerHead {
  // The salt is erased with its payload, so that no guess can then be checked against the digest that remains.
  const payload = { ...entry.payload, salt };
  const unsigned = {
    sessionId,
    sequence: head.length + 1,
    at,
    // A copy through JSON is what will be stored, and no later change to the state can reach it.
    ...(JSON.parse(JSON.stringify({ ...entry, payload })) as Entry),
    stateBefore: head.phase,
    stateAfter: phaseAfter(entry, head.phase),
    payloadDigest: digest(payload),
    previousHash: head.hash,
  };
  const event = { ...unsigned, hash: hashOf(unsigned) };
  return { length: event.sequence, hash: event.hash, phase: event.stateAfter, tail: [...head.tail, event] };
}

/** The first thing wrong with `events` as the chain that ends in `head`, or nothing if they verify. */
export function findBreak(
  events: readonly LedgerEvent[],
  head: Pick<LedgerHead, "length" | "hash">,
): string | undefined {
  for (const [index, event] of events.entries()) {
    const place = `event ${index + 1}`;
    if (event.hash !== hashOf(event)) return `${place} was altered`;
    if (event.sequence !== index + 1) {
      const isElsewhere = events.some(({ sequence }) => sequence === index + 1);
      return `${place} is ${isElsewhere ? "out of order" : "missing"}: event ${event.sequence} stands in its place`;
    }
    if (event.previousHash !== (events[index - 1]?.hash ?? null))
      return `${place} does not follow the one before`;
    const erased = event.payload === null;
    if (!erased && event.payloadDigest !== digest(event.payload))
      return `the payload of ${place} was altered`;
  }
  if (events.length !== head.length) {
    const first = Math.min(events.length, head.length) + 1;
    const fault = events.length < head.length ? "is missing from the end" : "lies beyond the end";
    return `event ${first} ${fault}: the ledger holds ${events.length} events, and the session recorded ${head.length}`;
  }
  return (events.at(-1)?.hash ?? null) === head.hash ? undefined : "the last event is not the session's";
}
