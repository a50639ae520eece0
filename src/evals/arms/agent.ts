import { graphArm } from "./graph-arm.js";

/** What a team would use in Baton's place: one agent with every tool and the whole history. */
export const agentArm = graphArm("agent", async ({ model, tools, instructions }) => {
  const { createAgent } = await import("langchain");
  return createAgent({ model, tools, systemPrompt: instructions });
});
