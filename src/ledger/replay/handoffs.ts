import { sameValue } from "../../contracts/digest.js";
import type { Escalation } from "../../contracts/escalation.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { groupBy } from "../../packets/group-by.js";
import { type HandoffAccount, type StaffHandoff, toStaff } from "./handoff-account.js";
import { roleHandoff } from "./role-handoff.js";
import { staffHandoff } from "./staff-handoff.js";

/** One account for each handoff in a session's ledger, to a role or to staff, in the order of sending. */
export function handoffsIn(events: readonly LedgerEvent[]): HandoffAccount[] {
  const byHandoff = groupBy(events, (event) => event.handoffId);
  const groups = parallelGroupsIn(events);
  const cancelledAt = events.find(({ type }) => type === "session.cancelled")?.sequence ?? 0;
  const accounts: HandoffAccount[] = [];
  // The questions of this run that were withdrawn, and have not been asked again.
  let withdrawn: StaffHandoff[] = [];
  for (const event of events) {
    const own = byHandoff.get(event.handoffId) ?? [];
    if (event.type === "handoff.sent") {
      const parallel = groups.get(event.handoffId)?.filter((id) => id !== event.handoffId) ?? [];
      accounts.push(roleHandoff(event, { own, events, parallel, earlier: accounts }));
    }
    if (event.type === "escalation.raised") {
      const before = withdrawn.findLast(({ escalation }) => isSame(escalation, event.payload?.escalation));
      withdrawn = withdrawn.filter((each) => each !== before);
      accounts.push(staffHandoff(event, own, before));
    }
    if (event.type === "escalation.withdrawn")
      withdrawn.push(...toStaff(accounts).filter(({ id }) => id === event.handoffId));
    if (event.stateAfter === "done" || event.stateAfter === "failed") withdrawn = [];
  }
  return accounts.map((account) =>
    account.sequence < cancelledAt && account.outcome === "open"
      ? { ...account, outcome: "cancelled" }
      : account,
  );
}

/** Two questions are not compared by their effects' ids, since a role that tries again proposes the effect anew. */
function isSame(one: Escalation | null, other: Escalation | undefined): boolean {
  const identityOf = ({ question, effect, envelope }: Escalation) => [
    question,
    effect?.name,
    envelope.handoffFrom,
  ];
  return !!one && !!other && sameValue(identityOf(one), identityOf(other));
}

/** Maps each handoff to a role to all the handoffs that were sent in parallel with it, itself included. */
export function parallelGroupsIn(events: readonly LedgerEvent[]): Map<string | null, string[]> {
  const groups = new Map<string | null, string[]>();
  let group: string[] = [];
  for (const { type, handoffId } of events) {
    if (handoffId === null) continue;
    if (type === "handoff.sent") {
      group.push(handoffId);
      groups.set(handoffId, group);
    } else if (group.includes(handoffId)) group = [];
  }
  return groups;
}
