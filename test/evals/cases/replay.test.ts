import { expect, test, vi } from "vitest";
import { OverBudgetError } from "../../../src/contracts/context-policy.js";
import { policyArm } from "../../../src/evals/arms/arm.js";
import { refit } from "../../../src/evals/run/refit.js";
import { offline } from "../../../src/evals/run/responder.js";
import { runTrials } from "../../../src/evals/run/run-trials.js";
import { packetPolicy } from "../../../src/packets/compile.js";
import { support } from "../../../src/workflows/support/workflow.js";
import { fromRules } from "../../fixtures/openai-server.js";
import {
  armsNamed,
  call,
  librarian,
  loanLog,
  loanLogs,
  paid,
  renewal,
  replayOfLogs,
  serve,
} from "../logs.js";

const run = (records, arms, options = {}, responder = offline) =>
  runTrials({ dataset: replayOfLogs(records, options), responder }, arms);

/** The requests that the packet policy is given for these records. */
async function requestsFor(records, options = {}) {
  const requests = [];
  const build = (request) => {
    requests.push({
      ...structuredClone(request),
      now: null,
      memory: structuredClone(request.memory.messages),
    });
    return packetPolicy.build(request);
  };
  await run(records, [policyArm({ name: "spy", build })], options);
  return requests;
}

test("with no model, a replay gives sufficiency and tokens, and never completion", async () => {
  const [full, window, masked, packet] = await run(
    loanLogs(1),
    armsNamed("full", "window@120", "masked", "packet@120"),
  );

  expect([full, window, masked, packet].map(({ scores }) => scores.sufficiency)).toEqual([1, 0, 0, 1]);
  expect(window.failure).toMatchObject({ missing: ["LN-7000"], grade: null });
  expect(full.scores.inputTokens - packet.scores.inputTokens).toBeCloseTo(
    full.scores.contextTokens - packet.scores.contextTokens,
    -1,
  );
  expect(Object.keys(packet.scores)).not.toContain("completion");
});

/** The runtime stamps the last message with its request, which differs from run to run. */
const unstamped = (requests) =>
  JSON.parse(
    JSON.stringify(requests, (key, value) => (["requestId", "sentAt"].includes(key) ? undefined : value)),
  );

test.each([true, false])(
  "what builds a context is the same whatever the recorded arguments (tools defined: %s)",
  async (defined) => {
    const { messages, tools } = loanLog(1);
    const ending = (args) => ({
      tools: defined ? tools : undefined,
      messages: [
        ...messages.slice(0, -1),
        call("renew_loan", args),
        { role: "tool", tool_call_id: "c1", content: JSON.stringify(args) },
      ],
    });

    const requests = await requestsFor([ending({ loan_id: "LN-7001" })]);

    expect(requests).toHaveLength(1);
    expect(unstamped(await requestsFor([ending({ secret_key: "SECRET-1" })]))).toEqual(unstamped(requests));
  },
);

test("the goal names the tool, unless the hint is off", async () => {
  const [hinted] = await requestsFor(loanLogs(1));
  const [unhinted] = await requestsFor(loanLogs(1), { hint: false });

  expect(hinted.tools.map(({ name }) => name)).toEqual(["renew_loan"]);
  expect(unhinted.tools.map(({ name }) => name)).toEqual(["find_loans", "renew_loan"]);
  expect(unhinted.goal).not.toContain("renew");
});

test("where a log defines no tools, other calls of the file give their parameters", async () => {
  const [request] = await requestsFor(loanLogs(2).map(({ messages }) => ({ messages })));

  expect(Object.keys(request.tools[0].parameters.properties)).toEqual(["loan_id"]);
});

test("every call can be a case, and the calls of one record are one group", () => {
  const { cases } = replayOfLogs(loanLogs(1), { everyCall: true });

  expect(cases).toMatchObject([
    { id: "log-0#1", group: "log-0" },
    { id: "log-0#2", group: "log-0" },
  ]);
  expect(replayOfLogs(loanLogs(1), { everyCall: true, tools: ["find_loans"] }).cases).toHaveLength(1);
});

test("records with nothing to replay are counted, and a file of only those is refused", () => {
  const chat = { messages: [{ role: "user", content: "Hello" }] };
  const broken = {
    messages: [...chat.messages, { role: "assistant", tool_calls: [{ name: "f", arguments: "{oops" }] }],
  };

  const { cases, skipped } = replayOfLogs([
    chat,
    broken,
    { messages: [call("f", {})] },
    loanLog(1),
    loanLog(1),
  ]);

  expect(cases.map(({ id }) => id)).toEqual(["log-1", "log-1~5"]);
  expect(cases.map(({ group }) => group)).toEqual(["log-1", "log-1"]);
  expect(Object.values(skipped)).toEqual([1, 1, 1]);
  expect(() => replayOfLogs([chat, chat])).toThrow(
    /logs.jsonl has no tool call to replay: no tool call \(2\)/,
  );
});

test.each([
  ["orders.get", { type: "object", properties: { id: { $ref: "https://example.com/id.json" } } }],
  ["_查询", {}],
  ["return_packet", { type: "object", properties: { id: { type: "text" } } }],
])("a tool named %s, with a schema that zod may not read, is replayed", async (name, parameters) => {
  const record = {
    tools: [{ name, parameters }],
    messages: [{ role: "user", content: "订单是 K-55。" }, call(name, { id: "K-55" })],
  };

  expect(await run([record], armsNamed("packet"))).toMatchObject([
    { error: null, scores: { sufficiency: 1 } },
  ]);
});

test("a model's call is graded right, asked or wrong against the recording", async () => {
  const server = await serve((request) => {
    if (request.prompt.user.includes("C-101")) return { output: renewal("C-101") };
    if (request.prompt.user.includes("C-102"))
      return { output: { summary: "", outcome: "needs_input", reply: "Which?" } };
    return request.prompt.user.includes("C-103") ? { text: "" } : librarian(request);
  });

  const trials = await run(loanLogs(4), armsNamed("full"), {}, await paid(server));

  expect(trials.map(({ failure }) => failure?.grade ?? "right")).toEqual([
    "right",
    "wrong",
    "asked",
    "wrong",
  ]);
  expect(server.requests[0].prompt.system).toContain("You work at a library's desk.");
});

const endingIn = (...calls) => {
  const log = loanLog(1);
  const last = {
    role: "assistant",
    tool_calls: calls.flatMap((args) => call("renew_loan", args).tool_calls),
  };
  return { ...log, messages: [...log.messages.slice(0, -1), { role: "user", content: "And LN-9." }, last] };
};

test("calls side by side are one case: it needs the values of all, and any one is the next call", async () => {
  const record = endingIn({ loan_id: "LN-7001" }, { loan_id: "LN-9" });

  const [full, masked] = await run(
    [record],
    armsNamed("full", "masked"),
    {},
    await paid(await serve(librarian)),
  );

  expect(full.scores.completion).toBe(1);
  expect(masked.failure).toMatchObject({ missing: ["LN-7001"], grade: "right" });
  expect(replayOfLogs([record], { everyCall: true }).cases.map(({ id }) => id)).toEqual([
    "log-1#1",
    "log-1#2",
  ]);
});

test("a call that takes nothing from the history has no sufficiency", async () => {
  const [{ scores }] = await run([endingIn({})], armsNamed("window@1"));

  expect(scores.sufficiency).toBeUndefined();
});

test("a recorded call that its tool's schema does not allow is left ungraded", async () => {
  const records = [
    { loan_id: 7001 },
    { loan_id: "LN-7001", weeks: 2 },
    { loan_id: "LN-7001", weeks: null },
  ].map((args) => endingIn(args));

  const trials = await run(records, armsNamed("full"), {}, await paid(await serve(librarian)));

  expect(trials.map(({ scores }) => scores.completion)).toEqual([undefined, undefined, 1]);
});

test("a role that is sent nothing, or never stops reading, is wrong and has not asked", async () => {
  const server = await serve(() => ({ calls: [{ name: "open_artifact", args: { id: "t3" } }] }));
  const build = () => {
    throw new OverBudgetError(2, 1);
  };

  const trials = await run(
    loanLogs(1),
    [policyArm({ name: "tight", build }), ...armsNamed("full")],
    {},
    await paid(server),
  );

  expect(trials.map(({ failure }) => failure.grade)).toEqual(["wrong", "wrong"]);
});

test("a supplement can save a case, and counts as a round and against first-pass sufficiency", async () => {
  const server = await serve((request) =>
    request.prompt.user.includes("LN-")
      ? librarian(request)
      : { output: { summary: "", outcome: "needs_input", missing: ["loan id"] } },
  );

  const [{ scores }] = await run(loanLogs(1), armsNamed("window@150"), {}, await paid(server));

  expect(scores).toMatchObject({ completion: 1, sufficiency: 0, clarifications: 1, handoffs: 2 });
});

test("through a team's workflow, its role is fed the recorded results, and nothing real runs", async () => {
  const touched = vi.fn();
  const workflow = refit(support, {
    tool: touched,
    effect: (effect) => ({ ...effect, risk: "harmless", run: touched, precondition: touched }),
  });
  const order = { orderId: "Z-9001" };
  const result = (fields) => ({
    role: "tool",
    tool_call_id: "c1",
    content: JSON.stringify({ ...order, ...fields }),
  });
  const messages = [
    { role: "user", content: "Order Z-9001 was charged twice." },
    call("lookUpOrder", order),
    result({ total: 20 }),
    call("listPayments", order),
    result({ overcharge: 20, payments: [{ paymentId: "pay-0002", status: "captured" }] }),
    call("issueRefund", { ...order, paymentId: "pay-0002", amount: 20 }),
  ];
  const responder = await paid(await serve(fromRules(support.standIn)));

  const trials = await run(
    [{ messages }, loanLog(1)],
    armsNamed("packet"),
    { workflow, everyCall: true },
    responder,
  );

  expect(trials.map(({ scores }) => scores.completion)).toEqual([1, 1, 1]);
  expect(trials.map(({ scores }) => scores.rework)).toEqual([0, 0, 0]);
  expect(touched).not.toHaveBeenCalled();
});
