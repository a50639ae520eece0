import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { z } from "zod";
import { InputError, parseInput } from "../contracts/errors.js";
import { type Models, OUTPUT_METHODS } from "./models.js";
import { readEnv, Settings } from "./settings.js";

type Make = (model: string, env: NodeJS.ProcessEnv) => BaseChatModel | Promise<BaseChatModel>;

/** What may stand before the colon in a model's name. Each is loaded only when it is named. */
const PROVIDERS = new Map<string, () => Promise<Make>>([
  ["anthropic", async () => (await import("./providers/anthropic.js")).anthropic],
  ["azure", async () => (await import("./providers/azure.js")).azure],
  ["bedrock", async () => (await import("./providers/bedrock.js")).bedrock],
  ["google", async () => (await import("./providers/google.js")).google],
  ["ollama", async () => (await import("./providers/ollama.js")).ollama],
  ["openai", async () => (await import("./providers/openai.js")).openAi],
]);

/** LangChain's own names for two of them. */
const ALIASES = new Map([
  ["azure_openai", "azure"],
  ["google-genai", "google"],
]);

/** Splits `anthropic:NAME`. A name with any other colon, such as `llama3:8b`, has no provider. */
export function splitName(name: string): { provider?: string; model: string } {
  const [prefix = "", ...rest] = name.split(":");
  const provider = ALIASES.get(prefix.toLowerCase()) ?? prefix.toLowerCase();
  if (rest.length === 0 || !PROVIDERS.has(provider)) return { model: name };
  const model = rest.join(":").trim();
  if (!model) throw new InputError(`"${name}" names no model. Write it as ${provider}:NAME.`);
  return { provider, model };
}

/** The model of a name. A bare name is a model on the Chat Completions server of `OPENAI_BASE_URL`. */
export async function loadModel(name: string, env: NodeJS.ProcessEnv): Promise<BaseChatModel> {
  const { provider = "", model } = splitName(name);
  const make = await PROVIDERS.get(provider)?.();
  const chat = make ? await make(model, env) : await compatibleModel({ ...env, BATON_MODEL: name });
  if (chat) return chat;
  throw new InputError(
    `The model "${name}" needs OPENAI_API_KEY or OPENAI_BASE_URL, or its provider before a colon: one of ${[...PROVIDERS.keys()].join(", ")}.`,
  );
}

async function compatibleModel(env: NodeJS.ProcessEnv) {
  return (await import("./openai.js")).modelsFromEnv(env)?.default;
}

const Choice = z.custom<string | BaseChatModel>(
  (value) => (typeof value === "string" ? value.trim() !== "" : "_llmType" in Object(value)),
  'expected a name such as "anthropic:NAME", or a LangChain chat model',
);

/** `Models`, in which a name may stand for each model. */
export const ModelsConfig = z.strictObject({
  default: Choice.optional(),
  intake: Choice.nullish(),
  controller: Choice.optional(),
  review: Choice.optional(),
  outputMethod: z.enum(OUTPUT_METHODS).optional(),
  attempts: z.int().positive().optional(),
  backoffMs: z.number().nonnegative().optional(),
  streaming: z.boolean().optional(),
});
export type ModelsConfig = z.infer<typeof ModelsConfig>;

/** The models that `config` and the environment name. Where both give a setting, the environment wins. */
export async function loadModels(
  config: ModelsConfig = {},
  env: NodeJS.ProcessEnv = process.env,
): Promise<Models> {
  const given = parseInput(ModelsConfig, config, "The models");
  const { BATON_MODEL, BATON_OUTPUT_METHOD, BATON_MODEL_STREAMING } = readEnv(Settings, env);
  const load = async <Other>(choice: string | Other) =>
    typeof choice === "string" ? loadModel(choice, env) : choice;
  // A bare name in the environment alone needs no key, since the stand-in then runs.
  const isChosen = given.default || splitName(BATON_MODEL ?? "").provider;
  return {
    ...given,
    default: isChosen ? await load(BATON_MODEL ?? given.default) : await compatibleModel(env),
    intake: await load(given.intake),
    controller: await load(given.controller),
    review: await load(given.review),
    outputMethod: BATON_OUTPUT_METHOD ?? given.outputMethod ?? "functionCalling",
    streaming: BATON_MODEL_STREAMING ? BATON_MODEL_STREAMING === "on" : (given.streaming ?? true),
  };
}
