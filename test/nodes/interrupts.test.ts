import { tool } from "@langchain/core/tools";
import { interrupt, START, StateGraph } from "@langchain/langgraph";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { threadOf } from "../fixtures/bare-graph.js";
import { calling, chatOf } from "../fixtures/chat.js";
import { inOrder, payment, proposing, sessionOf } from "../fixtures/team.js";

const unlock = tool(() => `Opened by ${interrupt("Which code?")}.`, {
  name: "unlock",
  description: "Open the account.",
  schema: z.object({}),
});
const desk = (role) => defineWorkflow({ name: "desk", roles: { clerk: { purpose: "Serve.", ...role } } });
const byTool = { tools: [unlock], run: async (_, kit) => ({ reply: await kit.call(unlock, {}) }) };
const asking = () => ({ reply: `Opened by ${interrupt("Which code?")}.` });
const ownGraph = new StateGraph(z.object({ goal: z.string(), reply: z.string() }))
  .addNode("ask", asking)
  .addEdge(START, "ask")
  .compile();

describe("interrupt() in a workflow's code", () => {
  it.each([
    ["a tool that code calls", byTool],
    ["a role's code", { run: asking }],
    ["a role that is a graph", { run: ownGraph.pipe(({ reply }) => ({ reply })) }],
  ])("pauses in %s, and goes on with an answer that comes a day later", async (_, role) => {
    let now = Date.now();
    const { say, resume } = threadOf(desk(role), { clock: () => new Date(now) });

    expect((await say("Open it.")).asked).toBe("Which code?");
    now += 86_400_000;
    expect((await resume("77")).reply).toBe("Opened by 77.");

    const [{ id }] = (await say("And again.")).__interrupt__;
    now += 86_400_000;
    expect((await resume({ [id]: "78" })).reply).toBe("Opened by 78.");
  });

  it("pauses in a tool that a model calls, and the model is not told of an error", async () => {
    const workflow = desk({ instructions: "Serve.", tools: [unlock] });
    const { models, play } = await chatOf(workflow);
    const { say, resume } = threadOf(workflow, { models });

    expect((await play(() => say("Open it."), [calling("unlock")])).asked).toBe("Which code?");
    const goOn = ({ body }) => {
      const { role, content } = body.messages.at(-1);
      return role === "tool" ? { text: content } : calling("unlock");
    };
    expect((await play(() => resume("77"), [goOn, goOn])).reply).toBe("Opened by 77.");
  });

  it("goes to staff under the runtime, with what it asked", async () => {
    const { pending } = await sessionOf(desk(byTool)).start();

    expect(pending).toMatchObject([
      { reason: "stuck", question: expect.stringContaining('interrupt("Which code?")') },
    ]);
  });

  it("leaves an effect in doubt, and says that it cannot pause there", async () => {
    const { pay } = payment({ run: () => interrupt("Sure?") });
    const { say, decide } = threadOf(desk({ proposes: [pay], run: inOrder(proposing(1), {}) }));
    const { question } = await decide((await say("Pay.")).question, "approve");

    expect(question).toMatchObject({
      reason: "in_doubt",
      question: expect.stringContaining("pauses only a tool or a role"),
    });
  });
});
