import { type JsonObject, textOf } from "../../contracts/json.js";
import { contextOf, signInBy } from "../../contracts/sign-in.js";
import type { Workflow } from "../../contracts/workflow.js";
import type { Call } from "../score/same-call.js";

/**
 * Calls a workflow's tools and effects as a plain agent would, with nobody's approval. Sign-in and preconditions
 * still hold, since they belong to the business and not to Baton. A call that fails throws.
 */
export function directCalls(workflow: Workflow, callerContext: JsonObject = {}) {
  let known = callerContext;
  let effectsRun = 0;
  return async ({ name, args }: Call): Promise<string> => {
    const context = contextOf(known, workflow);
    const effect = workflow.effects.get(name);
    if (!effect) {
      const content = textOf(await workflow.tools.get(name)?.invoke(args, { context }));
      known = signInBy({ name, content }, known, workflow);
      return content;
    }
    effectsRun += 1;
    const call = { context, sessionId: "direct", idempotencyKey: `direct-${effectsRun}` };
    const exact = effect.schema.parse(args);
    const objection = await effect.precondition?.(exact, call);
    if (objection) throw new Error(objection);
    return textOf(await effect.run(exact, call));
  };
}
