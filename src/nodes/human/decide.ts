import { type Approver, beyondAuthority } from "../../contracts/approver.js";
import { type Claiming, DECISIONS, type Decision, type DecisionType } from "../../contracts/decision.js";
import { argumentsShown, type Escalation } from "../../contracts/escalation.js";
import type { TrustedResume } from "../../contracts/request.js";
import { effectById, type Session } from "../../contracts/session.js";
import { newTask } from "../../contracts/task.js";
import { REOPENED } from "../../contracts/turn.js";
import type { Workflow } from "../../contracts/workflow.js";
import { amountOf, settle } from "../effects.js";
import { close, isStuckOn } from "../escalate.js";
import { hasFailedToRead } from "../intake/read-by-model.js";
import { nextStep } from "../next-step.js";
import { after, inOrder, type NodeResult, record, type Step } from "../step.js";
import { inWords, RULES, type Rule } from "./decisions.js";
import { editedArguments } from "./edit.js";
import { placeOf, whyNotSecond } from "./two-approvers.js";

const ruleOf = ({ type }: Decision) => RULES[type] as Rule<DecisionType>;

/** Why a decision cannot be applied to the session as it stands, or nothing if it can. */
export function faultIn(
  decision: Decision | Claiming,
  session: Session,
  workflow: Workflow,
): string | undefined {
  const escalation = session.pending.find(({ id }) => id === decision.escalationId);
  if (!escalation) return `${decision.escalationId} is not waiting for a decision`;
  if (decision.type === "claim") return undefined;
  if (!escalation.options.includes(decision.type))
    return `${escalation.id} takes ${escalation.options.join(", ")}, and not ${decision.type}`;
  return ruleOf(decision).fault?.({ decision, escalation }, { session, workflow });
}

/** Why a decision exceeds its maker's authority, or nothing. A limit binds the arguments that would run. */
export function exceedsAuthority(
  decision: Decision,
  approver: Approver | undefined,
  escalation: Escalation,
  workflow: Workflow,
) {
  const args =
    decision.type === "edit"
      ? editedArguments(decision, escalation, workflow).args
      : argumentsShown(escalation);
  const definition = workflow.effects.get(escalation.effect?.name ?? "");
  const letsItRun = escalation.reason === "approval" && DECISIONS[decision.type].effect === "approved";
  const amount = letsItRun && args ? amountOf(definition, args) : undefined;
  const isSecond = placeOf(decision, escalation, workflow).approval === "second";
  return (
    (approver && beyondAuthority(approver, { workflow: workflow.name, action: decision.type, amount })) ??
    (isSecond ? whyNotSecond(decision.by, escalation) : undefined)
  );
}

/** Applies a decision that `faultIn` has passed, records it, and says where the run resumes. */
export function decide(
  step: Step,
  decision: Decision,
  escalation: Escalation,
  who: Pick<TrustedResume, "identity" | "approver" | "request">,
): NodeResult {
  const { session } = step;
  const { assignment, envelope, reason } = escalation;
  const task =
    session.tasks.find(isStuckOn(escalation)) ??
    (assignment ? newTask({ ...assignment, turn: session.turn.number }) : undefined);
  const closing = inOrder(step, close(escalation), { turn: { ...REOPENED, after: "decision", decision } });
  const closed = after(step, closing);
  const { update, changes = [] } = ruleOf(decision).apply({ decision, escalation, task }, closed);

  const { effect: status, pastTense } = DECISIONS[decision.type];
  const effect = reason === "approval" && status !== "approved" && effectById(session, escalation.effect?.id);
  const why = inWords(decision, status === "rejected" ? `${pastTense} it` : pastTense);
  const applied = inOrder(closed, update, effect && settle(effect, status, why));
  const resumesAt = nodeAfter(decision, after(closed, applied));
  const made = record(
    "decision.made",
    { decision, ...who, changes, ...placeOf(decision, escalation, step.workflow), resumesAt },
    { handoffId: envelope.handoffId, actor: decision.by },
  );
  return { update: inOrder(step, closing, made, applied), goto: resumesAt };
}

function nodeAfter({ type }: Decision, { session, workflow, now }: Step): string {
  if (session.ledger.phase === "cancelled") return "human";
  // Unread messages are read before anything runs, since one may say "stop".
  if (type !== "reject" && hasFailedToRead(session)) return "intake";
  return nextStep(session, workflow, now).do === "execute" ? "execute" : "controller";
}
