import { Decision, DecisionType } from "../../contracts/decision.js";
import { sameValue } from "../../contracts/digest.js";
import { InputError, parseInput } from "../../contracts/errors.js";
import { argumentsShown, type Escalation } from "../../contracts/escalation.js";
import { isObject } from "../../contracts/json.js";
import type { Workflow } from "../../contracts/workflow.js";
import { type DecisionFields, decisionFields, fieldsBySchema } from "./decision-fields.js";
import { readFields } from "./read-fields.js";

interface PostedForm {
  typed: URLSearchParams;
  fields: DecisionFields;
  escalation: Escalation;
}

/** The decision that a posted form asks for. */
export function readDecision(
  typed: URLSearchParams,
  by: string,
  escalation: Escalation,
  workflow: Workflow,
): Decision {
  const type = parseInput(DecisionType, typed.get("type"), "The form's type");
  const fields = decisionFields(escalation, workflow);
  const clarity = filled(typed, "clarity");
  const decision = {
    type,
    escalationId: escalation.id,
    by,
    reason: filled(typed, "reason"),
    clarity: clarity && Number(clarity),
    ...(OVERRIDES[type]?.({ typed, fields, escalation }) ?? Object(readFields(fieldsBySchema(type), typed))),
  };
  return parseInput(Decision, decision, "The form");
}

const filled = (typed: URLSearchParams, name: string) => typed.get(name)?.trim() || undefined;

function reject({ typed }: PostedForm): object {
  if (!filled(typed, "reason")) throw new InputError("Give a reason for rejecting it.");
  return {};
}

function edit({ typed, fields, escalation }: PostedForm): object {
  const before = argumentsShown(escalation);
  const after = readFields(fields.args, typed, before);
  if (!isObject(after)) throw new InputError("The arguments must be a JSON object.");
  // An edit is laid over the proposal, so it can empty an argument's text and cannot take the argument away.
  for (const name of Object.keys(before).filter((each) => !Object.hasOwn(after, each))) {
    if (typeof before[name] !== "string")
      throw new InputError(`An edit can change ${name}, and cannot remove it.`);
    after[name] = "";
  }
  const changed = Object.entries(after).filter(([name, value]) => !sameValue(value, before[name]));
  if (changed.length === 0) throw new InputError("Nothing was changed. To let it run as it is, approve it.");
  return { args: Object.fromEntries(changed) };
}

function answer({ typed, fields }: PostedForm): object {
  const facts = fields.facts
    .map(({ key, fields: own }) => [key, readFields(own, typed)])
    .filter(([, value]) => value !== undefined);
  const happened = filled(typed, "happened");
  return {
    text: filled(typed, "text"),
    side: filled(typed, "side"),
    facts: facts.length > 0 ? Object.fromEntries(facts) : undefined,
    happened: happened === "yes" ? true : happened === "no" ? false : happened,
  };
}

function takeOver({ typed, fields }: PostedForm): object {
  const constraints = readFields(fields.constraints, typed) as string | undefined;
  const [, kind, name] = /^(\w*):?(.*)$/s.exec(filled(typed, "grant") ?? "") ?? [];
  return {
    result: readFields(fields.result, typed),
    reply: filled(typed, "reply"),
    constraints: constraints?.split(/\r?\n/).filter((line) => line.trim()),
    next: filled(typed, "next"),
    grant: kind || name ? { kind, name } : undefined,
  };
}

/** The readers of the kinds that have forms of their own in `decision-forms.ts`. */
const OVERRIDES: Partial<Record<DecisionType, (form: PostedForm) => object>> = {
  reject,
  edit,
  answer,
  take_over: takeOver,
};
