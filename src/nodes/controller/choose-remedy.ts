import { covers } from "../../contracts/fact.js";
import type { FailureType } from "../../contracts/return-packet.js";
import type { Setback, Task } from "../../contracts/task.js";
import type { Workflow } from "../../contracts/workflow.js";

export type Plan =
  | { remedy: "retry" | "supplement" | "wait" | "escalate" }
  /** To `role`, or with none back to routing. With `returns`, the task is taken up again afterwards. */
  | { remedy: "reroute"; role: string | null; returns: boolean }
  | { remedy: "ask_user"; question: string };

/** What each type of failure calls for, while the task has attempts left. */
const FIRST_RESORT: Record<FailureType, "retry" | "find" | "reroute" | "wait" | "escalate"> = {
  tool_failure: "retry",
  model_failure: "retry",
  role_error: "retry",
  broken_contract: "retry",
  stale_handoff: "retry",
  missing_information: "find",
  wrong_role: "reroute",
  effects_unsettled: "wait",
  not_authorised: "escalate",
  needs_judgement: "escalate",
  model_refusal: "escalate",
  model_setup: "escalate",
  over_budget: "escalate",
};

export interface Situation {
  setback: Setback;
  task: Task;
  /** Intake's model has failed on some messages, so the user may have said what is missing already. */
  hasFailedToRead: boolean;
  /** How many turns in a row have ended on asking the user for just this. */
  timesAsked: number;
}

export function chooseRemedy(situation: Situation, workflow: Workflow): Plan {
  const { setback, task } = situation;
  const resort = FIRST_RESORT[setback.failure];
  const mayTryAgain = task.attempt < workflow.limits.attempts;
  const suggested =
    setback.next !== task.role && workflow.roles.has(setback.next ?? "") ? setback.next : null;

  if (resort === "find") return findMissing(situation, workflow, { mayTryAgain, suggested });
  if (resort === "wait") return { remedy: "wait" };
  if (resort === "retry" && mayTryAgain) return { remedy: "retry" };
  if (resort === "reroute" && mayTryAgain && workflow.roles.size > 1) {
    return { remedy: "reroute", role: suggested, returns: false };
  }
  return { remedy: "escalate" };
}

/** The cheapest source first: the session itself, another role, the user, and last of all staff. */
function findMissing(
  { setback, task, hasFailedToRead, timesAsked }: Situation,
  workflow: Workflow,
  { mayTryAgain, suggested }: { mayTryAgain: boolean; suggested: string | null },
): Plan {
  // A role that has a question ready gets one supplement. If that did not answer it, more would only delay it.
  const hasHadOne = setback.question !== null && task.wanted.length > 0;
  if (mayTryAgain && setback.canSupplement && !hasHadOne) return { remedy: "supplement" };

  const facts = [...workflow.facts].filter(([key]) => setback.missing.some((need) => covers(need, key)));
  const provider = [...workflow.roles.values()].find(
    ({ name, tools }) => name !== task.role && facts.some(([, { from }]) => from && tools.includes(from)),
  );
  const role = provider?.name ?? (setback.question ? null : suggested);
  if (mayTryAgain && role) return { remedy: "reroute", role, returns: true };

  const questions = facts
    .filter(([, fact]) => !fact.from)
    .map(([key, { ask, about }]) => ask ?? `To go on, I need to know this: ${about ?? key}`);
  const question = setback.question ?? questions.join(" ");
  const mayBeSaid = hasFailedToRead && !setback.question;
  return question && !mayBeSaid && timesAsked < workflow.limits.attempts
    ? { remedy: "ask_user", question }
    : { remedy: "escalate" };
}
