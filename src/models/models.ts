import type { BaseChatModel } from "@langchain/core/language_models/chat_models";

/** How a model is asked for structured output. Servers differ in which they take. */
export const OUTPUT_METHODS = ["functionCalling", "jsonSchema", "jsonMode", "prompt"] as const;
export type OutputMethod = (typeof OUTPUT_METHODS)[number];

export interface ModelSettings {
  /** Default: `functionCalling`, which every LangChain model with tools supports. */
  outputMethod?: OutputMethod;
  /** Tries for one answer, whatever went wrong with the one before. Default: 3. */
  attempts?: number;
  /** The first wait after a rate limit, a server error or a time-out. It doubles. Default: 1000. */
  backoffMs?: number;
  /** `false` never asks a model for a stream, so that a reply comes in one piece. Default: `true`. */
  streaming?: boolean;
}

export interface Models extends ModelSettings {
  /** Serves the roles, and the three below unless they are given. */
  default?: BaseChatModel;
  /** `null` reads the history by code alone. */
  intake?: BaseChatModel | null;
  controller?: BaseChatModel;
  /** Judges the checks that are written in words. */
  review?: BaseChatModel;
}
