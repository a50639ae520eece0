import { type Json, leavesOf } from "../../contracts/json.js";
import { occurs } from "../../packets/occurs.js";

/** Shorter values, such as "no" and 2, stand in almost any text. */
const SHORTEST = 3;

/** The values of a call that had to come from the history: its leaves that occur there. */
export function neededValues(args: Json, history: string): string[] {
  const values = new Set(leavesOf(args).map(String));
  return [...values].filter((value) => value.length >= SHORTEST).filter(standsIn(history));
}

/** A context is sufficient if this is empty. */
export function missingFrom(context: string, needed: readonly string[]): string[] {
  const isThere = standsIn(context);
  return needed.filter((value) => !isThere(value));
}

/** A value counts as written or as JSON escapes it. Python's logs hold all Chinese as `\u836f`. */
function standsIn(text: string): (value: string) => boolean {
  const unescaped = text.replace(/\\(u[\da-fA-F]{4}|["\\/bfnrt])/g, (code) => JSON.parse(`"${code}"`));
  return (value) => occurs(value, text) || occurs(value, unescaped);
}
