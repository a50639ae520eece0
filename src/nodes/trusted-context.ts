import { parseInput } from "../contracts/errors.js";
import { JsonObject } from "../contracts/json.js";
import type { Step } from "./step.js";

/** The caller's context under the workflow's schema, with its defaults. No node writes it, so no model can. */
export function trustedContext({ workflow, session }: Step): JsonObject {
  return JsonObject.parse(parseInput(workflow.context, session.context, `The context of ${workflow.name}`));
}
