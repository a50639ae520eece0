import { isObject, type Json, type JsonObject, parseJson } from "../../contracts/json.js";
import { allowsNull, recordValues, typeOf, type Variant, variantsOf } from "./variants.js";

/** A value read as one variant, with a count of the places where it did not fit. */
interface Reading {
  value: Json;
  misfit: number;
}

/** What counts against a variant: a form that another reading may suit better, a key, a type or a literal. */
const MISFIT = { doubt: 0.01, key: 1, type: 1000 };

/**
 * Undoes `strictSchema`. A value that is already in the declared shape passes through, since a model outside
 * strict mode sends a mix of the two. Nothing is refused here: what fits no variant is left for zod to name.
 */
export function restore(value: Json, schema: Json | undefined, root: JsonObject): Json {
  return closest(value, variantsOf(schema, root), root).value;
}

function closest(value: Json, variants: Variant[], root: JsonObject): Reading {
  return variants
    .map((variant) => read(value, variant, root))
    .reduce((best, each) => (each.misfit < best.misfit ? each : best), { value, misfit: Infinity });
}

function read(sent: Json, variant: Variant, root: JsonObject): Reading {
  const { type } = variant;
  if (type === undefined) return { value: unpack(sent), misfit: 0 };
  if (type === "array" || type === "object") {
    const value = unpack(sent);
    if (type === "array" && Array.isArray(value)) return readList(value, variant, root);
    const object = recordValues(variant) ? fromEntries(value) : value;
    if (type === "object" && isObject(object)) return readObject(object, variant, root);
    return { value: sent, misfit: MISFIT.type };
  }
  const fits =
    typeOf(sent) === (type === "integer" ? "number" : type) && (variant.enum?.includes(sent) ?? true);
  if (!fits) return { value: sent, misfit: MISFIT.type };
  // Where text and an object are both allowed, JSON text means the object.
  return { value: sent, misfit: unpack(sent) === sent ? 0 : MISFIT.key };
}

function readList(list: Json[], { prefixItems, items }: Variant, root: JsonObject): Reading {
  const readings = list.map((item, index) =>
    closest(item, variantsOf(prefixItems?.[index] ?? items, root), root),
  );
  // Where a list and a record are both allowed, entries mean the record.
  const doubt = list.length > 0 && fromEntries(list) !== list ? MISFIT.doubt : 0;
  return { value: readings.map(({ value }) => value), misfit: doubt + total(readings) };
}

function readObject(object: JsonObject, variant: Variant, root: JsonObject): Reading {
  const { properties = {}, required = [] } = variant;
  const sent = new Map(Object.entries(object));
  const named = new Map(Object.entries(properties));
  const values = recordValues(variant);
  const readings = [...new Set([...sent.keys(), ...named.keys()])].map((key) => {
    const value = sent.get(key);
    const variants = variantsOf(named.get(key) ?? values, root);
    if (named.has(key)) return { key, ...readField(value, variants, required.includes(key), root) };
    if (values) return { key, ...closest(value ?? null, variants, root) };
    return { key, value, misfit: named.size > 0 ? MISFIT.key : MISFIT.doubt };
  });
  const entries = readings.flatMap(({ key, value }) => (value === undefined ? [] : [[key, value]]));
  return { value: Object.fromEntries(entries), misfit: total(readings) };
}

/** A reading with no value leaves the key out. */
function readField(
  sent: Json | undefined,
  variants: Variant[],
  isRequired: boolean,
  root: JsonObject,
): { value?: Json; misfit: number } {
  if (sent !== undefined && sent !== null) return closest(sent, variants, root);
  const isNullable = allowsNull(variants);
  if (!isRequired) {
    if (sent === undefined) return { misfit: MISFIT.doubt };
    // Null stands for "left out", unless it is a choice of its own against a default.
    const hasDefault = (variants[0]?.default ?? null) !== null;
    return { value: isNullable && hasDefault ? null : undefined, misfit: 0 };
  }
  if (isNullable) return { value: null, misfit: sent === null ? 0 : MISFIT.key };
  const isList = variants.some(({ type }) => type === "array");
  return isList ? { value: [], misfit: MISFIT.key } : { value: sent, misfit: MISFIT.type };
}

/** Only objects and lists travel as JSON text, so "0042" and "true" stay the text that they are. */
function unpack(value: Json): Json {
  return (typeof value === "string" && /^\s*[[{]/.test(value) && parseJson(value)) || value;
}

function fromEntries(value: Json): Json {
  const isEntry = (each: Json): each is JsonObject => isObject(each) && typeof each.key === "string";
  if (!Array.isArray(value) || !value.every(isEntry)) return value;
  return Object.fromEntries(value.map((entry) => [entry.key, entry.value ?? null]));
}

const total = (readings: { misfit: number }[]) => readings.reduce((sum, { misfit }) => sum + misfit, 0);
