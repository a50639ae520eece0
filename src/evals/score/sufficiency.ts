import { type Json, leavesOf } from "../../contracts/json.js";
import { occurs } from "../../packets/occurs.js";

/** Shorter values, such as "no" and 2, stand in almost any text. */
const SHORTEST = 3;

/** The values of a call that had to come from the history: its leaves that occur there. */
export function neededValues(args: Json, history: string): string[] {
  const values = new Set(leavesOf(args).map(String));
  return [...values].filter((value) => value.length >= SHORTEST && occurs(value, history));
}

/** A context is sufficient if this is empty. */
export function missingFrom(context: string, needed: readonly string[]): string[] {
  return needed.filter((value) => !occurs(value, context));
}
