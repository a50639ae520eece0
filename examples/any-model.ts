import type { ModelsConfig } from "baton";
import { rooms } from "./smallest-workflow.js";

// The roles get a strong model, and the small jobs cheap ones. `BATON_MODEL` would replace the first.
export const models = {
  default: "anthropic:claude-sonnet-5",
  controller: "anthropic:claude-haiku-4-5",
  review: "anthropic:claude-haiku-4-5",
  intake: "ollama:llama3.1:8b",
} satisfies ModelsConfig;

// This is a baton.config.ts. In a program of your own, give `Runtime` the result of `await loadModels(models)`.
export default { workflows: [rooms], models };
