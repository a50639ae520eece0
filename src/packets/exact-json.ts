import type { Json } from "../contracts/json.js";
import { INPUT_LIMITS } from "../contracts/limits.js";

/** A number, `true`, `false` or `null`, exactly as it was written. */
export interface Literal {
  literal: string;
}
export type Fields = Map<string, Value>;
export type Value = string | Literal | Value[] | Fields;

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}"]+/g;

/**
 * The JSON in `text`, or `undefined` if it holds none. `JSON.parse` would round a long id, turn 1.50 into 1.5 and
 * reorder numeric keys. JSON that repeats a key or is nested too deeply counts as text, so that nothing is lost.
 */
export function parseExact(text: string): Value | undefined {
  let tokens: string[] = [];
  let next = 0;

  function read(depth: number): Value {
    if (depth > INPUT_LIMITS.nesting) throw new RangeError("nested too deeply");
    const token = tokens[next++] as string;
    if (token[0] === '"') return token.includes("\\") ? JSON.parse(token) : token.slice(1, -1);
    if (token !== "[" && token !== "{") return { literal: token };
    const items: Value[] = [];
    while (tokens[next] !== "]" && tokens[next] !== "}") items.push(read(depth + 1));
    next += 1;
    if (token === "[") return items;
    const fields: Fields = new Map();
    for (let at = 0; at < items.length; at += 2) fields.set(items[at] as string, items[at + 1] as Value);
    if (fields.size * 2 < items.length) throw new RangeError("a key is repeated");
    return fields;
  }

  try {
    JSON.parse(text); // This checks the syntax, so `read` need not.
    tokens = text.match(TOKEN) ?? [];
    return read(0);
  } catch {
    return undefined;
  }
}

export function isFields(value: Value | undefined): value is Fields {
  return value instanceof Map;
}

export function isScalar(value: Value): value is string | Literal {
  return !isFields(value) && !Array.isArray(value);
}

/** `value` as ordinary JSON, in which a whole number that is too long to be exact becomes a string. */
export function toJson(value: Value): Json {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(toJson);
  if (isFields(value)) return Object.fromEntries([...value].map(([name, inner]) => [name, toJson(inner)]));
  return /^-?\d{16,}$/.test(value.literal) ? value.literal : JSON.parse(value.literal);
}
