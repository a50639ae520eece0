import { z } from "zod";
import { parseInput } from "../contracts/errors.js";
import { OUTPUT_METHODS } from "./models.js";

export const Key = z
  .string("expected a key")
  .regex(/^[!-~]+$/, "expected a key with no spaces or special characters");

export const Address = z
  .url({ protocol: /^https?$/, error: "expected a URL that starts with http:// or https://" })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "put the password in the key's variable, not in the URL");

/** The providers whose cache keys and marks a compatible server may take. A model's `metadata.promptCache` names one. */
const PROMPT_CACHES = ["auto", "openai", "anthropic", "off"] as const;

const MILLISECONDS = "expected a whole number of milliseconds, from 1 to 3600000";

/** Baton's own variables. Those of a provider stand in its file. */
export const Settings = z.object({
  BATON_MODEL: z.string().optional(),
  BATON_OUTPUT_METHOD: z.enum(OUTPUT_METHODS).optional(),
  BATON_MODEL_TIMEOUT_MS: z.coerce
    .number(MILLISECONDS)
    .int(MILLISECONDS)
    .min(1, MILLISECONDS)
    .max(3_600_000, MILLISECONDS)
    .default(120_000),
  BATON_MODEL_STREAMING: z.enum(["on", "off"]).optional(),
  BATON_PROMPT_CACHE: z.enum(PROMPT_CACHES).default("auto"),
  BATON_REASONING_EFFORT: z.string().optional(),
  BATON_OPENAI_API: z.enum(["chat", "responses"]).optional(),
});

/** Reads the variables that `schema` names. An empty one counts as unset. */
export function readEnv<Shape extends z.ZodRawShape>(schema: z.ZodObject<Shape>, env: NodeJS.ProcessEnv) {
  const given = Object.keys(schema.shape).map((name) => [name, env[name]?.trim() || undefined]);
  return parseInput(schema, Object.fromEntries(given), "The environment");
}

/** What every client that Baton makes is given. `send` and `diagnose` read the metadata. */
export function clientFields(model: string, env: NodeJS.ProcessEnv, variables?: Variables) {
  const { BATON_PROMPT_CACHE: promptCache, BATON_MODEL_TIMEOUT_MS: timeoutMs } = readEnv(Settings, env);
  return { model, maxRetries: 0, metadata: { promptCache, timeoutMs, ...variables } };
}

/** What an error should tell a user to check, in place of OpenAI's variables. */
export interface Variables {
  keyVariable: string;
  addressVariable: string;
}
