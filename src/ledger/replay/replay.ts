import type { LedgerEvent, Phase } from "../../contracts/ledger-event.js";
import type { Time } from "../../contracts/time.js";
import { parallelGroupsIn } from "./handoffs.js";

export interface Replay {
  /** The graph's nodes in the order that they ran, with parallel ones together. One that did nothing is not in it. */
  path: string[][];
  transitions: { sequence: number; at: Time; from: Phase; to: Phase; on: LedgerEvent["type"] }[];
  /** Where the session stands after its last event. */
  phase: Phase;
}

/** These nodes record the events whose actor is a role or a person. Any other event's actor is its node. */
const RECORDED_BY: Partial<Record<LedgerEvent["type"], string>> = {
  "handoff.acked": "review",
  "handoff.refused": "review",
  "handoff.returned": "review",
  "effect.proposed": "review",
  "confirmation.answered": "intake",
  "escalation.claimed": "human",
  "escalation.released": "human",
  "decision.refused": "human",
  "decision.made": "human",
};

/** Rebuilds a session's course. It reads no payload, so it works as well on a session that was forgotten. */
export function replay(events: readonly LedgerEvent[]): Replay {
  const transitions = events
    .filter(({ stateBefore, stateAfter }) => stateBefore !== stateAfter)
    .map(({ sequence, at, stateBefore, stateAfter, type }) => ({
      sequence,
      at,
      from: stateBefore,
      to: stateAfter,
      on: type,
    }));
  return { path: pathOf(events), transitions, phase: events.at(-1)?.stateAfter ?? "new" };
}

function pathOf(events: readonly LedgerEvent[]): string[][] {
  const groups = parallelGroupsIn(events);
  const answers = events.filter(({ type }) => type === "handoff.acked" || type === "handoff.refused");
  const roles = new Map(answers.map(({ handoffId, actor }) => [handoffId, actor]));
  const path: string[][] = [];
  let lastNode: string | undefined;
  for (const { type, actor, handoffId } of events) {
    if (type === "session.cancelled" || type === "session.forgotten") continue;
    const node = RECORDED_BY[type] ?? actor;
    if (node === lastNode) continue;
    // Review records the roles' events for them, so the roles ran just before it.
    if (node === "review") path.push(groups.get(handoffId)?.flatMap((id) => roles.get(id) ?? []) ?? []);
    path.push([node]);
    lastNode = node;
  }
  return path;
}
