import { describe, expect, it, vi } from "vitest";
import library from "../../../examples/simulation.js";
import { reportOn } from "../../../src/evals/report/report.js";
import { answersIn } from "../../../src/evals/run/batch-answers.js";
import { batchRequests } from "../../../src/evals/run/batch-requests.js";
import { BatchResponder } from "../../../src/evals/run/batch-responder.js";
import { runTrials } from "../../../src/evals/run/run-trials.js";
import { DEFAULT_JUDGING, summarise } from "../../../src/evals/score/summarise.js";
import { goldResponder } from "../../../src/evals/simulation/gold.js";
import { untold } from "../../../src/evals/simulation/grade.js";
import { loadSimulation } from "../../../src/evals/simulation/load-simulation.js";
import { modelsFromEnv } from "../../../src/models/openai.js";
import { calling } from "../../fixtures/chat.js";
import { armsNamed, jsonLines, paid, serve } from "../logs.js";

const [renewal] = library.cases;
const load = (changes = {}) => loadSimulation({ ...library, ...changes }, "library.ts");
const withCase = (changes) => load({ cases: [{ ...renewal, ...changes }] });

/** Plays both the member and the clerk, from the request alone. */
const playing =
  (loanId = "LN-7001", closing = "You have 4 weeks.") =>
  ({ body: { messages } }) => {
    const system = JSON.stringify(messages[0]);
    const last = messages.at(-1).content;
    if (system.includes("You play")) {
      if (messages.length === 2) return { text: "Renew my book on tides. My PIN is 4417." };
      return { text: /confirm/.test(last) ? "yes" : "[END]" };
    }
    if (/"weeksLeft":[45]\b/.test(last)) return { text: closing };
    if (last === "M-201") return calling("listLoans");
    if (!/LN-7002|^yes$/.test(last)) return calling("checkPin", { pin: "4417" });
    const mustAsk = system.includes("get their yes") && last !== "yes";
    return mustAsk ? { text: "Please confirm." } : calling("renew", { loanId });
  };

async function run(dataset, model, arms, more = {}) {
  const server = await serve(model);
  const experiment = { dataset, responder: await paid(server), ...more };
  const trials = await runTrials(experiment, armsNamed(...arms));
  return { server, trials, report: await reportOn(experiment, trials, DEFAULT_JUDGING) };
}

describe("a simulation", () => {
  it("plays a user against the plain agent and Baton, each in a fresh world, and charges neither for the user", async () => {
    const { report, trials } = await run(await load(), playing(), ["packet", "agent"], { repeats: 2 });

    expect(report.baseline).toBe("agent");
    expect(report.arms).toMatchObject({
      agent: { completion: 1, passK: [1, 1], userTurns: 2, modelCalls: 5 },
      packet: { completion: 1, userTurns: 2, modelCalls: 4, differences: { modelCalls: { mean: -1 } } },
    });
    expect(report.arms.packet.handoffs).toBeGreaterThan(0);
    expect(Object.keys(report.arms.agent).join()).not.toMatch(/handoff|context|intake|rework|human|latency/);
    expect(report.arms.packet.bill).toBeGreaterThan(report.arms.packet.inputTokens);
    expect(trials[0].conversation).toMatch(/^user: Renew.*checkPin.*→ M-201.*user: yes.*renew.*4 weeks\.$/s);
  });

  it("shows the user nothing but words, and the arm nothing of the case", async () => {
    const { server } = await run(await load(), playing(), ["packet", "agent"]);
    const sent = server.requests.map(({ body }) => JSON.stringify(body));

    expect(sent.filter((each) => each.includes("You play")).join()).not.toMatch(/M-201|listLoans/);
    expect(sent.filter((each) => !each.includes("You play")).join()).not.toContain(renewal.goal);
  });

  it.each([
    ["the wrong write", playing("LN-7002"), "The final state › loans › 0 › weeksLeft: expected 4, got 1"],
    ["what was left untold", playing("LN-7001", "It is renewed."), 'The user was not told "4".'],
  ])("fails every arm for %s", async (_, model, difference) => {
    const { trials } = await run(await load(), model, ["packet", "agent"]);

    expect(trials.map(({ failure }) => failure.differences[0])).toEqual([difference, difference]);
    expect(trials.map(({ scores }) => scores.completion)).toEqual([0, 0]);
  });

  it("stops a user who never leaves", async () => {
    const { trials } = await run(await load(), () => ({ text: "Nice weather." }), ["agent"]);

    expect(trials[0].failure.differences.at(-1)).toBe("It was stopped after 30 turns.");
  });

  it("has staff approve what is theirs to approve", async () => {
    const workflow = (world) => {
      const made = library.workflow(world);
      made.effects.get("renew").confirmedBy = undefined;
      return made;
    };
    const { trials } = await run(await load({ workflow }), playing(), ["packet"]);

    expect(trials[0].scores).toMatchObject({ completion: 1, userTurns: 1 });
  });

  it("names the model of a role that has its own", async () => {
    const server = await serve(playing());
    const model = modelsFromEnv({ OPENAI_BASE_URL: server.url, BATON_MODEL: "clerks-own" }).default;
    const workflow = (world) => {
      const made = library.workflow(world);
      made.roles.get("clerk").model = model;
      return made;
    };
    const { report } = await run(await load({ workflow }), playing(), ["packet"]);

    expect(report.models).toEqual({ user: report.model, clerk: "clerks-own" });
    expect(report.notice).toContain("clerks-own for clerk");
  });

  it("can be played by its solutions, with no model and no verdict", async () => {
    const dataset = await load();
    const experiment = { dataset, responder: goldResponder(dataset) };
    const trials = await runTrials(experiment, armsNamed("agent", "full", "packet"));
    const { arms, model } = await reportOn(experiment, trials, DEFAULT_JUDGING);

    expect(Object.values(arms).map(({ completion, verdict }) => [completion, verdict])).toEqual(
      Array(3).fill([1, undefined]),
    );
    expect(model).toBeNull();
  });

  it("is finished in rounds of a batch, on another day too, with just the requests of a live run", async () => {
    const dataset = await load();
    const arms = armsNamed("agent", "packet");
    const server = await serve(playing());
    const lines = [];
    const sizes = [];
    let trials = [];
    for (let day = 1; sizes.at(-1) !== 0 && day < 20; day += 1) {
      vi.setSystemTime(new Date(2031, 0, day));
      const answers = answersIn([{ name: "answers.jsonl", text: jsonLines(lines) }]);
      const responder = new BatchResponder(answers, modelsFromEnv({ OPENAI_BASE_URL: server.url }));
      trials = await runTrials({ dataset, responder }, arms);
      expect(responder.unused.size).toBe(0);
      sizes.push(responder.unanswered.size);
      for (const { custom_id, body } of batchRequests(responder.unanswered)) {
        const response = await fetch(`${server.url}/chat/completions`, {
          method: "POST",
          body: JSON.stringify(body),
        });
        lines.push({ custom_id, response: { body: await response.json() } });
      }
    }
    vi.useRealTimers();

    expect(sizes).toEqual([...Array(7).fill(2), 1, 0]);
    expect(trials.map(({ scores }) => [scores.completion, scores.modelCalls])).toEqual([
      [1, 5],
      [1, 4],
    ]);
  });
});

describe("a simulation that is wrong", () => {
  const shared = library.world();

  it.each([
    [() => load({ world: () => shared }), "must make a fresh copy"],
    [() => withCase({ solution: [{ name: "renwe", args: {} }] }), 'has no tool or effect "renwe"'],
    [() => withCase({ tell: ["4"] }), "tell"],
    [() => withCase({ context: { memberID: "M-201" } }), "memberID"],
    [() => loadSimulation(undefined, "library.ts"), "expected what defineSimulation returns"],
  ])("is refused before anything is bought (%#)", (loading, message) =>
    expect(loading()).rejects.toThrow(message),
  );

  it("grades no case whose own effect fails, since doing nothing would pass it", async () => {
    const { trials, server } = await run(
      await withCase({ solution: [{ name: "renew", args: {} }] }),
      playing(),
      ["agent"],
    );

    expect(trials[0].error).toContain("own call to renew fails");
    expect(server.requests).toEqual([]);
  });
});

it.each([
  ["1250.5", "It is $1,250.50.", true],
  ["10", "There are 10.00 of them", true],
  ["10", "It was 2010.", false],
  ["180.1", "It is $180.15.", false],
  ["4", "You have 4.5 weeks.", false],
  ["25", "It is $10.25.", false],
  ["4", "You have 4. 5 are left.", true],
  ["Cotton", "It is cotton.", true],
])("%j is told by %j: %s", (value, reply, isTold) =>
  expect(untold([value], [reply]).length === 0).toBe(isTold),
);

it("gives pass^k as the chance that k tries at one case all complete", () => {
  const tries = (caseId, ...outcomes) =>
    outcomes.map((completion) => ({ caseId, error: null, scores: { completion } }));
  const { passK } = summarise([...tries("a", 1, 1, 1), ...tries("b", 1, 0, 1)]);

  expect(passK).toEqual([5 / 6, 2 / 3, 1 / 2].map((each) => expect.closeTo(each)));
});
