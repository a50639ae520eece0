import { HumanMessage, SystemMessage } from "@langchain/core/messages";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { modelsFromEnv } from "../../src/models/openai.js";
import { type Respond, startOpenAiServer } from "../fixtures/openai-server.js";

export const METHODS = ["functionCalling", "jsonSchema", "jsonMode", "prompt"] as const;
export const KEY = "a-key-for-tests";
export const QUICK = { backoffMs: 1 };

export const question = {
  messages: [new SystemMessage("You route tickets."), new HumanMessage("I was charged twice.")],
  output: {
    name: "route",
    description: "Who acts next.",
    schema: z.object({ role: z.enum(["billing", "shipping"]), why: z.string().default("no reason") }),
  },
};

export const BILLING = { role: "billing", why: "a charge" };

export const lookUp = {
  name: "look_up",
  description: "Finds an order.",
  parameters: {
    type: "object",
    properties: { id: { type: "string" }, verbose: { type: "boolean" } },
    required: ["id"],
  },
};

/** The real client, pointed at a loopback server that lasts for one test. */
export async function served(respond: Respond, env = {}) {
  const server = await startOpenAiServer(respond);
  onTestFinished(server.close);
  const chat = modelsFromEnv({ OPENAI_BASE_URL: server.url, OPENAI_API_KEY: KEY, ...env })?.default;
  if (!chat) throw new Error("A base URL should give a model.");
  return { ...server, chat };
}
