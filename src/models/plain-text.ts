import { endOfObject, withoutThoughts } from "./find-json.js";

/** The words of a reply: its text, less its thoughts and the white space around it. */
export function plainText(text: string): string {
  return withoutThoughts(text).trim();
}

/**
 * The part of an unfinished reply that is sure to be its words. The rest may yet turn out to be a think tag,
 * trailing white space, or JSON that is meant for the code.
 */
export function settledText(soFar: string): string {
  return splitOffJson(withoutThoughts(soFar).replace(/<\/?[a-z]{0,9}$/i, "")).prose;
}

/** Splits off the JSON object, bare or fenced, whole or only begun, that ends a text on lines of its own. */
export function splitOffJson(text: string): { prose: string; json: string } {
  const openings = [...text.matchAll(/^[^\S\n]*[`{]/gm)].map(({ index }) => index);
  const start = openings.find((index) => mayBeOneObject(text.slice(index).trim())) ?? text.length;
  return { prose: text.slice(0, start).trim(), json: text.slice(start).trim() };
}

function mayBeOneObject(text: string): boolean {
  if ("```json".startsWith(text.toLowerCase())) return true;
  const body = text.replace(/^```(json)?\s*/i, "");
  return /^\{\s*(["}]|$)/.test(body) && "```".startsWith(body.slice(endOfObject(body, 0)).trim());
}
