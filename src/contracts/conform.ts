import type { z } from "zod";
import { isObject, type Json, type JsonObject, parseJson } from "./json.js";

/** Any other issue, such as text that is too short, is one that reading the text as JSON would only obscure. */
const WRONG_KIND = ["invalid_type", "invalid_value", "invalid_union"];

/**
 * Parses a value whose parts may have arrived as text, as they do from a form, a flag or a model.
 * Text is read as JSON only where the schema refuses it as text, so "0042" stays an order number.
 */
export function conform<T>(schema: z.ZodType<T>, value: Json): z.ZodSafeParseResult<T> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed;
  const decoded = parsed.error.issues
    .filter(({ code }) => WRONG_KIND.includes(code))
    .reduce((each, { path }) => decodeAt(each, path), value);
  return decoded === value ? parsed : conform(schema, decoded);
}

/** `value` with the text at a path read as JSON, or `value` itself if there is none to read. */
function decodeAt(value: Json, [key, ...rest]: readonly PropertyKey[]): Json {
  if (key === undefined) {
    const decoded = typeof value === "string" ? parseJson(value) : undefined;
    return decoded === undefined ? value : decoded;
  }
  const child = Array.isArray(value) ? value[Number(key)] : isObject(value) ? value[String(key)] : undefined;
  const decoded = child === undefined ? child : decodeAt(child, rest);
  if (decoded === undefined || decoded === child) return value;
  return Array.isArray(value)
    ? value.with(Number(key), decoded)
    : { ...(value as JsonObject), [key]: decoded };
}
