import { configure } from "safe-stable-stringify";
import { z } from "zod";
import { INPUT_LIMITS } from "./limits.js";

export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };
export type Leaf = string | number | boolean;

/** Data that comes back from a checkpoint exactly as it went in. */
export const Json = z.unknown().superRefine((value, context) => {
  const fault = findFault(value, 0);
  if (fault) context.addIssue(fault);
}) as z.ZodType<Json, unknown>;

export const JsonObject = z.record(z.string(), Json);

function findFault(value: unknown, depth: number): string | undefined {
  if (value === null || typeof value === "string" || typeof value === "boolean") return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : `${value} is not a JSON number`;
  if (depth >= INPUT_LIMITS.nesting) return `nested deeper than the limit of ${INPUT_LIMITS.nesting} levels`;
  if (!Array.isArray(value) && !isObject(value)) return "expected JSON: no Date, BigInt, class or undefined";
  // The checkpointer would revive this shape as a class instance, and fail to load the session.
  if (isObject(value) && typeof value.lc === "number" && typeof value.type === "string") {
    return 'an object with the keys "lc" and "type" is reserved by LangChain: pass it as text';
  }
  for (const child of Object.values(value)) {
    // An undefined field is dropped, which reads the same. An undefined item would come back as null.
    const fault = child === undefined && isObject(value) ? undefined : findFault(child, depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

export function isObject(value: unknown): value is JsonObject {
  if (typeof value !== "object" || value === null) return false;
  return [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;

/** `JSON.parse`, but a whole number whose digits that would change, such as a 64-bit id, becomes a string. */
export function parseUnrounded(text: string): unknown {
  const value = JSON.parse(text);
  if (!/\d{16}/.test(text)) return value;
  const isRounded = (token: string) => /^-?\d{16,}$/.test(token) && String(Number(token)) !== token;
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? `"${token}"` : token)));
}

/** The JSON that `text` holds, or `undefined` if it holds none that `Json` accepts. */
export function parseJson(text: string): Json | undefined {
  try {
    return Json.safeParse(parseUnrounded(text)).data;
  } catch {
    return undefined;
  }
}

export function leavesOf(value: Json | undefined): Leaf[] {
  if (value === null || value === undefined) return [];
  return typeof value === "object" ? Object.values(value).flatMap(leavesOf) : [value];
}

/** Unlike `JSON.stringify`, it throws on neither a BigInt nor a cycle, which a tool or an effect may return. */
const stringify = configure({ deterministic: false });

/** A string as it is, and anything else as JSON. */
export function textOf(value: unknown): string {
  return typeof value === "string" ? value : (stringify(value) ?? "");
}
