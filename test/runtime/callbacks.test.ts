import { awaitAllCallbacks } from "@langchain/core/callbacks/promises";
import { RunnableLambda } from "@langchain/core/runnables";
import { tool } from "@langchain/core/tools";
import { RunCollectorCallbackHandler } from "@langchain/core/tracers/run_collector";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { calling, chatOf } from "../fixtures/chat.js";
import { payment } from "../fixtures/team.js";

const balance = tool(() => "9 is due", {
  name: "balance",
  description: "What is due.",
  schema: z.object({}),
});
const allRuns = (run) => [run, ...run.child_runs.flatMap(allRuns)];

async function traced(effect, ...others) {
  const tracer = new RunCollectorCallbackHandler();
  const roles = { clerk: { purpose: "Take payments.", tools: [balance], proposes: [payment(effect).pay] } };
  const chat = await chatOf(defineWorkflow({ name: "till", roles }), { callbacks: [tracer, ...others] });
  const traces = () => awaitAllCallbacks().then(() => tracer.tracedRuns.map(allRuns));
  return { chat, traces };
}

const workIn = (runs) =>
  runs
    .filter(({ run_type }) => run_type !== "chain")
    .map(
      ({ run_type, name, extra }) =>
        `${run_type === "llm" ? "model" : name} ${extra.metadata.baton_handoff_id}`,
    );

test("each turn is one trace, whose runs name the session and the ledger's handoffs", async () => {
  const { chat, traces } = await traced({ risk: "harmless" });
  await chat.say("Pay.", calling("balance"), calling("pay", { amount: 9 }), "Paid.");
  await chat.say("Thanks.", "Goodbye.");

  const [a, b, c] = (await chat.session.envelopes()).map(({ handoffId }) => handoffId);
  expect((await traces()).map(workIn)).toEqual([
    [`model ${a}`, `balance ${a}`, `model ${a}`, `pay ${a}`, `model ${b}`],
    [`model ${c}`],
  ]);
  expect((await traces()).map(([root]) => root.name)).toEqual(["till", "till"]);
  expect(new Set((await traces()).flat().map(({ extra }) => extra.metadata.session_id))).toEqual(
    new Set(["s1"]),
  );
});

test("an approved effect is in the decision's trace, with its arguments, its error and what it called", async () => {
  const bank = RunnableLambda.from(() => Promise.reject(new Error("the bank is shut")));
  const { chat, traces } = await traced({ run: () => bank.invoke({}, { runName: "bank" }) });
  const { pending } = await chat.say("Pay.", calling("pay", { amount: 9 }));
  await chat.decide(pending[0], "approve", {});

  const [asked, decided] = await traces();
  expect(workIn(asked)).toEqual(["model h1"]);
  expect(decided.find(({ name }) => name === "pay")).toMatchObject({
    inputs: { input: '{"amount":9}' },
    error: expect.stringContaining("the bank is shut"),
    extra: { metadata: { session_id: "s1", baton_role: "clerk", baton_handoff_id: "h1" } },
    child_runs: [{ name: "bank" }],
  });
});

test("a handler that throws does not put an effect in doubt", async () => {
  vi.spyOn(console, "warn").mockImplementation(() => {});
  const fail = () => Promise.reject(new Error("the tracer is down"));
  const { chat } = await traced(
    { risk: "harmless" },
    { handleToolEnd: fail, raiseError: true, awaitHandlers: true },
  );

  expect(await chat.say("Pay.", calling("pay", { amount: 9 }), "Paid.")).toMatchObject({ status: "done" });
});
