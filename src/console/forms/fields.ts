import { z } from "zod";
import { isObject, type Json, textOf } from "../../contracts/json.js";
import { visible } from "../views/text.js";

type Spec = z.core.JSONSchema.JSONSchema;

/** One control of a form. A list, a record or a union is typed as `json`, so that it can grow and shrink. */
export interface Field {
  name: string;
  /** Default: its path. */
  label?: string;
  /** Where its value stands in the whole. */
  path: string[];
  kind: "line" | "text" | "number" | "choice" | "json";
  spec: Spec;
  choices: Json[];
  isNullable: boolean;
  isRequired: boolean;
  value: Json | undefined;
}

const LONGEST_LINE = 60;

/** A field for each leaf of a schema, holding that leaf of `value`. Their names start with `prefix`. */
export function fieldsOf(prefix: string, schema: z.ZodType, value?: Json): Field[] {
  const root = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as Spec;
  const follow = (spec: Spec) => root.$defs?.[spec.$ref?.replace("#/$defs/", "") ?? ""] ?? spec;

  function walk(given: Spec, path: string[], value: Json | undefined, isRequired: boolean): Field[] {
    const { spec, isNullable } = withoutNull(follow(given));
    const own = isObject(value) ? value : undefined;
    // A record's keys are fields only at the top, where they are an effect's arguments.
    const loose = path.length === 0 ? Object.keys(own ?? {}) : [];
    const keys = [...new Set([...Object.keys(spec.properties ?? {}), ...loose])];
    // An object that may be absent, and is, stays one field. That also ends a schema that refers to itself.
    if (keys.length > 0 && (own || (isRequired && !isNullable))) {
      return keys.flatMap((key) =>
        walk(
          Object(spec.properties?.[key] ?? spec.additionalProperties),
          [...path, key],
          own?.[key],
          spec.required?.includes(key) ?? false,
        ),
      );
    }
    const choices = spec.type === "boolean" ? [true, false] : (spec.enum ?? []);
    const kind = choices.length > 0 ? "choice" : kindOf(spec, value);
    return [{ name: [prefix, ...path].join("."), path, kind, spec, choices, isNullable, isRequired, value }];
  }
  return walk(root, [], value, true);
}

function withoutNull({ anyOf, ...outer }: Spec): { spec: Spec; isNullable: boolean } {
  const variants = anyOf ?? [outer.type ?? []].flat().map((type): Spec => ({ type }));
  const others = variants.filter(({ type }) => type !== "null");
  const spec = others.length === 1 ? { ...outer, ...others[0] } : { ...outer, type: undefined };
  return { spec, isNullable: others.length < variants.length };
}

function kindOf({ type }: Spec, value: Json | undefined): Field["kind"] {
  if (type === "number" || type === "integer") return "number";
  if (type !== "string") return "json";
  const text = textOf(value ?? "");
  return text.length > LONGEST_LINE || /[\r\n]/.test(text) ? "text" : "line";
}

/** What a field holds before anyone types, exactly as a browser sends it back. */
export function shownIn({ kind, value }: Pick<Field, "kind" | "value">): string {
  if (value === undefined || value === null) return "";
  return visible(kind === "json" ? JSON.stringify(value, null, 2) : textOf(value));
}
