import { Command, END, MemorySaver } from "@langchain/langgraph";
import { describe, expect, it } from "vitest";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { createGraph } from "../../src/graph/graph.js";
import { copyingEvents } from "../../src/runtime/host.js";
import { memoryStorage } from "../../src/runtime/storage/memory-storage.js";
import { inOrder, payment, proposing } from "../fixtures/team.js";

/** A paused graph, which a front end resumes with no runtime in between. */
async function paused(run = inOrder(proposing(10), proposing(20), { reply: "Done." }), effect = {}) {
  const { pay, paid } = payment(effect);
  const { claims, ledger } = memoryStorage();
  const workflow = defineWorkflow({
    name: "desk",
    roles: { payer: { purpose: "Pay.", proposes: [pay], run } },
  });
  const graph = createGraph(workflow, {
    claims,
    checkpointer: copyingEvents(new MemorySaver(), ledger.append),
  });
  const invoke = async (input) =>
    (await graph.invoke(input, { configurable: { thread_id: "t" } })).__interrupt__?.[0].value;
  const decisions = async () => (await ledger.read("t")).flatMap(({ payload }) => payload.decision ?? []);
  const request = await invoke({ messages: [{ role: "user", content: "Pay." }] });
  return { graph, invoke, paid, request, decisions, answer: (resume) => invoke(new Command({ resume })) };
}

const chatUi = (decision) => ({ decisions: [decision] });
const submit = (name, args) => chatUi({ type: "edit", edited_action: { name, args } });

describe("the interrupt", () => {
  it("has the shape that agent-chat-ui and agent-inbox render, with outside text as a code block", async () => {
    const { request } = await paused(undefined, { question: () => "Pay?\n![](http://127.0.0.1/x)" });

    expect(request).toMatchObject({
      action_requests: [{ name: "pay", args: { amount: 10 }, arguments: { amount: 10 } }],
      review_configs: [{ action_name: "pay", allowed_decisions: ["approve", "reject", "edit"] }],
    });
    expect(request.action_requests[0].description).toMatch(/^( {4}.*\n?)+$/);
  });

  it.each([
    ["agent-chat-ui", chatUi({ type: "approve" }), "approve", [10]],
    ["agent-chat-ui", submit("pay", { amount: "7" }), "edit", [7]],
    ["agent-chat-ui", chatUi({ type: "reject", message: "No." }), "reject", []],
    ["agent-inbox", [{ type: "accept", args: { action: "pay", args: { amount: "10" } } }], "approve", [10]],
    ["agent-inbox", [{ type: "accept", args: null }], "approve", [10]],
    ["agent-inbox", [{ type: "edit", args: { action: "pay", args: { amount: "7" } } }], "edit", [7]],
    ["agent-inbox", [{ type: "response", args: "Not due." }], "reject", []],
    ["agent-inbox", [{ type: "ignore", args: null }], "reject", []],
  ])("takes %s's %j, once, and leaves the next gate pending", async (by, resume, type, amounts) => {
    const { answer, paid, decisions } = await paused();
    const next = await answer(resume);
    expect((await answer(resume)).refusal).toContain("settled an earlier question");

    expect(paid.map(({ amount }) => amount)).toEqual(amounts);
    expect(await decisions()).toMatchObject([{ type, by }]);

    const [{ name, args }] = next.action_requests;
    expect(next.review_configs[0].allowed_decisions).toEqual(["reject", "edit"]);
    expect(await answer(submit(name, args))).toBeUndefined();
    expect(paid.at(-1)).toEqual({ amount: 20 });
  });

  it.each([
    ["another action's form", submit("refund", { amount: "7" }), "another question"],
    ["an edit that breaks the schema", submit("pay", { amount: "lots" }), "breaks the schema"],
    [
      "agent-inbox's edit of that kind",
      [{ type: "edit", args: { action: "pay", args: { amount: "" } } }],
      "breaks the schema",
    ],
    ["an edit that the precondition objects to", submit("pay", { amount: "400" }), "the till holds 300"],
    ["a reason that is too long", chatUi({ type: "reject", message: "x".repeat(2001) }), "2000"],
  ])("asks again after %s, with the reason", async (_, resume, reason) => {
    const precondition = ({ amount }) => (amount > 300 ? "the till holds 300" : undefined);
    const { answer, paid, request } = await paused(undefined, { precondition });
    await answer(resume);
    const again = await answer(resume);

    expect(again.pending).toEqual(request.pending);
    expect(again.action_requests[0].description).toContain(reason);
    expect(await answer(chatUi({ type: "approve" }))).not.toHaveProperty("refusal");
    expect(paid).toEqual([{ amount: 10 }]);
  });

  it("refuses two decisions for one question, and stays open", async () => {
    const { answer, paid } = await paused();
    await expect(answer({ decisions: [{ type: "approve" }, { type: "approve" }] })).rejects.toThrow();
    await answer(chatUi({ type: "approve" }));

    expect(paid).toEqual([{ amount: 10 }]);
  });

  it("refuses a bare approval from a stale page, once the proposal has been made again", async () => {
    const { answer, paid } = await paused(inOrder(proposing(5), { ...proposing(500), withdraws: ["pay"] }));
    await answer({ type: "message", text: "Make it 500." });

    expect((await answer(chatUi({ type: "approve" }))).refusal).toContain(
      "may be meant for another question",
    );
    expect(paid).toEqual([]);
  });

  it("takes the answer to a stuck step through its form", async () => {
    const { answer, decisions } = await paused(
      inOrder({ outcome: "failed", failure: "needs_judgement" }, {}),
    );
    await answer(submit("stuck", { answer: "Waive it." }));

    expect(await decisions()).toMatchObject([{ type: "answer", text: "Waive it." }]);
  });

  it("takes word on an effect in doubt, and no blank", async () => {
    const { answer, decisions } = await paused(inOrder(proposing(10), {}), {
      run: () => Promise.reject(new Error("lost")),
    });
    const [{ name }] = (await answer(chatUi({ type: "approve" }))).action_requests;
    expect((await answer(submit(name, { happened: "" }))).pending).toMatchObject([{ reason: "in_doubt" }]);
    await answer(submit(name, { happened: "yes" }));

    expect((await decisions()).at(-1)).toMatchObject({ type: "answer", happened: true });
  });
});

const thread = { configurable: { thread_id: "t" } };

describe.each([
  ["agent-chat-ui", (graph) => graph.invoke(new Command({ goto: END }), thread)],
  ["agent-inbox", (graph) => graph.updateState(thread, null, END)],
])("a thread that %s marks as resolved", (_, resolve) => {
  it("withdraws what waits, runs nothing, and takes the next message", async () => {
    const { graph, invoke, answer, paid } = await paused();
    await resolve(graph);
    const { values, next } = await graph.getState(thread);

    expect({ next, pending: values.pending }).toEqual({ next: [], pending: [] });
    expect(values.effects.at(-1)).toMatchObject({
      status: "withdrawn",
      outcome: expect.stringContaining("resolved"),
    });

    const [{ name, args }] = (await invoke({ messages: [{ role: "user", content: "Pay 20." }] }))
      .action_requests;
    await answer(submit(name, args));
    expect(paid).toEqual([{ amount: 20 }]);
  });

  it("goes on asking about an effect in doubt", async () => {
    const { graph, answer, decisions } = await paused(inOrder(proposing(10), {}), {
      run: () => Promise.reject(new Error("lost")),
    });
    const [{ name }] = (await answer(chatUi({ type: "approve" }))).action_requests;
    await resolve(graph);
    await answer(submit(name, { happened: "yes" }));

    expect((await decisions()).at(-1)).toMatchObject({ type: "answer", happened: true });
  });
});
