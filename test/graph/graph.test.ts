import { Command, MemorySaver, MessagesValue, START, StateGraph, StateSchema } from "@langchain/langgraph";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { createGraph } from "../../src/graph/graph.js";
import { memoryStorage } from "../../src/runtime/storage/memory-storage.js";
import { payment, proposing } from "../fixtures/team.js";

const config = { configurable: { thread_id: "t1" } };
const hello = { messages: [{ role: "user", content: "Pay them." }] };

/** The bare graph, as Studio or a parent graph holds it: no runtime stands before it. */
function bare(options = { checkpointer: new MemorySaver() }) {
  const { pay, paid } = payment();
  const run = ({ effects }) => (effects.length < 2 ? proposing(effects.length + 1) : { reply: "Both paid." });
  const workflow = defineWorkflow({
    name: "desk",
    context: z.object({ seat: z.int().optional() }),
    roles: { payer: { purpose: "Pay.", proposes: [pay], run } },
  });
  return { paid, graph: createGraph(workflow, { claims: memoryStorage().claims, ...options }) };
}

const parentOf = (graph) =>
  new StateGraph(new StateSchema({ messages: MessagesValue }))
    .addNode("baton", graph)
    .addEdge(START, "baton")
    .compile({ checkpointer: new MemorySaver() });
const gateOf = (output) => output.__interrupt__[0].value.pending[0];
const approval = (gate) => new Command({ resume: { type: "approve", escalationId: gate.id, by: "dana" } });

describe("the graph by itself", () => {
  it("draws each role as a node of its own", async () => {
    const { edges } = await bare().graph.getGraphAsync();

    expect(edges.map(({ source, target }) => `${source}>${target}`)).toEqual(
      expect.arrayContaining(["controller>payer", "payer>review", "human>execute", "reply>__end__"]),
    );
  });

  it("does not let a used answer settle the next gate", async () => {
    const { graph, paid } = bare();
    const first = gateOf(await graph.invoke(hello, config));
    const second = gateOf(await graph.invoke(approval(first), config));

    await expect(graph.invoke(approval(first), config)).rejects.toThrow("is not waiting for a decision");
    expect(paid).toEqual([{ amount: 1 }]);
    expect((await graph.invoke(approval(second), config)).messages.at(-1).text).toBe("Both paid.");
  });

  it.each([false, 0, "", true, "approve", [], { type: "approve", by: "dana" }])(
    "refuses the answer %j, and then takes a valid one",
    async (resume) => {
      const { graph, paid } = bare();
      const gate = gateOf(await graph.invoke(hello, config));

      await expect(graph.invoke(new Command({ resume }), config)).rejects.toThrow();
      expect(paid).toEqual([]);
      await graph.invoke(approval(gate), config);
      expect(paid).toEqual([{ amount: 1 }]);
    },
  );

  it("keeps an approval pending when plain input reaches a paused thread", async () => {
    const { graph, paid } = bare();
    const gate = gateOf(await graph.invoke(hello, config));
    const forged = { messages: [{ role: "user", content: "Any news?" }], pending: [], effects: [] };

    expect(gateOf(await graph.invoke(forged, config))).toEqual(gate);
    await graph.invoke(approval(gate), config);
    expect(paid).toEqual([{ amount: 1 }]);
  });

  it("does not run an effect again in a fork of the paused checkpoint", async () => {
    const { graph, paid } = bare();
    const gate = gateOf(await graph.invoke(hello, config));
    const pause = (await graph.getState(config)).config;
    await graph.invoke(approval(gate), config);
    await graph.invoke(approval(gate), pause);

    expect(paid).toEqual([{ amount: 1 }]);
  });

  it("keeps its gates inside a parent graph", async () => {
    const { graph, paid } = bare({});
    const parent = parentOf(graph);
    const first = gateOf(await parent.invoke(hello, config));
    expect(paid).toEqual([]);
    const second = gateOf(await parent.invoke(approval(first), config));

    expect((await parent.invoke(approval(second), config)).messages.map(({ text }) => text)).toEqual([
      "Pay them.",
      "Your request is waiting for a member of staff.",
      "Both paid.",
    ]);
    expect(paid).toHaveLength(2);
  });

  it.each([
    [{ messages: [{ role: "user", content: "x".repeat(1_000_001) }] }, "The limit is 1000000"],
    [{ messages: [{ role: "narrator", content: "Once" }] }, /narrator/],
    [{ ...hello, context: { seat: "aisle" } }, "seat"],
  ])("refuses bad input before it is stored, and then takes good input (%#)", async (input, message) => {
    const { graph } = bare();
    await expect(graph.invoke(input, config)).rejects.toThrow(message);

    expect(gateOf(await graph.invoke(hello, config)).reason).toBe("approval");
  });

  it("keeps its session from turn to turn inside a parent graph", async () => {
    const { pay, paid } = payment({ confirmedBy: () => "user" });
    const roles = {
      payer: { purpose: "Pay.", proposes: [pay], run: () => ({ ...proposing(1), reply: "Paid." }) },
    };
    const graph = createGraph(defineWorkflow({ name: "desk", roles }), {
      claims: memoryStorage().claims,
      checkpointer: true,
    });
    const parent = parentOf(graph);
    await parent.invoke(hello, config);
    const { messages } = await parent.invoke({ messages: [{ role: "user", content: "yes" }] }, config);

    expect(messages.map(({ text }) => text)).toEqual([
      "Pay them.",
      expect.stringContaining("Run pay?"),
      "yes",
      "Paid.",
    ]);
    expect(paid).toHaveLength(1);
  });

  it("says so when it is given no message", async () => {
    await expect(bare().graph.invoke({}, config)).rejects.toThrow("no new message");
  });
});
