import { DECISIONS, type Decision } from "../../contracts/decision.js";
import type { Effect } from "../../contracts/effect.js";
import { argumentsShown, type Escalation, labelOf, valueInWords } from "../../contracts/escalation.js";
import type { Change } from "../../contracts/ledger-event.js";
import type { Update } from "../../contracts/session.js";
import type { Workflow } from "../../contracts/workflow.js";
import { clip } from "../../packets/clip.js";
import { questionOn } from "../effects.js";
import { raiseAnew } from "../escalate.js";
import { presentEdited } from "../present-effect.js";
import { inOrder, type Step } from "../step.js";
import { changesIn } from "./edit.js";

// Each of two approvals has a question of its own. So one decision wins each, and the second person can approve only
// what they were shown, by the same means as for any question.

/** A name that is typed may differ from itself in case or width. */
const isSamePerson = (one: string, other: string) =>
  one.localeCompare(other, "en", { sensitivity: "accent" }) === 0;

/** Why a person cannot give the second approval, or nothing if they can. */
export function whyNotSecond(name: string, { effect }: Escalation): string | undefined {
  const first = effect?.firstApprover;
  return first && isSamePerson(first, name)
    ? `${first} gave the first approval, and the second must come from someone else`
    : undefined;
}

/** Which of two approvals a decision is, if either, and whose approval its changes void. */
export function placeOf(
  decision: Decision,
  escalation: Escalation,
  workflow: Workflow,
): { approval?: "first" | "second"; voids?: string } {
  const { reason, effect } = escalation;
  if (reason !== "approval" || !effect || DECISIONS[decision.type].effect !== "approved") return {};
  const { firstApprover } = effect;
  const changes = changesIn(decision, escalation, workflow);
  if (changes.length === 0 && firstApprover) return { approval: "second" };

  const edited = presentEdited(effect, workflow.effects.get(effect.name), changes, decision.by);
  // Whoever was told that a second person would look at it has approved it on that condition.
  const needsTwo = edited.twoApprovers || (changes.length === 0 && effect.twoApprovers);
  return { ...(needsTwo && { approval: "first" }), ...(firstApprover && { voids: firstApprover }) };
}

/** Lets an effect run, or after the first of two approvals asks for the second. */
export const approve = (effect: Effect, decision: Decision, escalation: Escalation) => (step: Step) => {
  const { approval } = placeOf(decision, escalation, step.workflow);
  if (approval === "first")
    return inOrder(step, { effects: [effect] }, askSecond(effect, decision, escalation));
  const approvedBy = approval ? `${escalation.effect?.firstApprover} and ${decision.by}` : decision.by;
  return { effects: [{ ...effect, status: "approved", approvedBy }] } satisfies Update;
};

const askSecond =
  ({ name, restsOn: { draft } }: Effect, decision: Decision, first: Escalation) =>
  (step: Step): Update => {
    const { by } = decision;
    const definition = step.workflow.effects.get(name);
    const changes = changesIn(decision, first, step.workflow);
    const edited = first.effect && presentEdited(first.effect, definition, changes, by);
    const effect = edited && { ...edited, twoApprovers: true, firstApprover: by };
    const { overdueSince: _, envelope, ...rest } = first;
    return raiseAnew({
      ...rest,
      question: definition ? questionOn(definition, argumentsShown({ effect })) : first.question,
      effect,
      envelope: {
        ...envelope,
        why: `${name} needs a second approval, after that of ${by}.`,
        trigger: "first_try",
        artifactRefs: draft ? [draft] : [],
        openRisks: [...changes.map((change) => asRisk(change, by, first, effect)), ...envelope.openRisks],
      },
    })(step);
  };

/** The recommendation and the evidence are still those of the role's proposal. */
function asRisk({ what }: Change, by: string, first: Escalation, edited: Escalation["effect"]): string {
  const [from, to] = [first.effect, edited].map((each) => each?.arguments.find(({ name }) => name === what));
  const was = from ? ` It was ${clip(valueInWords(from), 30)}.` : "";
  return `${by} changed ${to ? labelOf(to) : what} after the recommendation was made.${was}`;
}
