import type { Fact } from "../contracts/fact.js";
import { type Json, leavesOf, parseJson } from "../contracts/json.js";
import { occurs } from "./occurs.js";
import { jsonLine } from "./one-line.js";
import { remembered } from "./remembered.js";

/** Words with single spaces between them, and nothing that has a meaning in a fact's line. */
const SIMPLE = /^[^\s\p{C}"=()[\]{}]+( [^\s\p{C}"=()[\]{}]+)*$/u;

/**
 * `key = value` or `key (subject) = value`. Then comes ` (said: "…")` if the value is a reading of the user's
 * words, or ` (before refund ran)` if an effect may have changed it since.
 */
export const renderFact = remembered((fact: Fact): string => {
  const subject = fact.subject === null ? "" : ` (${bareIfSimple(fact.subject)})`;
  const outdated = fact.outdatedBy ? ` (before ${bareIfSimple(fact.outdatedBy)} ran)` : "";
  return `${bareIfSimple(fact.key)}${subject} = ${renderValue(fact.value)}${renderQuote(fact)}${outdated}`;
});

function bareIfSimple(text: string): string {
  return SIMPLE.test(text) ? text : jsonLine(text);
}

/** The string "42" keeps its quotes, so that it is not read as a number. */
function renderValue(value: Json): string {
  return typeof value === "string" && parseJson(value) === undefined ? bareIfSimple(value) : jsonLine(value);
}

function renderQuote({ standing, value, source: { quote } }: Fact): string {
  if (standing !== "stated" || !quote) return "";
  const literal = leavesOf(value).every((leaf) => occurs(String(leaf), quote));
  return literal ? "" : ` (said: ${jsonLine(quote)})`;
}
