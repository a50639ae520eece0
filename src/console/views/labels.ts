import type { Fact } from "../../contracts/fact.js";
import { textOf } from "../../contracts/json.js";
import type { Workflow } from "../../contracts/workflow.js";
import { inCurrency } from "../../nodes/present-effect.js";
import { inPlainWords } from "./text.js";

// The ledger holds the names that code uses. These are the workflow's words for them, if the workflow is still there.

export const effectLabel = (name: string, workflow: Workflow | undefined) =>
  workflow?.effects.get(name)?.label ?? name;

export const factLabel = (key: string, workflow: Workflow | undefined) =>
  workflow?.facts.get(key)?.label ?? inPlainWords(key.replace(/^context\./, "").replaceAll(".", " "));

/** A number that is not declared as money stays as it is, since it may be a year or an order's number. */
export function factInWords({ key, value }: Fact, workflow: Workflow | undefined): string {
  const currency = workflow?.facts.get(key)?.currency;
  if (typeof value === "number" && currency) return inCurrency(value, currency);
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return Array.isArray(value) && value.length > 0 ? value.map(textOf).join(", ") : textOf(value);
}
