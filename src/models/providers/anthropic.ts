import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { z } from "zod";
import { checkedFetch } from "../checked-fetch.js";
import { Address, clientFields, Key, readEnv } from "../settings.js";
import { importPackage } from "./import-package.js";

const Env = z.object({ ANTHROPIC_API_KEY: Key, ANTHROPIC_BASE_URL: Address.optional() });

export async function anthropic(model: string, env: NodeJS.ProcessEnv): Promise<BaseChatModel> {
  const { ChatAnthropic } =
    await importPackage<typeof import("@langchain/anthropic")>("@langchain/anthropic");
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = readEnv(Env, env);
  return new ChatAnthropic({
    ...clientFields(model, env, { keyVariable: "ANTHROPIC_API_KEY", addressVariable: "ANTHROPIC_BASE_URL" }),
    apiKey: ANTHROPIC_API_KEY,
    anthropicApiUrl: ANTHROPIC_BASE_URL,
    clientOptions: { fetch: checkedFetch },
  });
}
