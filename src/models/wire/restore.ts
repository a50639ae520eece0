import { isObject, type Json, type JsonObject, parseJson } from "../../contracts/json.js";
import { recordValues, typeOf, type Variant, variantsOf } from "./variants.js";

/** A value read as one variant, with a count of the places where it did not fit. */
interface Reading {
  value: Json;
  misfit: number;
}

const NO_FIT = 1000;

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
    return { value: sent, misfit: NO_FIT };
  }
  const fits =
    typeOf(sent) === (type === "integer" ? "number" : type) && (variant.enum?.includes(sent) ?? true);
  // Where text and an object are both allowed, JSON text means the object.
  return { value: sent, misfit: fits ? Number(unpack(sent) !== sent) / 2 : NO_FIT };
}

function readList(list: Json[], { prefixItems, items }: Variant, root: JsonObject): Reading {
  const readings = list.map((item, index) =>
    closest(item, variantsOf(prefixItems?.[index] ?? items, root), root),
  );
  return { value: readings.map(({ value }) => value), misfit: total(readings) };
}

function readObject(object: JsonObject, variant: Variant, root: JsonObject): Reading {
  const { properties = {}, required = [] } = variant;
  const readings = new Map<string, Reading>();
  let strays = 0;
  for (const key of new Set([...Object.keys(object), ...Object.keys(properties)])) {
    const isNamed = Object.hasOwn(properties, key);
    const variants = variantsOf(isNamed ? properties[key] : recordValues(variant), root);
    const value = Object.hasOwn(object, key) ? object[key] : undefined;
    const isRequired = required.includes(key);
    const isNullable = variants.some(({ type = "null" }) => type === "null");
    const isList = variants.some(({ type }) => type === "array");

    if (value === undefined) {
      strays += isRequired ? 2 : 0.25;
      if (isRequired && (isNullable || isList))
        readings.set(key, { value: isNullable ? null : [], misfit: 0 });
    } else if (value === null && isNamed && !isRequired) {
      // Null stands for "left out", unless it is a choice of its own against a default.
      if (isNullable && (variants[0]?.default ?? null) !== null) readings.set(key, { value, misfit: 0 });
    } else if (value === null && isList && !isNullable) {
      readings.set(key, { value: [], misfit: 1 });
    } else {
      if (!isNamed && !recordValues(variant)) strays += variant.properties ? 2 : 0.25;
      readings.set(
        key,
        isNamed || recordValues(variant) ? closest(value, variants, root) : { value, misfit: 0 },
      );
    }
  }
  return {
    value: Object.fromEntries([...readings].map(([key, { value }]) => [key, value])),
    misfit: strays + total([...readings.values()]),
  };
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

const total = (readings: Reading[]) => readings.reduce((sum, { misfit }) => sum + misfit, 0);
