import { isObject, parseUnrounded } from "../contracts/json.js";

/** The fields of an object. Anything else has none, so that a path into a log can be followed without checks. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return isObject(value) ? value : {};
}

export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Exports and span attributes often hold JSON as text. Other text is returned as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{"]/.test(value)) return value;
  try {
    return decoded(parseUnrounded(value));
  } catch {
    return value;
  }
}
