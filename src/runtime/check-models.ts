import { InputError } from "../contracts/errors.js";
import type { Parts } from "../nodes/step.js";

/** Refuses to start a workflow that is sure to need a model that it does not have. */
export function checkModels({ workflow, models }: Parts): void {
  if (models.default) return;
  const routes = workflow.route || workflow.roles.size === 1 || models.controller;
  const lacking = [...workflow.roles.values()]
    .filter((role) => !role.run && !role.model)
    .map(({ name }) => name);
  if (routes && lacking.length === 0) return;
  throw new InputError(
    `${workflow.name} needs a model for ${[...(routes ? [] : ["routing"]), ...lacking].join(", ")}. ` +
      "Set OPENAI_API_KEY or OPENAI_BASE_URL, set BATON_MODEL to PROVIDER:NAME, or in code pass `models`.",
  );
}
