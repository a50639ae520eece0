import type { Effect } from "../../contracts/effect.js";
import type { Escalation } from "../../contracts/escalation.js";
import { effectById, type Session } from "../../contracts/session.js";
import { later, type Time } from "../../contracts/time.js";
import { REOPENED } from "../../contracts/turn.js";
import { settle, withdrawVoid } from "../effects.js";
import { askAgain, withdrawEscalation } from "../escalate.js";
import { evidenceExpiry, outdatedVersions, whyVoid } from "../gate.js";
import { inOrder, type NodeResult, type Parts, type Step } from "../step.js";

const MINUTES_IN_A_DAY = 24 * 60;

/** Why a question can no longer be decided as it was asked. */
export type Lapse = { escalation: Escalation; why: string } & (
  | { kind: "overdue" | "outdated" }
  | { kind: "void"; effect: Effect }
  | { kind: "reported"; effect: Effect; outcome: string }
);

export async function lapsesIn(session: Session, parts: Parts, at: Time): Promise<Lapse[]> {
  const lapses = await Promise.all(session.pending.map((each) => lapseOf(each, session, parts, at)));
  return lapses.filter((lapse) => lapse !== undefined);
}

/** The lapse that keeps a question from being answered. A void approval is none: `execute` withdraws its effect. */
export function lapseThatVoids(escalation: Escalation, lapses: readonly Lapse[]): Lapse | undefined {
  return lapses.find((lapse) => lapse.escalation === escalation && lapse.kind !== "void");
}

async function lapseOf(
  escalation: Escalation,
  session: Session,
  { workflow, claims }: Parts,
  at: Time,
): Promise<Lapse | undefined> {
  const { reason, envelope } = escalation;
  const effect = effectById(session, escalation.effect?.id);
  if (effect && reason === "approval") {
    const why = whyVoid(effect, session, workflow, at);
    if (why) return { kind: "void", escalation, effect, why };
  } else if (effect) {
    // A runner that lost its lock may have been only slow.
    const outcome = (await claims.find(effect.id))?.outcome ?? null;
    const why = `${effect.name} has since reported that it took hold`;
    if (outcome !== null) return { kind: "reported", escalation, effect, outcome, why };
  } else {
    const why = outdatedVersions(envelope.authoritySnapshot, workflow).join("; ");
    if (why) return { kind: "outdated", escalation, why };
  }
  const due = envelope.ackRequiredBefore;
  return due && due <= at ? { kind: "overdue", escalation, why: `nobody decided by ${due}` } : undefined;
}

/** When a session that paused at `since` should next be looked at for lapses, if nobody touches it. */
export function nextLook(session: Session, since: Time): Time | null {
  const deadlines = session.pending.flatMap(({ envelope }) => envelope.ackRequiredBefore ?? []);
  const expiries = session.pending.flatMap((escalation) => {
    const effect = escalation.reason === "approval" && effectById(session, escalation.effect?.id);
    return (effect && evidenceExpiry(effect, session, since)) || [];
  });
  const backoffEnds = later(since, `${backoffInMinutes(session)}m`);
  const afterBackoff = expiries.map((expiry) =>
    expiry.localeCompare(backoffEnds) > 0 ? expiry : backoffEnds,
  );
  return [...deadlines, ...afterBackoff].sort().at(0) ?? null;
}

/** It doubles with each withdrawal of the turn, or a short `ttl` would keep a role running all weekend. */
function backoffInMinutes({ effects, turn }: Session): number {
  const withdrawn = effects.filter((each) => each.status === "withdrawn" && each.turn === turn.number);
  return Math.min(2 ** withdrawn.length - 1, MINUTES_IN_A_DAY);
}

/** No lapse decides anything: staff are asked again, or are no longer needed. */
export function followUp(step: Step, lapses: readonly Lapse[]): NodeResult {
  const changes = lapses.flatMap((lapse) => {
    const { escalation, why } = lapse;
    if (lapse.kind === "void") return withdrawVoid(lapse.effect);
    if (lapse.kind === "reported")
      return [withdrawEscalation(escalation, why), settle(lapse.effect, "done", lapse.outcome)];
    if (lapse.kind === "overdue") return askAgain(escalation, { why, expired: true });
    return askAgain(escalation, { why, risk: `Since this was first asked, ${why}.` });
  });
  const hasWork = lapses.some(({ kind }) => kind === "void" || kind === "reported");
  // Time has passed, so a second look is no sign that the roles are going round in circles.
  return {
    update: inOrder(step, ...changes, hasWork && { turn: REOPENED }),
    goto: hasWork ? "controller" : "human",
  };
}
