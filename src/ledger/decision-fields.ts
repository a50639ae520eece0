import { z } from "zod";
import { conform } from "../contracts/conform.js";
import { Decision, type DecisionType } from "../contracts/decision.js";
import { type Json, type JsonObject, textOf } from "../contracts/json.js";

// The console, the command line and the front ends read a kind of decision from its schema here, so that a new
// kind needs no code in any of them.

const isOnEveryKind = (name: string) => Decision.options.every(({ shape }) => name in shape);

/** The fields that one kind of decision has besides those of every kind, such as `by` and `reason`. */
export function ownSchemaOf(type: DecisionType): z.ZodObject {
  const shape = Decision.options.find((each) => each.shape.type.value === type)?.shape ?? {};
  return z.object(Object.fromEntries(Object.entries(shape).filter(([name]) => !isOnEveryKind(name))));
}

interface OwnField {
  name: string;
  isRequired: boolean;
  /** What to type for it, such as `WORDS` or `low|high`. */
  placeholder: string;
  /** What the schema's `describe` says of it. */
  about: string | undefined;
}

/** The same fields, for whoever has to type each of them as text. */
export function ownFieldsOf(type: DecisionType): OwnField[] {
  const { properties = {}, required = [] } = z.toJSONSchema(ownSchemaOf(type), {
    io: "input",
    unrepresentable: "any",
  });
  return Object.entries(properties).map(([name, spec]) => ({
    name,
    isRequired: required.includes(name),
    placeholder: placeholderOf(Object(spec)),
    about: Object(spec).description,
  }));
}

function placeholderOf({ type, enum: choices }: z.core.JSONSchema.JSONSchema): string {
  if (choices) return choices.join("|");
  if (type === "boolean") return "true|false";
  if (type === "number" || type === "integer") return "NUMBER";
  return type === "string" ? "WORDS" : "JSON";
}

/** Reads fields that were typed as text into the types of their schema. What does not fit is left for `Decision` to refuse. */
export function readOwnFields(type: DecisionType, typed: JsonObject): JsonObject {
  const { shape } = ownSchemaOf(type);
  const read = (name: string, text: Json) => (shape[name] && conform(shape[name], text).data) ?? text;
  return Object.fromEntries(Object.entries(typed).map(([name, text]) => [name, read(name, text)]));
}

/** The fields of these kinds are left out of `detailsOf`, since each view words them itself or lists their `changes`. */
const TOLD_OTHERWISE: DecisionType[] = ["edit", "answer", "take_over"];

/** A line for each field of its own that a decision was given, such as `until: Monday`. */
export function detailsOf(decision: Decision): string[] {
  if (TOLD_OTHERWISE.includes(decision.type)) return [];
  return Object.entries(decision)
    .filter(([name, value]) => !isOnEveryKind(name) && value !== undefined)
    .map(([name, value]) => `${name}: ${textOf(value)}`);
}
