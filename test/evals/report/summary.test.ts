import { expect, test } from "vitest";
import { reportOn } from "../../../src/evals/report/report.js";
import { decidingTables } from "../../../src/evals/report/tables.js";
import { offline } from "../../../src/evals/run/responder.js";
import { DEFAULT_JUDGING } from "../../../src/evals/score/summarise.js";

/** An arm that fails its first `fails` cases, on the first try only, and leaves its first `errors` unfinished. */
const arm = (bill, fails = 0, errors = 0) => ({ bill, fails, errors });

function reportFor(cases, arms, { responder = { model: "m" }, repeats = 1, settings = {}, ablated } = {}) {
  const ids = Array.from({ length: cases }, (_, index) => `case-${index}`);
  const trials = Object.entries(arms).flatMap(([name, { bill, fails, errors }]) =>
    ids.flatMap((caseId, index) =>
      Array.from({ length: repeats }, (_, tried) => ({
        caseId,
        group: caseId,
        arm: name,
        error: index < errors ? "No answer." : null,
        scores:
          index < errors
            ? {}
            : { completion: Number(index >= fails || tried > 0), bill, userTurns: 3, modelCalls: 5 },
      })),
    ),
  );
  const dataset = { kind: "simulation", name: "desk.ts", about: "", cases: ids, skipped: {} };
  return reportOn(
    { dataset, responder: { ...offline, ...responder } },
    trials,
    { ...DEFAULT_JUDGING, ...settings },
    ablated,
  );
}

test.each([
  [
    "as good and cheaper",
    80,
    { full: arm(90), packet: arm(70) },
    "packet",
    /^Pick packet.*bill was 30% lower/,
  ],
  ["as good and dearer", 80, { packet: arm(120) }, "agent", /^On cost, pick agent.*20% higher/],
  ["as good at the same cost", 80, { packet: arm(100) }, null, /neither is shown to cost less/],
  [
    "better and dearer",
    80,
    { agent: arm(100, 30), packet: arm(150) },
    "packet",
    /completes more.*100.0% against 62.5%/,
  ],
  [
    "dearer and perhaps better",
    20,
    { agent: arm(100, 3), packet: arm(150) },
    null,
    /^There is no clear pick/,
  ],
  ["cheaper and worse", 80, { packet: arm(10, 40) }, "agent", /^Pick agent.*completes fewer/],
  [
    "cheapest and undecided",
    80,
    { full: arm(90), packet: arm(50, 3) },
    "full",
    /packet was lower.*more cases/,
  ],
  ["tied on few cases", 10, { packet: arm(50) }, null, /^There are too few cases.*takes 60/],
  [
    "tied with a baseline that never completes",
    80,
    { agent: arm(100, 80), packet: arm(50, 80) },
    null,
    /almost none/,
  ],
  ["partly unfinished", 80, { packet: arm(50, 0, 2) }, null, /^2 of 160 trials did not finish/],
  ["never finished", 3, { packet: arm(50, 0, 3) }, null, /No case could be graded in every arm/],
])("where packet is %s, the summary says so", async (_, cases, arms, pick, text) => {
  const { summary } = await reportFor(cases, { agent: arm(100), ...arms });

  expect(summary).toEqual({ pick, text: expect.stringMatching(text) });
  expect(summary.text.split(". ").length).toBeLessThanOrEqual(3);
});

test("one arm alone is no comparison", async () => {
  expect((await reportFor(4, { packet: arm(1, 1) })).summary).toEqual({
    pick: null,
    text: expect.stringMatching(/only packet .* was run. It completed 75.0% of 4 cases/),
  });
});

test("a run on solutions picks nothing, and puts no bill among the deciding figures", async () => {
  const report = await reportFor(
    80,
    { agent: arm(100), packet: arm(10, 8) },
    { responder: { isGold: true } },
  );

  expect(report.summary).toEqual({
    pick: null,
    text: expect.stringMatching(/--gold.*90.0% can be done with packet/),
  });
  expect(decidingTables(report).map(({ title }) => title)).toEqual(["Completion"]);
});

test("an ablation's confirmed changes are its pick", async () => {
  const recommendation = { verdict: "no worse", budget: 300, drop: ["guest.mood"] };
  const { summary } = await reportFor(6, { packet: arm(1) }, { ablated: { ablation: [], recommendation } });

  expect(summary.text).toMatch(/^Pick packet with a budget of 300 tokens and no guest.mood/);
});

test("each deciding figure has its paired interval, and the bill is in money if there are prices", async () => {
  const settings = { prices: { input: 2, cached: 0.2, output: 8 } };
  const report = await reportFor(10, { agent: arm(4000), packet: arm(3000, 10) }, { repeats: 2, settings });

  expect(decidingTables(report).map(({ title, rows }) => [title, ...rows[1].slice(1)])).toEqual([
    ["Completion", "50.0%", "-50.0 points (-80.0 to -20.0)", "worse"],
    ["pass^2", "0.0%", "-100.0 points (-100.0 to -70.0)"],
    ["User turns", "3.00", "0.00 (0.00 to 0.00)"],
    ["Model calls", "5.00", "0.00 (0.00 to 0.00)"],
    ["Bill", "6.00", "-25% (-25% to -25%)"],
  ]);
});
