import type { Update } from "../../contracts/session.js";
import { NOT_CONFIRMED } from "../confirmation.js";
import { settle, withdrawVoid } from "../effects.js";
import { type NextStep, nextStep } from "../next-step.js";
import { after, merge, type NodeResult, type Step } from "../step.js";
import { handOff } from "./hand-off.js";
import { remedy } from "./remedy.js";
import { route } from "./route.js";

/** Does what the scheduler says, until that is something for another node. */
export async function controller(start: Step): Promise<NodeResult> {
  let [step, update]: [Step, Update] = [start, {}];
  while (true) {
    const done = await perform(step, nextStep(step.session, step.workflow, step.now));
    if (typeof done === "string") return { update, goto: done };
    [step, update] = [after(step, done), merge(update, done)];

    const running = step.session.tasks.filter(({ status }) => status.is === "running");
    if (running.length > 0) return { update, goto: [...new Set(running.map(({ role }) => role))] };
  }
}

/** The update that a step of the scheduler's comes to, or the node that takes it. */
async function perform(step: Step, next: NextStep): Promise<Update | string> {
  switch (next.do) {
    case "remedy":
      return remedy(step, next.task, next.setback);
    case "withdraw_void":
      return withdrawVoid(next.effect)(step);
    case "withdraw_unconfirmed":
      return settle(next.effect, "withdrawn", NOT_CONFIRMED)(step);
    case "route":
      return route(step);
    case "hand_off":
      return handOff(step, next.tasks);
    case "execute":
      return "execute";
    case "ask_person":
      return "human";
    case "reply":
      return "reply";
  }
}
