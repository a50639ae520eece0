import { isObject, type JsonObject, parseJson } from "../contracts/json.js";

/** Some servers leave out the opening tag, since their chat template has already written it. */
const THOUGHT = /^.*?<\/(?:think|thinking|reasoning)>/is;
const UNFINISHED_THOUGHT = /^\s*<(?:think|thinking|reasoning)>/i;

/** The JSON objects in a model's text, in order, whatever thoughts, fences and prose surround them. */
export function findJson(text: string): JsonObject[] {
  const whole = parseJson(text);
  if (isObject(whole)) return [whole];
  const spoken = /^\s*(\{|```)/.test(text) ? text : text.replace(THOUGHT, "");
  if (UNFINISHED_THOUGHT.test(spoken)) return [];

  const found: JsonObject[] = [];
  const opening = /\{\s*["}]/g;
  for (let match = opening.exec(spoken); match; match = opening.exec(spoken)) {
    // The search goes on after a broken object, never inside it: a part could pass for the whole.
    opening.lastIndex = endOfObject(spoken, match.index);
    const value = parseJson(spoken.slice(match.index, opening.lastIndex));
    if (isObject(value)) found.push(value);
  }
  return found;
}

function endOfObject(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === "{") depth++;
    else if (!inString && character === "}" && --depth === 0) return at + 1;
  }
  return text.length;
}
