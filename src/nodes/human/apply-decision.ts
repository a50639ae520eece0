import type { Decision } from "../../contracts/decision.js";
import { latestEffects } from "../../contracts/effect.js";
import { newTurn } from "../../contracts/session.js";
import { withdrawEscalation } from "../escalate.js";
import type { Step } from "../step.js";
import { approve } from "./approve.js";
import { answer, type Change, goOn, takeOver } from "./steer.js";

/** Applies a decision that `faultIn` has passed, records it, and says where the run resumes. */
export function applyDecision(step: Step, decision: Decision): "intake" | "controller" | "execute" {
  const { session } = step;
  const { turn, progress } = session;
  const escalation = session.pending.find(({ id }) => id === decision.escalationId);
  if (!escalation) return "controller";
  const effect = latestEffects(session.effects).find(({ id }) => id === escalation.effect?.id);
  session.pending = session.pending.filter((each) => each !== escalation);
  // A person has looked, so the budgets start afresh.
  Object.assign(turn, { after: "decision", reply: null, spent: newTurn(0).spent });

  const approves = effect && (decision.type === "approve" || decision.type === "edit");
  let changes: Change[] = [];
  if (approves) changes = approve(step, decision, escalation, effect);
  else if (decision.type === "approve") goOn(step, decision, escalation.assignment, "said to go on");
  else if (decision.type === "answer") changes = answer(step, decision, escalation);
  else if (decision.type === "take_over") changes = takeOver(step, decision, escalation);

  // Messages that intake's model failed on are read now, since the person may have mended its settings.
  const unread = progress.readByModel < progress.readByCode && decision.type !== "reject";
  const resumesAt = approves ? "execute" : unread ? "intake" : "controller";
  step.record(
    "decision.made",
    { decision, identity: "asserted", changes, resumesAt },
    { handoffId: escalation.envelope.handoffId, actor: decision.by },
  );

  const words = (verb: string) => [`${decision.by} ${verb}`, decision.reason].filter(Boolean).join(": ");
  if (!effect) {
    if (decision.type === "reject") giveUp(step, words("gave up"));
  } else if (decision.type === "reject") {
    step.settle(effect, "rejected", words("rejected it"));
  } else if (decision.type === "take_over") {
    step.settle(effect, "withdrawn", words("took over"));
  } else if (decision.type === "answer") {
    const { happened } = decision;
    step.settle(
      effect,
      happened ? "done" : "failed",
      words(`found that it ${happened ? "took" : "did not take"} hold`),
    );
  }
  return resumesAt;
}

/** Ends the turn as failed, and takes back what it had proposed. An effect in doubt still needs its answer. */
function giveUp(step: Step, why: string): void {
  const { session } = step;
  const ofThisTurn = (runId: string) => runId === `${step.sessionId}/${session.turn.number}`;
  const dropped = session.pending.filter(
    ({ reason, envelope }) => reason !== "in_doubt" && ofThisTurn(envelope.runId),
  );
  for (const escalation of dropped) withdrawEscalation(step, escalation, why);
  for (const effect of latestEffects(session.effects)) {
    const isOpen = effect.status === "approved" || (effect.status === "pending" && effect.gate === "user");
    if (isOpen || dropped.some((each) => each.effect?.id === effect.id)) {
      step.settle(effect, "withdrawn", why);
    }
  }
  Object.assign(session.turn, {
    queue: [],
    replies: [],
    asked: [],
    ending: { status: "failed", reply: null, why },
  });
}
