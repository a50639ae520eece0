import { isObject, type JsonObject, parseJson } from "../contracts/json.js";

/** Where an object or a thought opens, or a thought closes. */
const LANDMARK = /\{\s*["}]|<(\/?)(?:think|thinking|reasoning)>/gi;

/** The JSON objects in a model's text, in order, whatever thoughts, fences and prose surround them. */
export function findJson(text: string): JsonObject[] {
  return scan(text).objects.map(parseJson).filter(isObject);
}

/** A model's text less its thoughts. A tag that is quoted inside a JSON object is no thought, and stays. */
export function withoutThoughts(text: string): string {
  return scan(text).said;
}

function scan(text: string): { said: string; objects: string[] } {
  const landmarks = new RegExp(LANDMARK);
  let objects: string[] = [];
  let said = "";
  let from = 0;
  let isThinking = false;
  for (let match = landmarks.exec(text); match; match = landmarks.exec(text)) {
    const [, slash] = match;
    if (slash !== undefined) {
      if (!isThinking) said += text.slice(from, match.index);
      // A thought may close without opening, where the server's chat template wrote the first tag.
      if (slash && !isThinking) [said, objects] = ["", []];
      isThinking = !slash;
      from = landmarks.lastIndex;
    } else if (!isThinking) {
      // The search goes on after a broken object, never inside it: a part could pass for the whole.
      landmarks.lastIndex = endOfObject(text, match.index);
      objects.push(text.slice(match.index, landmarks.lastIndex));
    }
  }
  return { said: isThinking ? said : said + text.slice(from), objects };
}

export function endOfObject(text: string, start: number): number {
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
