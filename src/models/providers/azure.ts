import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { z } from "zod";
import { isFromGpt56 } from "../model-name.js";
import { openAiModel } from "../openai.js";
import { Address, Key, readEnv, Settings } from "../settings.js";

const Env = Settings.extend({
  AZURE_OPENAI_API_KEY: Key,
  AZURE_OPENAI_ENDPOINT: Address,
  AZURE_OPENAI_API_VERSION: z.string().default("v1"),
});

/** Azure's API is OpenAI's at another address, so the same clients serve. */
export function azure(deployment: string, env: NodeJS.ProcessEnv): BaseChatModel {
  const instance = env.AZURE_OPENAI_API_INSTANCE_NAME?.trim();
  const endpoint = env.AZURE_OPENAI_ENDPOINT?.trim() || (instance && `https://${instance}.openai.azure.com`);
  const given = readEnv(Env, { ...env, AZURE_OPENAI_ENDPOINT: endpoint });
  const api = given.BATON_OPENAI_API ?? (isFromGpt56(deployment) ? "responses" : "chat");
  // Azure's portal shows the endpoint bare, or with the path of one call.
  const root = given.AZURE_OPENAI_ENDPOINT.replace(/(?<!\/)\/(openai(\/.*)?)?$/, "");
  const isDated = /^\d/.test(given.AZURE_OPENAI_API_VERSION);
  const datedPath = api === "chat" ? `openai/deployments/${deployment}` : "openai";
  const server = {
    apiKey: given.AZURE_OPENAI_API_KEY,
    baseURL: `${root}/${isDated ? datedPath : "openai/v1"}`,
    defaultQuery: isDated ? { "api-version": given.AZURE_OPENAI_API_VERSION } : undefined,
    // The dated API would read a bearer token as one of Entra ID's.
    defaultHeaders: { "api-key": given.AZURE_OPENAI_API_KEY, authorization: null },
    variables: { keyVariable: "AZURE_OPENAI_API_KEY", addressVariable: "AZURE_OPENAI_ENDPOINT" },
  };
  return openAiModel(deployment, env, server, api);
}
