import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { Command } from "@langchain/langgraph";
import { memoryStorage, Runtime } from "baton";
import { bikeAgent } from "./agent.js";
import { bikes } from "./workflows/bikes/workflow.js";

const messages = [{ role: "user", content: "Please refund the deposit of BK-2041." }];

/** `review` stands for the time in which a person looks at the refund. */
export async function withAgent(model: BaseChatModel, review: () => Promise<void>) {
  const agent = bikeAgent(model);
  const thread = { configurable: { thread_id: "hire-1" } };
  await agent.invoke({ messages }, thread);
  await review();
  const run = await agent.invoke(new Command({ resume: { decisions: [{ type: "approve" }] } }), thread);
  return run.messages.at(-1)?.text;
}

export async function withBaton(model: BaseChatModel, review: () => Promise<void>) {
  const runtime = new Runtime({ workflows: [bikes], storage: memoryStorage(), models: { default: model } });
  let run = await runtime.start("bikes", { messages });
  await review();
  for (const { id } of run.pending) {
    run = await runtime.decide({ type: "approve", escalationId: id, by: "dana" });
  }
  return run.reply;
}
