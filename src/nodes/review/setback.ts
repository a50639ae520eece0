import type { Envelope } from "../../contracts/envelope.js";
import type { FailureType } from "../../contracts/return-packet.js";
import type { Update } from "../../contracts/session.js";
import { Setback } from "../../contracts/task.js";
import { supplementFor } from "../controller/compile-for.js";
import { missingFacts } from "../role/acknowledge.js";
import type { Sent } from "../role/role.js";
import { changeTasks, factsNow, type Step } from "../step.js";

/** Marks a handoff's task as failed, for the controller to remedy. */
export function fail(envelope: Envelope, failure: FailureType, detail: string, more: Partial<Setback> = {}) {
  const evidence = envelope.facts.map(({ id }) => id);
  const setback = Setback.parse({ failure, detail, evidence, ...more });
  return changeTasks(({ handoffId }) => handoffId === envelope.handoffId, {
    status: { is: "failed", setback },
  });
}

/** This comes after every branch has been received, since one may have found what another lacks. */
export const lookForSupplement =
  ({ envelope }: Sent) =>
  (step: Step): Update => {
    const task = step.session.tasks.find(({ handoffId }) => handoffId === envelope.handoffId);
    if (task?.status.is !== "failed" || !canSupplement(step, envelope, task.status.setback.missing))
      return {};
    const setback = { ...task.status.setback, canSupplement: true };
    return changeTasks((each) => each === task, { status: { is: "failed", setback } })(step);
  };

export function canSupplement(
  step: Pick<Step, "session" | "workflow" | "now">,
  envelope: Envelope,
  missing: string[],
) {
  const role = step.workflow.roles.get(envelope.handoffTo);
  if (!role) return false;
  // An excerpt cannot stand in for a required fact. But a parallel branch may have just found the fact.
  if (missingFacts(role, envelope.facts).length > 0) return missingFacts(role, factsNow(step)).length === 0;
  return supplementFor(step, role, missing, envelope.context).lines.length > 0;
}
