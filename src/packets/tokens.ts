import { countTokens as count } from "gpt-tokenizer/encoding/o200k_base";

/** Text that looks like a special token, such as `<|endoftext|>`, is counted as the text that it is. */
const AS_TEXT = { disallowedSpecial: new Set<string>() };

/** The number of `o200k_base` tokens in `text`. */
export function countTokens(text: string): number {
  return count(text, AS_TEXT);
}
