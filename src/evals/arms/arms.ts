import { InputError } from "../../contracts/errors.js";
import { packetPolicy } from "../../packets/compile.js";
import type { Dataset } from "../cases/case.js";
import { agentArm } from "./agent.js";
import { type Arm, atBudget, policyArm } from "./arm.js";
import { briefArm } from "./brief.js";
import { fullPolicy } from "./full.js";
import { maskedPolicy } from "./masked.js";
import { windowPolicy } from "./window.js";

export const packetArm = policyArm(packetPolicy);

/** The arms that the command line knows. Add your own here. */
export const arms: readonly Arm[] = [
  policyArm(fullPolicy),
  policyArm(windowPolicy),
  policyArm(maskedPolicy),
  briefArm,
  packetArm,
  agentArm,
];

/** The names of the arms that run when none is asked for. */
export function defaultArms(kind: Dataset["kind"], hasModel: boolean): string[] {
  if (kind === "simulation") return ["agent", "full", "packet"];
  return arms.filter((arm) => arm !== agentArm && (hasModel || !arm.needsModel)).map(({ name }) => name);
}

/** An arm by its name. `packet@300` is `packet` at a budget of 300, whatever `budget` is. */
export function findArm(wanted: string, budget?: number): Arm {
  const [, name = wanted, own] = /^(.+)@([1-9]\d{0,8})$/.exec(wanted) ?? [];
  const arm = arms.find((each) => each.name === name);
  if (!arm) {
    throw new InputError(
      `There is no arm "${wanted}". There are: ${arms.map(({ name }) => name).join(", ")}.`,
    );
  }
  const ceiling = own ? Number(own) : budget;
  return ceiling ? atBudget(arm, ceiling, wanted) : arm;
}
