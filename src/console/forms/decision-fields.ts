import { z } from "zod";
import type { DecisionType } from "../../contracts/decision.js";
import type { Grant } from "../../contracts/envelope.js";
import { argumentsShown, type Escalation } from "../../contracts/escalation.js";
import type { EffectDefinition, Workflow } from "../../contracts/workflow.js";
import { editableOf } from "../../contracts/workflow.js";
import { ownSchemaOf } from "../../ledger/decision-fields.js";
import { factLabel } from "../views/labels.js";
import { type Field, fieldsOf } from "./fields.js";

export type DecisionFields = ReturnType<typeof decisionFields>;

/** The parts of a question's forms that follow from its workflow. The same ones are shown and then read. */
export function decisionFields(escalation: Escalation, workflow: Workflow) {
  const effect = workflow.effects.get(escalation.effect?.name ?? "");
  const role = workflow.roles.get(escalation.assignment?.role ?? "");
  const constraints = fieldsOf("constraints", z.string(), escalation.envelope.constraints.join("\n"));
  return {
    args: effect ? editableArguments(effect, escalation) : [],
    facts: [...workflow.facts].map(([key, { schema, about }]) => ({
      key,
      label: factLabel(key, workflow),
      fields: fieldsOf(`facts.${key}`, about ? schema.describe(about) : schema),
    })),
    result: role ? fieldsOf("result", role.returns ?? z.string()) : [],
    /** What the role could have proposed, and a result that stands in for its own does not. */
    proposes: role?.proposes ?? [],
    constraints: constraints.map(asText),
    roles: [...workflow.roles.keys()],
    grants: grantsIn(workflow),
  };
}

/** The form of a kind of decision that has none written for it. */
export function fieldsBySchema(type: DecisionType): Field[] {
  const schema = ownSchemaOf(type);
  return Object.keys(schema.shape).length > 0 ? fieldsOf("fields", schema) : [];
}

const asText = (field: Field): Field => ({ ...field, kind: "text" });

function editableArguments(effect: EffectDefinition, escalation: Escalation): Field[] {
  const { schema, draft } = effect;
  const editable = editableOf(effect);
  return fieldsOf("args", schema, argumentsShown(escalation))
    .filter(({ path: [argument = ""] }) => editable?.includes(argument) ?? true)
    .map((field) => ({ ...asArgument(field, draft), label: labelFor(field, effect) }));
}

/** Money is typed as a bare number, so its label names the currency. */
function labelFor({ path: [argument = "", ...rest] }: Field, { display, currency }: EffectDefinition) {
  const { label = argument, format } = display?.[argument] ?? {};
  const unit = format === "money" && typeof currency === "string" ? ` (${currency})` : "";
  return [label + unit, ...rest].join(" › ");
}

function asArgument(field: Field, draft: string | undefined): Field {
  const { name, path, kind, value } = field;
  if (name === `args.${draft}`) return asText(field);
  // An edit cannot remove an argument, so a choice that has been made offers no blank.
  return kind === "choice" && path.length === 1 && value !== undefined
    ? { ...field, isRequired: true }
    : field;
}

function grantsIn({ tools, effects, roles }: Workflow): Grant[] {
  const drafts = new Set([...roles.values()].flatMap((role) => role.drafts));
  const all = (kind: Grant["kind"], names: Iterable<string>) => [...names].map((name) => ({ kind, name }));
  return [...all("read", tools.keys()), ...all("decide", effects.keys()), ...all("edit", drafts)];
}
