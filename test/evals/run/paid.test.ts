import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { estimateInputTokens } from "../../../src/evals/run/estimate.js";
import { offline } from "../../../src/evals/run/responder.js";
import { runTrials } from "../../../src/evals/run/run-trials.js";
import { support } from "../../../src/workflows/support/workflow.js";
import { emptyDir } from "../../fixtures/databases.js";
import { armsNamed, librarian, loanLogs, paid, replayOfLogs, serve } from "../logs.js";
import { APPROVE, suiteOf, TWICE } from "../suites.js";

const run = (count, responder, settings = {}) =>
  runTrials({ dataset: replayOfLogs(loanLogs(count)), responder, ...settings }, armsNamed("full"));

const usage = { input: 10_000, output: 1000, cached: 6000 };
const metered = (request) => ({ ...librarian(request), usage });
const prices = { input: 10, cached: 1, output: 20 };

test("a repeated run buys nothing, and reports the same figures", async () => {
  const [server, cacheDir] = [await serve(metered), await emptyDir()];
  const first = await run(2, await paid(server, { cacheDir }));
  const responder = await paid(server, { cacheDir });

  const second = await run(2, responder);

  const timeless = (trials) => trials.map(({ scores }) => ({ ...scores, latencyMs: 0 }));
  expect(timeless(second)).toEqual(timeless(first));
  expect(server.requests).toHaveLength(2);
  expect(responder.spent()).toMatchObject({ tokens: 0, fromCache: 2 });
});

test.each([
  [undefined, 0.066],
  [12.5, 0.071],
])("writes to the prompt cache at a price of %s make a cost of %s", async (cacheWrite, cost) => {
  const server = await serve((request) => ({ ...librarian(request), usage: { ...usage, written: 2000 } }));
  const priced = { prices: { ...prices, cacheWrite } };
  const responder = await paid(server, priced);

  const [{ scores }] = await run(1, responder, priced);

  expect(scores).toMatchObject({
    cachedTokens: 6000,
    cacheWriteTokens: 2000,
    cost: 0.12,
    costWithCaching: cost,
  });
  expect(responder.spent().cost).toBe(cost);
});

test("an answer that came on a second try is not bought again", async () => {
  let calls = 0;
  const server = await serve((request) => (++calls === 1 ? { status: 500 } : librarian(request)));
  const cacheDir = await emptyDir();

  await run(1, await paid(server, { cacheDir }));
  await run(1, await paid(server, { cacheDir }));

  expect(server.requests).toHaveLength(2);
});

test("stored answers take as long as they first did, and those of roles side by side overlap", async () => {
  const hour = 3_600_000;
  let waiting = 0;
  const layer = (trial) => async (call, next) => {
    const took = trial.stopwatch();
    if (["billing", "shipping"].includes(call.node) && ++waiting <= 2) {
      while (waiting < 2) await sleep(5);
      took(hour);
    }
    return offline.layer(trial)(call, next);
  };
  const dataset = await suiteOf([
    { steps: [{ user: `${TWICE.user} Where is it?` }], expect: { status: "waiting" } },
  ]);

  const [{ scores }] = await runTrials({ dataset, responder: { ...offline, layer } }, armsNamed("packet"));

  expect(Math.round(scores.latencyMs / hour)).toBe(1);
});

test("a suite's many turns are cached too, and arms that ask the same at once pay once", async () => {
  const [server, cacheDir] = [await serve(({ prompt }) => support.standIn(prompt)), await emptyDir()];
  const dataset = await suiteOf([{ steps: [TWICE, APPROVE], expect: { status: "done" } }]);
  const play = async () =>
    runTrials(
      { dataset, responder: await paid(server, { cacheDir }), concurrency: 2 },
      armsNamed("full", "packet"),
    );

  await play();
  const bought = server.requests.length;

  expect(await play()).toMatchObject([{ scores: { completion: 1 } }, { scores: { completion: 1 } }]);
  expect(server.requests).toHaveLength(bought);
  expect(
    server.requests.filter(({ prompt }) => prompt.output === "findings" && prompt.user.includes("twice")),
  ).toHaveLength(1);
});

test("each repeat, and each server, gets an answer of its own", async () => {
  const [one, other, cacheDir] = [await serve(librarian), await serve(librarian), await emptyDir()];

  await run(1, await paid(one, { cacheDir }), { repeats: 3 });
  await run(1, await paid(other, { cacheDir }));

  expect([one.requests.length, other.requests.length]).toEqual([3, 1]);
});

test.each([{ maxTokens: 22_000 }, { maxCost: 0.13, prices }])(
  "a run stops at %j, and the next goes on from there",
  async (cap) => {
    const [server, cacheDir] = [await serve(metered), await emptyDir()];

    const capped = await run(4, await paid(server, { cacheDir, ...cap }));
    expect(capped.map(({ error }) => error?.includes("cap") ?? false)).toEqual([false, false, true, true]);

    await run(4, await paid(server, { cacheDir }));
    expect(server.requests).toHaveLength(4);
  },
);

test("no more calls are under way than the concurrency allows", async () => {
  let [open, most] = [0, 0];
  const server = await serve(async (request) => {
    most = Math.max(most, ++open);
    while (most < 2) await sleep(5);
    await sleep(50);
    open -= 1;
    return librarian(request);
  });

  await run(6, await paid(server), { concurrency: 2 });

  expect(most).toBe(2);
});

test("a case that the server fails on is left unscored, and the others go on", async () => {
  const server = await serve((request) =>
    request.prompt.user.includes("C-101") ? { status: 500 } : librarian(request),
  );

  const trials = await run(3, await paid(server));

  expect(trials.map(({ scores }) => scores.completion)).toEqual([1, undefined, 1]);
  expect(trials[1].error).toContain("The server failed");
});

test("a key that the server refuses ends the run early", async () => {
  const server = await serve(() => ({ status: 401 }));
  const responder = await paid(server);

  await run(20, responder);

  expect(responder.halted()).toContain("OPENAI_API_KEY");
  expect(server.requests).toHaveLength(8);
});

test("a rate limit that strikes many cases at once does not end the run", async () => {
  let calls = 0;
  const server = await serve(async (request) => {
    if (++calls > 8) return sleep(100, librarian(request));
    while (calls < 8) await sleep(5);
    return { status: 429 };
  });
  const responder = await paid(server);

  const trials = await run(8, responder, { concurrency: 8 });

  expect(responder.halted()).toBeUndefined();
  expect(trials.map(({ scores }) => scores.completion)).toEqual(Array(8).fill(1));
});

test("cost follows the provider's usage, with and without its cache, failed calls included", async () => {
  let calls = 0;
  const server = await serve((request) => (++calls === 1 ? { text: "", usage } : metered(request)));

  const [{ scores }] = await run(1, await paid(server), { prices });

  expect(scores).toMatchObject({
    inputTokens: 20_000,
    outputTokens: 2000,
    cost: 0.24,
    costWithCaching: 0.132,
  });
});

test("with no usage from a provider, nothing is claimed of caching", async () => {
  const [{ scores }] = await run(1, offline, { prices });

  expect(scores.cost).toBeGreaterThan(0);
  expect(scores.costWithCaching).toBeUndefined();
});

test("the estimate calls no model, and is what a run with no retry sends", async () => {
  const server = await serve((request) => ({ ...librarian(request), usage: null }));
  const experiment = { dataset: replayOfLogs(loanLogs(2)), responder: await paid(server), repeats: 2 };

  const estimate = await estimateInputTokens(experiment, armsNamed("full"));
  expect(server.requests).toEqual([]);

  const trials = await runTrials(experiment, armsNamed("full"));
  expect(trials.reduce((sum, { scores }) => sum + scores.inputTokens, 0)).toBe(estimate);
});
