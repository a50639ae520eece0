import { MemorySaver, MessagesValue, START, StateGraph, StateSchema } from "@langchain/langgraph";
import { describe, expect, it } from "vitest";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { threadOf } from "../fixtures/bare-graph.js";
import { payment, proposing } from "../fixtures/team.js";

/** A thread whose role pays the amount that `order` holds, and a checkpoint from before it was asked to. */
async function desk(effect = {}, options = {}) {
  const { pay, paid } = payment(effect);
  const order = { amount: 0 };
  const workflow = defineWorkflow({
    name: "desk",
    roles: {
      payer: { purpose: "Pay.", proposes: [pay], run: () => (order.amount ? proposing(order.amount) : {}) },
    },
    route: ({ after }) => ({ to: after === "message" ? ["payer"] : [] }),
  });
  const thread = threadOf(workflow, options);
  const before = "checkpointer" in options ? undefined : await thread.say("Hello.").then(thread.checkpoint);
  order.amount = 45;
  return { ...thread, paid, order, before };
}

describe("a fork from before a proposal that has run", () => {
  it.each([
    [45, "the same arguments"],
    [40, "other arguments"],
  ])("warns the approver of %d, and runs only on their word", async (amount, which) => {
    const { say, decide, before, order, paid } = await desk();
    const first = await say("Pay.");
    await decide(first.question, "approve");
    order.amount = amount;
    const { question } = await say("Please pay.", before);

    expect(first.question.question).toBe("Run pay?");
    expect(question.question).toContain(
      `already run on another branch of this thread, with ${which}, and returned "paid"`,
    );
    expect(paid).toHaveLength(1);
    await decide(question, "approve");
    expect(paid).toEqual([{ amount: 45 }, { amount }]);
    expect((await say("Once more.")).question.question).toBe("Run pay?");
  });

  it("warns of a run that never reported back", async () => {
    const { say, decide, before } = await desk({ run: () => Promise.reject(new Error("lost")) });
    await decide((await say("Pay.")).question, "approve");

    expect((await say("Please pay.", before)).question.question).toContain("never reported back");
  });

  it("asks staff where it would have asked the user", async () => {
    const { say, before, paid } = await desk({ confirmedBy: () => "user" });
    await say("Pay.");
    await say("yes");
    const { question } = await say("Please pay.", before);
    await say("yes");

    expect(question.question).toContain("already run");
    expect(paid).toHaveLength(1);
  });

  it("takes a harmless effect's outcome from the first run, and runs a later or a different one", async () => {
    const { say, state, before, order, paid } = await desk({ risk: "harmless" });
    await say("Pay.");
    await say("Please pay.", before);
    expect((await state()).effects.at(-1)).toMatchObject({ status: "done", outcome: "paid" });
    expect(paid).toHaveLength(1);

    await say("Once more.");
    order.amount = 40;
    await say("Pay less.", before);
    expect(paid.map(({ amount }) => amount)).toEqual([45, 45, 40]);
  });

  it("asks again if the other branch ran it while this one waited", async () => {
    const { say, decide, checkpoint, before, paid } = await desk();
    const waiting = await say("Pay.");
    const pause = await checkpoint();
    await decide((await say("Please pay.", before)).question, "approve");
    const { question } = await decide(waiting.question, "approve", {}, pause);

    expect(question.question).toContain("already run");
    expect(paid).toHaveLength(1);
  });
});

describe("a replay of a pause", () => {
  it.each([
    ["reject", {}],
    ["edit", { args: { amount: 7 } }],
  ])("refuses %s once the effect has run, and takes the first decision again", async (type, more) => {
    const { say, decide, checkpoint, state, paid } = await desk();
    const { question } = await say("Pay.");
    const pause = await checkpoint();
    await decide(question, "approve");

    expect((await decide(question, type, more, pause)).asked.refusal).toContain("already started");
    await decide(question, "approve");
    expect((await state()).effects.at(-1).status).toBe("done");
    expect(paid).toEqual([{ amount: 45 }]);
  });

  it("uses each new decision while nothing has run", async () => {
    const { say, decide, checkpoint, state, paid } = await desk();
    const { question } = await say("Pay.");
    const pause = await checkpoint();
    await decide(question, "reject", { reason: "Too much." });
    await decide(question, "reject", { reason: "Too late." }, pause);
    expect((await state()).effects.at(-1).outcome).toContain("Too late.");

    await decide(question, "edit", { args: { amount: 7 } }, pause);
    expect(paid).toEqual([{ amount: 7 }]);
  });

  it("uses a new decision that is given by the interrupt's id", async () => {
    const { say, decide, resume, checkpoint, paid } = await desk();
    const { question, __interrupt__ } = await say("Pay.");
    const pause = await checkpoint();
    await decide(question, "reject");
    await resume(
      { [__interrupt__[0].id]: { type: "approve", escalationId: question.id, by: "dana" } },
      pause,
    );

    expect(paid).toEqual([{ amount: 45 }]);
  });

  it("does not let a user's no hide that their yes took hold", async () => {
    const { say, checkpoint, state, paid } = await desk({ confirmedBy: () => "user" });
    await say("Pay.");
    const asked = await checkpoint();
    await say("yes");
    await say("no", asked);

    expect((await state()).effects.at(-1).status).toBe("done");
    expect(paid).toHaveLength(1);
  });
});

it("runs a harmless effect in each call of a subgraph that keeps no session", async () => {
  const { graph, config, paid } = await desk({ risk: "harmless" }, { checkpointer: undefined });
  const parent = new StateGraph(new StateSchema({ messages: MessagesValue }))
    .addNode("baton", graph)
    .addEdge(START, "baton")
    .compile({ checkpointer: new MemorySaver() });
  for (const content of ["Pay.", "Again."])
    await parent.invoke({ messages: [{ role: "user", content }] }, config);

  expect(paid).toHaveLength(2);
});
