import type { ContextPolicy } from "../../contracts/context-policy.js";
import type { Workflow } from "../../contracts/workflow.js";
import type { Models } from "../../models/models.js";
import { refit } from "../run/refit.js";
import type { BuildGraph } from "./graph-arm.js";

/** One way of telling a receiver about the past. */
export interface Arm {
  name: string;
  /** Whether the arm calls a model itself. Such an arm cannot be run offline, nor in a batch of one round. */
  needsModel?: boolean;
  /** In a simulation, this graph talks to the user in place of Baton. */
  graph?: BuildGraph;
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
