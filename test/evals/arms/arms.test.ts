import { SystemMessage } from "@langchain/core/messages";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createArtifact } from "../../../src/contracts/artifact.js";
import { OverBudgetError } from "../../../src/contracts/context-policy.js";
import { fullPolicy } from "../../../src/evals/arms/full.js";
import { graphArm } from "../../../src/evals/arms/graph-arm.js";
import { maskedPolicy } from "../../../src/evals/arms/masked.js";
import { windowPolicy } from "../../../src/evals/arms/window.js";
import { runTrials } from "../../../src/evals/run/run-trials.js";
import { artifactsIn } from "../../../src/packets/history.js";
import { armsNamed, librarian, loanLogs, paid, replayOfLogs, serve } from "../logs.js";
import { APPROVE, suiteOf, TWICE } from "../suites.js";

const now = "2026-01-01T00:00:00.000Z";
const policies = [fullPolicy, windowPolicy, maskedPolicy];

function request(messages, { artifacts = [], facts = [], ...fields } = {}) {
  const memory = { messages, facts, artifacts: [...artifactsIn(messages, now), ...artifacts] };
  return {
    memory,
    goal: "",
    tools: [],
    needs: { required: [], optional: ["*"] },
    mustCarry: [],
    budget: 200,
    now,
    ...fields,
  };
}

const words = (count) => "word ".repeat(count).trim();

/** Talk, and calls made one to three at a time, of any length. */
const histories = fc
  .array(fc.tuple(fc.integer({ min: 0, max: 3 }), fc.integer({ min: 1, max: 120 })), { maxLength: 12 })
  .map((shapes) =>
    shapes.flatMap(([calls, length]) => {
      const toolCalls = Array.from({ length: calls }, (_, id) => ({
        id: `c${id}`,
        name: "look_up",
        args: "{}",
      }));
      if (calls === 0) return [{ role: "user", text: words(length) }];
      return [
        { role: "assistant", text: "", toolCalls },
        ...toolCalls.map(({ id }) => ({ role: "tool", toolCallId: id, text: words(length) })),
      ];
    }),
  );

test.each(policies)("$name keeps calls and results paired at any budget", (policy) => {
  const property = fc.property(histories, fc.integer({ min: 1, max: 400 }), (messages, budget) => {
    const { text, tokens } = policy.build(request(messages, { budget }));
    let open = 0;
    for (const line of text.split("\n")) {
      if (!line.startsWith("tool:")) expect(open).toBe(0);
      open += line.startsWith("tool:") ? -1 : line.split("look_up").length - 1;
    }
    expect(open).toBe(0);
    if (policy === windowPolicy) expect(tokens).toBeLessThanOrEqual(budget);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("window fills its budget with the end of a message that is too long", () => {
  const { text, tokens } = windowPolicy.build(
    request([{ role: "user", text: `${words(500)} last` }], { budget: 50 }),
  );

  expect(text).toMatch(/^user: ….* last$/);
  expect(tokens).toBeGreaterThan(45);
});

test("window fails as loudly as a packet when what must be carried does not fit", () => {
  const mustCarry = [{ heading: "Effects", lines: [words(50)] }];

  expect(() => windowPolicy.build(request([], { mustCarry, budget: 20 }))).toThrow(OverBudgetError);
});

test("what a role fetched stands in the history where it was fetched", () => {
  const fetched = { id: "h1.1", version: 1, kind: "tool_result", name: "track", args: "{}", content: "late" };
  const artifacts = [createArtifact({ ...fetched, position: 1, author: "shipping", observedAt: now })];
  const given = request(
    [
      { role: "user", text: "Where?" },
      { role: "assistant", text: "Late." },
    ],
    { artifacts },
  );

  expect(fullPolicy.build(given).text).toBe(
    "user: Where?\nassistant: track {}\ntool: late\nassistant: Late.",
  );
  expect(maskedPolicy.build(given).text).toContain("track {}\ntool: [left out]");
});

test.each(policies)("$name still carries the facts, staff's answers and what must be carried", (policy) => {
  const source = { kind: "decision", id: "sam" };
  const fact = {
    id: "f1",
    key: "tier",
    subject: null,
    value: "gold",
    standing: "confirmed",
    source,
    expiresAt: null,
    supersedes: [],
  };

  const context = policy.build(
    request([], { facts: [fact], mustCarry: [{ heading: "Effects", lines: ["refund: done"] }] }),
  );

  expect(context.facts).toEqual([fact]);
  expect(context.text).toMatch(/- tier = gold\n## Effects\n- refund: done$/);
});

test("brief sends the role a model's prose, and is charged for writing it", async () => {
  const server = await serve(librarian);

  const [{ scores }] = await runTrials(
    { dataset: replayOfLogs(loanLogs(1)), responder: await paid(server) },
    armsNamed("brief"),
  );

  expect(server.requests[1].prompt.user).toBe(
    "Goal: Make the next call to renew_loan.\n\nContext:\nRenew LN-7000.",
  );
  expect(scores.completion).toBe(1);
  expect(scores.controllerTokens).toBeGreaterThan(200);
});

const ours = graphArm("ours", ({ model, tools, instructions }) =>
  new StateGraph(MessagesAnnotation)
    .addNode("agent", async ({ messages }) => ({
      messages: [await model.bindTools(tools).invoke([new SystemMessage(instructions), ...messages])],
    }))
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "agent")
    .addConditionalEdges("agent", toolsCondition, ["tools", END])
    .addEdge("tools", "agent")
    .compile(),
);

const callingOnce = (name, args) =>
  serve(({ body }) =>
    body.messages.at(-1).role === "tool" ? { text: "Done." } : { calls: [{ name, args }] },
  );

test("a team's own graph can be an arm of a replay, with its tokens counted", async () => {
  const server = await callingOnce("renew_loan", { loan_id: "LN-7000" });
  const responder = await paid(server);

  const [trial] = await runTrials({ dataset: replayOfLogs(loanLogs(1)), responder }, [ours]);

  expect(trial).toMatchObject({ error: null, scores: { completion: 1, sufficiency: 1 } });
  expect(trial.scores.receiverTokens + trial.scores.outputTokens).toBe(responder.spent().tokens);
  expect(server.requests[0].prompt.system).toContain("Make the next call to renew_loan.");
});

test("in a suite, the effects of a team's own graph wait for the scripted approval", async () => {
  const args = { to: "noor@example.com", subject: "Hello", body: "We are on it." };
  const responder = await paid(await callingOnce("sendEmail", args));
  const steps = [{ user: `${TWICE.user} I am noor@example.com` }, { expect: { effects: [] } }, APPROVE];
  const dataset = await suiteOf([{ steps, expect: { effects: [{ name: "sendEmail", args }] } }]);

  expect(await runTrials({ dataset, responder }, [ours])).toMatchObject([
    { failure: null, scores: { completion: 1 } },
  ]);
});
