import { AIMessage, HumanMessage, RemoveMessage, ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { REMOVE_ALL_MESSAGES } from "@langchain/langgraph";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { StandInModel } from "../../src/models/stand-in.js";
import { threadOf } from "../fixtures/bare-graph.js";
import { chatOf } from "../fixtures/chat.js";
import { inOrder, payment, proposing } from "../fixtures/team.js";

const CARD = "4000 1234 5678 9017";
const secret = () => new HumanMessage({ id: "secret", content: `Charge my card ${CARD}.` });
const removal = (id = "secret") => new RemoveMessage({ id });
const next = () => new HumanMessage("Which card will you charge?");
const desk = (role, rest = {}) =>
  defineWorkflow({ name: "desk", roles: { clerk: { purpose: "Serve.", ...role } }, ...rest });

describe.each([
  ["removed", removal, 5],
  ["removed with all the rest", () => removal(REMOVE_ALL_MESSAGES), 4],
  ["replaced by its id", () => new HumanMessage({ id: "secret", content: "Charge my card [hidden]." }), 6],
])("a message that is %s", (_, change, length) => {
  it.each([
    ["beside the next message", async () => [change()]],
    ["by input of its own", ({ invoke }) => invoke({ messages: [change()] }).then(() => [])],
    [
      "by updateState",
      ({ graph, config }) => graph.updateState(config, { messages: [change()] }).then(() => []),
    ],
  ])("%s reaches no later request, and the thread goes on", async (_, takeOut) => {
    const workflow = desk({ instructions: "Serve." });
    const { models, play, bodies } = await chatOf(workflow);
    const thread = threadOf(workflow, { models });
    await play(() => thread.invoke({ messages: [secret()] }), ["Not here, please."]);
    const messages = [...(await takeOut(thread)), next()];
    await play(() => thread.invoke({ messages }), ["The one on file."]);
    const last = await play(() => thread.say("Thanks."), ["You are welcome."]);

    const later = JSON.stringify(bodies().slice(1));
    expect(later).not.toContain(CARD);
    expect(later).toContain("Which card will you charge?");
    expect(last.messages).toHaveLength(length);
    expect(last.reply).toBe("You are welcome.");
  });
});

describe("a removal", () => {
  it("takes with it the facts and the tool's result that came from the messages", async () => {
    const findCard = tool(() => "", { name: "findCard", description: "Find it.", schema: z.object({}) });
    const facts = {
      "card.given": { schema: z.string(), about: "The card that the user gave." },
      "card.stored": { schema: z.string(), about: "The card on file.", from: findCard },
    };
    const envelopes = [];
    const run = (envelope) => {
      envelopes.push(envelope);
      return { reply: "Noted." };
    };
    const finding = { key: "card.given", value: CARD, quote: `Charge my card ${CARD}.` };
    const intake = new StandInModel(() => ({ output: { facts: envelopes.length ? [] : [finding] } }));
    const workflow = desk({ run, needs: { optional: ["card.*"] } }, { facts });
    const { invoke } = threadOf(workflow, { models: { intake } });
    const call = new AIMessage({ content: "", tool_calls: [{ id: "c", name: "findCard", args: {} }] });
    const result = new ToolMessage({ id: "result", tool_call_id: "c", content: `{"stored": "${CARD}"}` });
    await invoke({ messages: [call, result, secret()] });
    await invoke({ messages: [removal(), removal("result"), next()] });

    expect(envelopes[0].facts).toHaveLength(2);
    expect(JSON.stringify(envelopes[1])).not.toContain(CARD);
  });

  it("by updateState leaves a question waiting", async () => {
    const { pay, paid } = payment();
    const { graph, config, invoke, decide } = threadOf(
      desk({ proposes: [pay], run: inOrder(proposing(5), {}) }),
    );
    const { question } = await invoke({ messages: [secret()] });
    await graph.updateState(config, { messages: [removal()] });
    await decide(question, "approve");

    expect(paid).toEqual([{ amount: 5 }]);
  });

  it("does not keep a yes from answering the request before it", async () => {
    const { pay, paid } = payment({ confirmedBy: () => "user" });
    const { invoke } = threadOf(desk({ proposes: [pay], run: inOrder(proposing(5), {}) }));
    await invoke({ messages: [secret()] });
    await invoke({ messages: [removal(), new HumanMessage("yes")] });

    expect(paid).toEqual([{ amount: 5 }]);
  });
});
