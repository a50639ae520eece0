import type { ContextPolicy } from "../../contracts/context-policy.js";
import type { Workflow } from "../../contracts/workflow.js";
import type { Models } from "../../models/models.js";
import { refit } from "../run/refit.js";

/** One way of telling a receiver about the past. */
export interface Arm {
  name: string;
  /** It calls a model itself, so it can be run neither offline nor as a batch. */
  needsModel?: boolean;
  /** Called once for each trial. Calls to `models` are counted, cached and capped with all the others. */
  prepare(workflow: Workflow, models: Models): { policy: ContextPolicy; workflow?: Workflow };
}

export function policyArm(policy: ContextPolicy): Arm {
  return { name: policy.name, prepare: () => ({ policy }) };
}

/** `arm` on a changed workflow. */
export function varied(arm: Arm, name: string, change: (workflow: Workflow) => Workflow): Arm {
  return {
    ...arm,
    name,
    prepare(given, models) {
      const workflow = change(given);
      return { workflow, ...arm.prepare(workflow, models) };
    },
  };
}

/** `arm` with every role's packet held to `budget`. */
export function atBudget(arm: Arm, budget: number, name = `${arm.name}@${budget}`): Arm {
  return varied(arm, name, (workflow) => refit(workflow, { role: (role) => ({ ...role, budget }) }));
}
