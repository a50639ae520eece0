import type { StandInRules } from "../../../contracts/stand-in.js";
import { exchanges } from "./exchanges.js";
import { findingsIn } from "./findings.js";
import { billing, shipping, writer } from "./roles.js";
import { route } from "./route.js";

/**
 * Keyword rules that let the example run with no model. They read the prompt, as a model would, and show that
 * the plumbing works. They say nothing of how well a language model does. A fork can delete this folder.
 */
export const supportStandIn: StandInRules = (prompt) => {
  if (prompt.output === "findings") return { output: { facts: findingsIn(prompt.user) } };
  if (prompt.output === "route") return { output: route(prompt.user) };
  if (prompt.system.startsWith('You are "shipping"')) return shipping(prompt);
  if (prompt.system.startsWith('You are "exchanges"')) return exchanges(prompt);
  return prompt.system.startsWith('You are "billing"') ? billing(prompt) : writer(prompt);
};
