import { isObject, type Json, type JsonObject } from "../../contracts/json.js";

/** One of the forms that a value may take: a JSON Schema with no references or combinators at its top. */
export interface Variant {
  /** Absent where any JSON will do. */
  type?: "string" | "number" | "integer" | "boolean" | "null" | "array" | "object";
  description?: string;
  enum?: Json[];
  properties?: JsonObject;
  required?: string[];
  additionalProperties?: Json;
  items?: Json;
  prefixItems?: Json[];
  [keyword: string]: Json | undefined;
}

const TYPES: readonly Json[] = ["string", "number", "integer", "boolean", "null", "array", "object"];

/**
 * The forms that `schema` allows, with references followed, unions spread and intersections merged.
 * Only the top level is read, so a recursive schema needs no special care.
 */
export function variantsOf(schema: Json | undefined, root: JsonObject, via: Json[] = []): Variant[] {
  if (!isObject(schema)) return schema === false ? [] : [{}];
  const { $ref, allOf, anyOf, oneOf, ...own } = schema;
  const isNever = isObject(own.not) && Object.keys(own.not).length === 0;
  if (isNever || ($ref !== undefined && via.includes($ref))) return [];

  const spread = (each: Json) => variantsOf(each, root, via);
  const demands = [
    ...(typeof $ref === "string" ? [variantsOf(follow($ref, root), root, [...via, $ref])] : []),
    ...(Array.isArray(allOf) ? allOf.map(spread) : []),
    ...[anyOf, oneOf].filter(Array.isArray).map((union) => union.flatMap(spread)),
    byType(own),
  ];
  const variants = demands.reduce((all, next) => all.flatMap((a) => next.flatMap((b) => intersect(a, b))));
  // OpenAPI's way to allow null.
  return own.nullable === true ? [...variants, { type: "null" }] : variants;
}

export function typeOf(value: Json): NonNullable<Variant["type"]> {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : (typeof value as "string" | "number" | "boolean" | "object");
}

export function allowsNull(variants: Variant[]): boolean {
  return variants.some(({ type }) => type === undefined || type === "null");
}

/** The schema of a record's values, if `variant` takes keys that it does not name and says what they hold. */
export function recordValues({ additionalProperties, patternProperties }: Variant): Json | undefined {
  const schemas = [
    additionalProperties,
    ...Object.values(isObject(patternProperties) ? patternProperties : {}),
  ];
  const typed = schemas.filter((each): each is JsonObject => isObject(each) && Object.keys(each).length > 0);
  return typed.length > 1 ? { anyOf: typed } : typed[0];
}

function follow(ref: string, root: JsonObject): Json | undefined {
  const [base, ...steps] = ref.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  if (base !== "#") return undefined;
  return steps.reduce<Json | undefined>((at, step) => (at as JsonObject | undefined)?.[step], root);
}

/** Splits a list of types, and evens out what older drafts and hand-written tools put another way. */
function byType(schema: JsonObject): Variant[] {
  const { type, const: only, enum: listed, properties, required, description, items, ...rest } = schema;
  const base: Variant = {
    ...rest,
    ...(typeof description === "string" && { description }),
    ...(isObject(properties) && { properties }),
    ...(Array.isArray(required) && { required: required.map(String) }),
    ...(Array.isArray(items) ? { prefixItems: items, items: false } : items !== undefined && { items }),
  };
  const values = only === undefined ? listed : [only];
  const types = [type ?? []].flat().filter((each) => TYPES.includes(each)) as NonNullable<Variant["type"]>[];
  if (Array.isArray(values) && type !== "array") {
    const allowed = types.includes("null") ? [...values, null] : values;
    return [...new Set(allowed.map(typeOf))].map((each) => ({
      ...base,
      type: each,
      enum: allowed.filter((value) => typeOf(value) === each),
    }));
  }
  if (types.length > 0) return types.map((each) => ({ ...base, type: each }));
  if (base.properties) return [{ ...base, type: "object" }];
  return [items === undefined ? base : { ...base, type: "array" }];
}

function intersect(a: Variant, b: Variant): Variant[] {
  const types = new Set([a.type, b.type].filter((type) => type !== undefined));
  if (types.has("integer")) types.delete("number");
  if (types.size > 1) return [];

  const merged: Variant = { ...a, ...b, type: [...types][0], description: a.description ?? b.description };
  if (a.enum && b.enum) merged.enum = a.enum.filter((value) => b.enum?.includes(value));
  if (a.required && b.required) merged.required = [...a.required, ...b.required];
  if (a.properties && b.properties) {
    merged.properties = { ...a.properties, ...b.properties };
    for (const [key, first] of Object.entries(a.properties)) {
      const second = b.properties[key];
      if (second !== undefined) merged.properties[key] = { allOf: [first, second] };
    }
  }
  return merged.enum?.length === 0 ? [] : [merged];
}
