import type { JsonObject } from "./json.js";

/** All that a stand-in's rules can see: the prompt that a language model would have been sent. */
export interface StandInPrompt {
  /** The name of the output that is asked for: `findings`, `route`, `return_packet` or `judgement`. */
  output: string;
  system: string;
  user: string;
  /**
   * The calls that it has made in answer to this prompt so far. Each `result` is the tool's own text, which rules
   * may parse as JSON, even where a language model would be shown a table of the same values.
   */
  calls: { name: string; args: JsonObject; result: string }[];
}

/** `text` is a reply to the user, which only a role can give. */
export type StandInAnswer =
  { output: object } | { calls: { name: string; args: JsonObject }[] } | { text: string };

/** Rules that answer in place of a language model, so that a workflow runs offline. */
export type StandInRules = (prompt: StandInPrompt) => StandInAnswer;
