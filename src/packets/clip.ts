import { countTokens } from "./tokens.js";

/** No token is longer than this in ordinary text, so a longer text need not be counted to be cut. */
const CHARACTERS_PER_TOKEN = 8;

/** `text` on one line, cut to about `tokens` with an ellipsis. For accounts of things, never for evidence. */
export function clip(text: string, tokens: number): string {
  const line = text.replace(/[\s\u0085]+/g, " ").trim();
  let kept = [...line.slice(0, tokens * CHARACTERS_PER_TOKEN)];
  while (countTokens(kept.join("")) > tokens) kept = kept.slice(0, Math.floor(kept.length * 0.9));
  const clipped = kept.join("");
  return clipped === line ? line : `${clipped}…`;
}
