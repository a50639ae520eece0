import type { ArtifactRef } from "../contracts/artifact.js";
import { type Attachment, attaching, attachmentsOf } from "../contracts/attachment.js";
import { optionsFor } from "../contracts/decision.js";
import type { Escalation } from "../contracts/escalation.js";
import type { Fact } from "../contracts/fact.js";
import type { JsonObject } from "../contracts/json.js";
import type { FailureType } from "../contracts/return-packet.js";
import { latestUserText } from "../contracts/session.js";
import { Assignment, blockedOn, type Task } from "../contracts/task.js";
import { later, type Time } from "../contracts/time.js";
import { clip } from "../packets/clip.js";
import { STRENGTH } from "../packets/facts.js";
import { renderFact } from "../packets/render-facts.js";
import { envelopeHeader } from "./briefing.js";
import { versionsOf } from "./gate.js";
import { changeTasks, dropTasks, factsNow, inOrder, record, type Step, uniqueId } from "./step.js";

export const EVIDENCE_SHOWN = 12;

interface Question extends Pick<Escalation, "reason" | "question" | "recommendation"> {
  from: string;
  why: string;
  /** The most telling fact comes first. */
  evidence: readonly Fact[];
  task?: Task;
  risks?: readonly string[];
  sides?: Escalation["sides"];
  about?: string;
  results?: JsonObject;
  effect?: Escalation["effect"];
  failure?: FailureType;
  draft?: ArtifactRef | null;
  /** What the role had before it. The latest of the session are shown in any case. */
  attachments?: Attachment[];
}

/** Hands a question to staff, in an envelope like any other. */
export const escalate = (asked: Question) => (step: Step) => {
  const {
    reason,
    question,
    recommendation,
    task,
    effect = null,
    failure = null,
    draft,
    sides,
    about,
  } = asked;
  const id = nextEscalationId(step);
  const header = envelopeHeader(step);
  const facts = asked.evidence
    .slice(0, EVIDENCE_SHOWN)
    .sort((a, b) => STRENGTH[b.standing] - STRENGTH[a.standing]);
  const options = optionsFor(reason).filter((type) => type !== "edit" || effect?.editable?.length !== 0);
  const toApprove = reason === "approval" && effect ? [effect.id] : [];
  const drafts = draft ? [draft.id] : [];
  const latest = [step.session.artifacts, step.session.messages].map((all) => ({
    attachments: attachmentsOf(all).slice(-EVIDENCE_SHOWN),
  }));
  const attachments = attachmentsOf([asked, ...latest]);
  const { due, overdueSince } = deadlineOf(step, task?.firstDeadline);

  const envelope: Escalation["envelope"] = {
    ...header,
    handoffFrom: asked.from,
    handoffTo: "staff",
    kind: "agent_to_human",
    why: asked.why,
    trigger: "first_try",
    goal: task?.goal ?? `Answer the user: ${clip(latestUserText(step.session), 60)}`,
    context: facts.map((fact) => `${fact.standing}: ${renderFact(fact)}`).join("\n"),
    facts,
    results: asked.results ?? {},
    artifactRefs: draft ? [draft] : [],
    ...attaching(attachments),
    openRisks: [...new Set([...(asked.risks ?? []), ...header.openRisks])],
    allowedActions: options,
    forbiddenActions: [],
    doneWhen: [],
    authoritySnapshot: {
      ...versionsOf(step.workflow),
      read: [...drafts, ...attachments.map((each) => each.id)],
      decide: [id],
      execute: toApprove,
      edit: options.includes("edit") ? [...toApprove, ...drafts] : [],
    },
    resumePolicy: "continue",
    ackRequiredBefore: due,
    returnContract: "decision",
  };
  const assignment = task ? Assignment.omit({ firstDeadline: true }).parse(task) : null;
  const optional = {
    ...(sides && { sides }),
    ...(about && { about }),
    ...(overdueSince && { overdueSince }),
  };
  const fields = { reason, failure, question, options, recommendation, effect, assignment, envelope };
  return raise({ id, ...fields, ...optional })(step);
};

/** The same question in a new handoff, under a new id, so that a late answer to the old one settles nothing. */
export const askAgain =
  (before: Escalation, { why, risk, expired }: { why: string; risk?: string; expired?: boolean }) =>
  (step: Step) => {
    const id = nextEscalationId(step);
    const { ackRequiredBefore, openRisks } = before.envelope;
    const envelope: Escalation["envelope"] = {
      ...before.envelope,
      trigger: "retry",
      openRisks: risk ? [risk, ...openRisks] : openRisks,
    };
    const overdueSince = before.overdueSince ?? (expired ? ackRequiredBefore : null);
    return inOrder(
      step,
      changeTasks(isStuckOn(before), { status: { is: "blocked", on: "escalation", escalationId: id } }),
      withdrawEscalation(before, why, expired),
      raiseAnew({ ...before, envelope, ...(overdueSince && { overdueSince }) }),
    );
  };

/** Raises a copy of a question, with ids and a deadline of its own. */
export const raiseAnew = (copy: Escalation) => (step: Step) => {
  const id = nextEscalationId(step);
  const envelope = {
    ...copy.envelope,
    handoffId: envelopeHeader(step).handoffId,
    authoritySnapshot: { ...copy.envelope.authoritySnapshot, ...versionsOf(step.workflow), decide: [id] },
    ackRequiredBefore: deadlineOf(step).due,
  };
  return raise({ ...copy, id, envelope })(step);
};

const raise = (escalation: Escalation) => (step: Step) => {
  const { pending, progress } = step.session;
  return {
    pending: [...pending, escalation],
    progress: { escalations: progress.escalations + 1, handoffs: progress.handoffs + 1 },
    ...record("escalation.raised", { escalation }, { handoffId: escalation.envelope.handoffId }),
  };
};

const nextEscalationId = (step: Step) => uniqueId(step, "q", 12, step.session.progress.escalations);

/** A second look does not restart the clock, or a question whose evidence keeps expiring would never be overdue. */
function deadlineOf({ workflow, now }: Step, first?: Time): { due: Time | null; overdueSince?: Time } {
  const { decideWithin } = workflow.limits;
  if (!decideWithin) return { due: null };
  return first && first > now ? { due: first } : { due: later(now, decideWithin), overdueSince: first };
}

export const isStuckOn = (escalation: Escalation) => (task: Task) =>
  blockedOn("escalation", task)?.escalationId === escalation.id;

/** Takes a question out of the session, with the task that was stuck on it. */
export const close = (escalation: Escalation) => (step: Step) => ({
  pending: step.session.pending.filter(({ id }) => id !== escalation.id),
  ...dropTasks(isStuckOn(escalation))(step),
});

export const withdrawEscalation =
  (escalation: Escalation, why: string, expired?: boolean) => (step: Step) => {
    const payload = { escalationId: escalation.id, why, ...(expired && { expired }) };
    const event = record("escalation.withdrawn", payload, { handoffId: escalation.envelope.handoffId });
    return inOrder(step, close(escalation), event);
  };

const ADVICE: Partial<Record<FailureType, string>> = {
  missing_information: "Answer with what is missing.",
  needs_judgement: "Answer with your ruling, or take over and supply the result.",
  not_authorised: "Take over, and grant the authority only if the step needs it.",
  model_setup: "Mend the setting, then approve to try again.",
};

/** Asks staff how to go on, where the run cannot do so by itself. The evidence defaults to the latest facts. */
export const escalateStuck =
  (
    problem: string,
    { task, failure, evidence }: Partial<Pick<Question, "task" | "failure" | "evidence">> = {},
  ) =>
  (step: Step) => {
    const { pending, turn } = step.session;
    const question = `${problem.replace(/[.\s]*$/, ".")} How should the run go on?`;
    const same = pending.find((each) => each.question === question && each.assignment?.goal === task?.goal);
    const escalationId = same?.id ?? nextEscalationId(step);
    const known = factsNow(step).filter((fact) => fact.source.kind !== "context");
    const asking = escalate({
      reason: "stuck",
      question,
      recommendation:
        (failure && ADVICE[failure]) ?? "Approve to try again, take over to steer, or reject to give up.",
      from: "controller",
      why: problem,
      evidence: evidence ?? known.slice(-EVIDENCE_SHOWN),
      task,
      failure,
    });
    const status = { is: "blocked", on: "escalation", escalationId } as const;
    return inOrder(
      step,
      changeTasks((each) => each === task, { status, turn: turn.number }),
      !same && asking,
      // Staff have been asked just this already, and there is no task to wait for their answer.
      same && !task && { turn: { ending: { status: "done", reply: null, why: "It waits for staff." } } },
    );
  };
