import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { breakDown, figuresOf } from "../../../src/ledger/metrics/breakdown.js";
import { formatMetric } from "../../../src/ledger/metrics/format-metric.js";
import { METRICS } from "../../../src/ledger/metrics/metrics.js";
import { tallyOf } from "../../../src/ledger/metrics/tally.js";
import { erased, Script, timeAt, twoRuns } from "../ledgers.js";

const DAY = 86_400;
const rowsOf = (script, workflow = "desk") =>
  tallyOf(script.events).rows.map((row) => ({ ...row, workflow }));
const valuesOf = (script) => figuresOf(rowsOf(script)).values;

describe("the metrics of a ledger", () => {
  it("are what can be worked out by hand", () => {
    expect(valuesOf(twoRuns())).toEqual({
      handoffSuccess: 2 / 6, // h1 and h4
      completion: 2 / 3, // h1, and h2 to h4, but not h6 to h7
      runCompletion: 1 / 2,
      rework: 2 / 6, // h3 and h6. Nobody tried h7 again
      clarificationRatio: 1 / 6, // h2
      workerAcceptMs: (4000 + 2000) / 2, // the first message and the claim
      roleAcceptMs: (1000 + 2000 + 3000 + 2000) / 4,
      staffAcceptMs: (60_000 + 100_000) / 2, // to the claim of h5, and to the decision on h8
      recoveryMs: 20_000, // from h2's setback until h4 passed
      packetTokens: (100 + 200 + 300 + 300 + 600 + 600) / 6,
      acceptance: 4 / 6, // all but h2 and h6
      packetCompleteness: 5 / 6, // all but h2
      authorityMismatches: 3, // the refused decision, h6 and h7
      escalationClarity: (5 + 2) / 2,
      decideMs: (300_000 + 100_000) / 2,
      attributable: 1 / 2, // h2 lacked a fact, and why h6 was stale is unknown
      inputTokens: null,
      outputTokens: null,
      cacheReads: null,
      cacheWrites: null,
    });
  });

  it("count input tokens by role, and the cache's shares only of those that a provider reported", () => {
    const used = (inputTokens, more) => ({ usage: [{ calls: 1, inputTokens, cachedTokens: 0, ...more }] });
    const script = new Script().start().add("route.chosen", { roles: ["clerk"], ...used(200) });
    script.send("h1", "clerk").ack("h1");
    script.add(
      "review.passed",
      { facts: [], ...used(800, { cachedTokens: 500, cacheWriteTokens: 100 }) },
      "h1",
    );
    script.add("intake.read", { facts: [], ...used(4000, { estimated: true }) });

    const { totals, byRole } = breakDown(rowsOf(script), "day");
    expect(totals.values).toMatchObject({ inputTokens: 5000, cacheReads: 0.5, cacheWrites: 0.1 });
    expect(byRole).toMatchObject([{ role: "clerk", values: { inputTokens: 800, cacheReads: 500 / 800 } }]);
  });

  it("are no data, and not zero, where nothing was observed", () => {
    const measured = (values) => Object.entries(values).filter(([, value]) => value !== null);
    const underWay = new Script().start().send("h1", "clerk").ask("h2");
    const forgotten = { events: erased(twoRuns().events) };

    expect(measured(figuresOf([]).values)).toEqual([]);
    expect(measured(valuesOf(underWay))).toEqual([["packetTokens", 100]]);
    expect(valuesOf(forgotten)).toMatchObject({ handoffSuccess: null, decideMs: null, runCompletion: 1 / 2 });
    expect(valuesOf(underWay.ack("h1").pass("h1"))).toMatchObject({ rework: 0, authorityMismatches: 0 });
  });

  it("count a question once, from its first asking, however often it expires", () => {
    const script = new Script().start().ask("h1");
    script.at(10).act("escalation.claimed", "h1");
    script.at(60).act("escalation.withdrawn", "h1", {}, { expired: true });
    script.ask("h2", { overdueSince: timeAt(60) });
    script.at(90).act("decision.made", "h2");

    expect(figuresOf(rowsOf(script))).toMatchObject({
      questions: 1,
      values: { staffAcceptMs: 10_000, decideMs: 90_000 },
    });
  });

  it("count a withdrawn question once if the same run asks it again in the same words, and else twice", () => {
    const withdrawn = () => new Script().start().ask("h1").at(60).act("escalation.withdrawn", "h1");
    const counted = (script) => {
      const { questions, values } = figuresOf(rowsOf(script.at(90).act("decision.made", "h2")));
      return [questions, values.decideMs];
    };

    expect(counted(withdrawn().send("h3", "clerk").pass("h3").ask("h2"))).toEqual([1, 90_000]);
    expect(counted(withdrawn().ask("h2", { question: "Pay less?" }))).toEqual([2, 30_000]);
    expect(counted(withdrawn().end().start().ask("h2"))).toEqual([2, 30_000]);
    expect(counted(withdrawn().ask("h3").ask("h2"))).toEqual([2, 30_000]);
  });

  it("follow a task through a reroute, and keep parallel tasks apart", () => {
    const script = new Script().start().send("h1", "clerk").send("h2", "finder");
    script.setBack("h1", "wrong_role", "reroute").setBack("h2", "tool_failure", "retry");
    script.send("h3", "finder").send("h4", "buyer").at(2).pass("h3").at(6).pass("h4").end();

    expect(figuresOf(rowsOf(script))).toMatchObject({
      values: { completion: 1, rework: 2 / 4, recoveryMs: (2000 + 6000) / 2 },
      samples: { completion: 2 },
    });
  });

  it("leave a task open while the user is asked, and drop it if they move on", () => {
    const asked = () =>
      new Script().start().send("h1", "clerk").setBack("h1", "missing_information", "ask_user").end();
    const then = (role) => valuesOf(asked().at(500).start().send("h2", role).pass("h2").end());

    expect(valuesOf(asked())).toMatchObject({ completion: null, clarificationRatio: 1 });
    expect(then("clerk")).toMatchObject({ completion: 1, rework: 0, recoveryMs: null, attributable: null });
    expect(then("finder")).toMatchObject({ completion: 1 / 2 });
  });

  it("count a task that a person took over as recovered, and not as completed", () => {
    const script = new Script().start().send("h1", "clerk").setBack("h1", "model_refusal", "escalate");
    script.ask("h2", { reason: "stuck", assignment: { role: "clerk" } });
    script.at(30).act("decision.made", "h2", { type: "take_over", result: 7 }).end();

    expect(valuesOf(script)).toMatchObject({ completion: 0, recoveryMs: 30_000, runCompletion: 1 });
  });
});

/** On each day, ten handoffs of one size, of which so many pass. */
function days(...plan) {
  const script = new Script();
  for (const [day, tokens, passes, role = "clerk"] of plan) {
    for (let index = 0; index < 10; index += 1) {
      const id = `h${script.events.length}`;
      script
        .at(day * DAY)
        .start()
        .send(id, role, tokens)
        .ack(id);
      (index < passes ? script.pass(id) : script.setBack(id, "broken_contract", "escalate")).end();
    }
  }
  return script;
}

describe("the breakdown", () => {
  it("parts the figures by workflow, by role and by the size of the packet", () => {
    const rows = [...rowsOf(twoRuns()), ...rowsOf(days([0, 5000, 9]), "annex")];
    const { totals, byWorkflow, byRole, bySize } = breakDown(rows, "week");

    expect(totals.values.handoffSuccess).toBe((2 + 9) / 16);
    expect(byWorkflow.map(({ workflow, runs }) => [workflow, runs])).toEqual([
      ["annex", 10],
      ["desk", 2],
    ]);
    expect(byRole.map(({ workflow, role, values }) => [workflow, role, values.handoffSuccess])).toEqual([
      ["annex", "clerk", 9 / 10],
      ["desk", "clerk", 1 / 5],
      ["desk", "finder", 1],
    ]);
    expect(bySize.map(({ from, below, values }) => [from, below, values.acceptance])).toEqual([
      [0, 125, 1],
      [125, 250, 0],
      [250, 500, 1],
      [500, 1000, 1 / 2],
      [4000, null, 1],
    ]);
  });

  it("gives a series with no gaps, in which a quiet period has no data", () => {
    const rows = rowsOf(days([-1, 100, 10], [0, 100, 6], [6, 100, 8], [14, 100, 5]));
    const series = (period) =>
      breakDown(rows, period).byPeriod.map(({ start, values }) => [start, values.handoffSuccess]);

    expect(series("week")).toEqual([
      ["2026-02-23", 1],
      ["2026-03-02", 0.7],
      ["2026-03-09", null],
      ["2026-03-16", 0.5],
    ]);
    expect(series("month")).toEqual([["2026-03-01", 29 / 40]]);
    expect(series("day")).toHaveLength(16);
  });

  it.each([
    [
      "packets grow and success stays",
      [
        [0, 200, 8],
        [1, 300, 8],
      ],
      1,
    ],
    [
      "packets creep up and success falls",
      [
        [0, 200, 9],
        [1, 225, 8],
        [2, 250, 8],
        [3, 275, 7],
      ],
      1,
    ],
    [
      "packets grow and success rises",
      [
        [0, 200, 7],
        [1, 300, 9],
      ],
      0,
    ],
    [
      "packets hardly grow",
      [
        [0, 200, 8],
        [1, 220, 8],
      ],
      0,
    ],
    [
      "work shifts to a role with larger packets",
      [
        [0, 200, 8],
        [1, 900, 8, "finder"],
      ],
      0,
    ],
    [
      "there is only one day",
      [
        [0, 200, 8],
        [0, 900, 8],
      ],
      0,
    ],
  ])("warns or not, as is right, when %s", (_, plan, times) => {
    expect(breakDown(rowsOf(days(...plan)), "week").warnings).toHaveLength(times);
  });

  it("says in a warning what grew, and since when", () => {
    expect(breakDown(rowsOf(days([0, 200, 8], [1, 300, 7])), "month").warnings[0].message).toBe(
      "Since 2026-03-03, packets to clerk in desk have grown from 200 to 300 tokens, and handoff success has not improved: 80% before, 70% since.",
    );
  });
});

it.each([
  [null, "rate", "no data"],
  [0, "rate", "0%"],
  [0.8751, "rate", "87.5%"],
  [12.4, "ms", "12 ms"],
  [192_000, "ms", "3.2 min"],
  [4.25, "rating", "4.3 of 5"],
  [1200.4, "tokens", "1,200 tokens"],
])("%j as a %s reads %j", (value, unit, text) => {
  expect(formatMetric(value, unit)).toBe(text);
});

it("the manual defines each metric in the code's own words", () => {
  const manual = readFileSync("docs/audit.md", "utf8");

  for (const [name, { label, definition }] of Object.entries(METRICS))
    expect(manual).toContain(`| ${label} | \`${name}\` | ${definition} |`);
});
