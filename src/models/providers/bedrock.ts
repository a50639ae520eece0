import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { z } from "zod";
import { clientFields, readEnv } from "../settings.js";
import { importPackage } from "./import-package.js";
import { joinTurns } from "./join-turns.js";

const Env = z.object({ AWS_REGION: z.string("expected a region such as us-east-1") });

/** AWS's own client finds the credentials, and any `AWS_ENDPOINT_URL`, in the process's environment. */
export async function bedrock(model: string, env: NodeJS.ProcessEnv): Promise<BaseChatModel> {
  const { ChatBedrockConverse } = await importPackage<typeof import("@langchain/aws")>("@langchain/aws");
  const chat = new ChatBedrockConverse({
    ...clientFields(model, env, { keyVariable: "your AWS identity", addressVariable: "AWS_REGION" }),
    region: readEnv(Env, { AWS_REGION: env.AWS_REGION || env.AWS_DEFAULT_REGION }).AWS_REGION,
    clientOptions: { maxAttempts: 1 },
  });
  // Converse wants the user and the assistant to take turns, and a note may follow a tool's result.
  chat.client.middlewareStack.add(
    (next) => (call) => {
      const { messages } = call.input as { messages: { role: string; content: object[] }[] };
      const input = { ...call.input, messages: joinTurns(messages, "content", (a, b) => a.role === b.role) };
      return next({ ...call, input: input as typeof call.input });
    },
    { step: "initialize" },
  );
  return chat;
}
