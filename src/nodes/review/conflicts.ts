import { sameValue } from "../../contracts/digest.js";
import { latestEffects } from "../../contracts/effect.js";
import { messageOf } from "../../contracts/errors.js";
import { type Escalation, isRaisedIn } from "../../contracts/escalation.js";
import { textOf } from "../../contracts/json.js";
import { resultsOf } from "../../contracts/session.js";
import type { Branch, Task } from "../../contracts/task.js";
import type { Disagreement } from "../../contracts/workflow.js";
import { clip } from "../../packets/clip.js";
import { sameTopic, stillHolds } from "../../packets/facts.js";
import { interleave } from "../../packets/interleave.js";
import { reportsFor } from "../briefing.js";
import { dropReplies, escalationOn, withdraw } from "../effects.js";
import { askAgain, EVIDENCE_SHOWN, escalate, withdrawEscalation } from "../escalate.js";
import { changeTasks, factsNow, inOrder, type Step } from "../step.js";
import type { Handoff } from "./handoff.js";

/** A task of a fan-out that has passed review, now or in an earlier step. */
type Side = Branch & { role: string; handoffId: string; isNew: boolean };

type Finding = Branch["findings"][number];

interface Conflict extends Omit<Disagreement, "why"> {
  words: string;
  topic?: Finding;
}

/** The ways in which the returns that have just passed disagree with their fan-out, as risks for an approver. */
export function conflictsIn(step: Step, passed: readonly Handoff[]): string[] {
  return newConflicts(step, sidesOf(step, passed)).map(asRisk);
}

const asRisk = ({ words }: Conflict) => `The branches disagree: ${words}.`;

/** Puts any disagreement before staff, with each side's evidence. A branch that is tried again is compared later. */
export const compareBranches = (passed: readonly Handoff[]) => (step: Step) => {
  const { pending, turn, effects } = step.session;
  const sides = sidesOf(step, passed);
  const noted = sides.map(({ says, findings, facts, handoffId }) =>
    changeTasks((task) => task.handoffId === handoffId, { branch: { says, findings, facts } }),
  );
  // A conflict from before the user's latest message is over once all its sides have run again.
  const rerun = pending
    .filter(
      (each) =>
        !isRaisedIn(turn.number, each) &&
        each.sides?.every(({ role }) => sides.some((side) => side.role === role)),
    )
    .map((escalation) => withdrawEscalation(escalation, "the branches have since run again"));
  const conflicts = newConflicts(step, sides);
  if (conflicts.length === 0) return inOrder(step, ...noted, ...rerun);

  // What the earlier branches proposed was put to someone who knew of no conflict.
  const risk = conflicts.map(asRisk).join(" ");
  const reopened = latestEffects(effects)
    .filter(
      ({ status, handoffId }) => status === "pending" && sides.some((side) => side.handoffId === handoffId),
    )
    .map((effect) => {
      const escalation = escalationOn(effect, step.session);
      const why = "the branches have been found to disagree";
      return escalation ? askAgain(withoutFirstApproval(escalation), { why, risk }) : withdraw(effect, risk);
    });
  // The user must not be told both sides.
  const silenced = sides.map(({ handoffId }) => dropReplies(handoffId));
  return inOrder(step, ...noted, ...rerun, ...silenced, ...reopened, askWhichHolds(step, sides, conflicts));
};

function withoutFirstApproval(escalation: Escalation): Escalation {
  if (!escalation.effect) return escalation;
  const { firstApprover: _, ...effect } = escalation.effect;
  return { ...escalation, effect };
}

/** What it means to rule for a side. Where the workflow does not say, it is to take that side's word. */
function stakeOf({ role, findings }: Side, conflicts: readonly Conflict[]) {
  const disputed = findings.filter((each) => conflicts.some(({ topic }) => topic && sameTopic(each, topic)));
  const isParty = disputed.length > 0 || conflicts.some(({ topic, rulings }) => !topic && !rulings);
  const worded = conflicts.find(({ rulings }) => rulings)?.rulings?.[role];
  const ruling = worded ?? (isParty && `Go with ${role}`);
  return { ...(ruling && { ruling }), ...(disputed.length > 0 && { disputed }) };
}

function askWhichHolds(step: Step, sides: readonly Side[], conflicts: readonly Conflict[]) {
  const { facts } = step.session;
  const disputed = facts.filter((fact) => conflicts.some(({ topic }) => topic && sameTopic(fact, topic)));
  const shown = sides.map((side) => ({
    role: side.role,
    says: side.says,
    facts: facts.filter(({ id }) => side.facts.includes(id)).slice(0, EVIDENCE_SHOWN),
    ...stakeOf(side, conflicts),
  }));
  // Sides take turns, so that a cut to the evidence cannot fall on one of them alone.
  const byTurns = interleave(
    shown.map((side) => side.facts),
    EVIDENCE_SHOWN,
  );
  return escalate({
    reason: "conflict",
    question: `The branches disagree: ${conflicts.map(({ words }) => words).join("; ")}. Which holds?`,
    recommendation: "Rule for one side, or take over.",
    from: "review",
    why: sides.map(({ role, says }) => `${role}: ${says}`).join(" | "),
    evidence: [...new Set([...disputed.slice(-6), ...byTurns])],
    sides: shown,
    about: conflicts.find(({ about }) => about)?.about,
    results: resultsOfSides(step, sides),
  });
}

function sidesOf(step: Step, passed: readonly Handoff[]): Side[] {
  const parallel = passed.filter(({ task }) => task.fanOut);
  const isEarlier = ({ fanOut, role }: Task) =>
    parallel.some(({ task }) => task.fanOut === fanOut) && !parallel.some(({ task }) => task.role === role);
  const earlier = step.session.tasks
    .filter(isEarlier)
    .flatMap(({ branch, role, handoffId }) =>
      branch && handoffId ? { ...branch, role, handoffId, isNew: false } : [],
    );
  const fresh = parallel.map(({ envelope, role, packet, findings, found }) => ({
    role: role.name,
    handoffId: envelope.handoffId,
    isNew: true,
    says: clip(packet.summary || textOf(packet.result), 80),
    findings: findings.map(({ key, subject, value }) => ({ key, subject, value })),
    // Its evidence is all that it found, whether or not that was news to the session.
    facts: factsNow(step)
      .filter((fact) => stillHolds(fact, found))
      .map(({ id }) => id),
  }));
  return [...earlier, ...fresh];
}

/** The conflicts among the sides, but for those that the earlier ones have raised already. */
function newConflicts(step: Step, sides: readonly Side[]): Conflict[] {
  const raised = conflictsAmong(
    step,
    sides.filter(({ isNew }) => !isNew),
  ).map(({ words }) => words);
  return conflictsAmong(step, sides).filter(({ words }) => !raised.includes(words));
}

function conflictsAmong(step: Step, sides: readonly Side[]): Conflict[] {
  if (sides.length < 2) return [];
  const pairs = sides.flatMap((one, index) => sides.slice(index + 1).map((other) => [one, other] as const));
  return [...pairs.flatMap((pair) => conflictingFindings(...pair)), ...conflictingResults(step, sides)];
}

function conflictingFindings(one: Side, other: Side): Conflict[] {
  return one.findings.flatMap((mine) => {
    const theirs = other.findings.filter((finding) => sameTopic(mine, finding));
    if (!theirs[0] || theirs.some(({ value }) => sameValue(value, mine.value))) return [];
    const topic = mine.subject ? `${mine.key} of ${mine.subject}` : mine.key;
    const [a, b] = [mine, theirs[0]].map(({ value }) => clip(textOf(value), 30));
    return { words: `${topic} is ${a} for ${one.role} and ${b} for ${other.role}`, topic: mine };
  });
}

function conflictingResults(step: Step, sides: readonly Side[]): Conflict[] {
  const { workflow, session } = step;
  const roles = sides.flatMap(({ role }) => workflow.roles.get(role) ?? []);
  const given = resultsOf(roles.flatMap((role) => reportsFor(role, session)));
  try {
    const conflict = workflow.conflict?.(resultsOfSides(step, sides), given);
    if (!conflict) return [];
    const { why, ...rest } = typeof conflict === "string" ? { why: conflict } : conflict;
    return [{ words: why.replace(/\.$/, ""), ...rest }];
  } catch (error) {
    return [{ words: `they could not be compared (${messageOf(error)})` }];
  }
}

function resultsOfSides({ session }: Step, sides: readonly Side[]) {
  return resultsOf(
    session.reports.filter((report) => sides.some((side) => side.handoffId === report.handoffId)),
  );
}
