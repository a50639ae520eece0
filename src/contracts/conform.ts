import type { z } from "zod";
import { isObject, type Json, parseJson } from "./json.js";

/**
 * Parses a value whose parts may have arrived as text, as they do from a form, a flag or a model.
 * Text is read as JSON only where the schema refuses it as text, so "0042" stays an order number.
 */
export function conform<T>(schema: z.ZodType<T>, value: Json): z.ZodSafeParseResult<T> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed;
  return schema.safeParse(parsed.error.issues.reduce((each, { path }) => decodeAt(each, path), value));
}

function decodeAt(value: Json, [key, ...rest]: readonly PropertyKey[]): Json {
  if (key === undefined) {
    const decoded = typeof value === "string" ? parseJson(value) : undefined;
    return decoded === undefined ? value : decoded;
  }
  const child = isObject(value) ? value[String(key)] : undefined;
  return isObject(value) && child !== undefined ? { ...value, [key]: decodeAt(child, rest) } : value;
}
