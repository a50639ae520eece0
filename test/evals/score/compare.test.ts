import { expect, test } from "vitest";
import { differenceOf, verdictOn, widenedByRuleOfThree } from "../../../src/evals/score/compare.js";
import { compare, DEFAULT_JUDGING } from "../../../src/evals/score/summarise.js";

const pairs = (cases, losses, groupOf = (index) => index) =>
  Array.from({ length: cases }, (_, index) => ({
    group: String(groupOf(index)),
    baseline: 1,
    difference: index < losses ? -1 : 0,
  }));

test("the interval of independent cases is close to the normal one, and its seed fixes it", () => {
  const difference = differenceOf(pairs(400, 80), 1);

  expect(difference.low).toBeCloseTo(-0.2 - 1.96 * 0.02, 2);
  expect(difference.high).toBeCloseTo(-0.2 + 1.96 * 0.02, 2);
  expect(differenceOf(pairs(400, 80), 1)).toEqual(difference);
});

test("losses that cluster in a few groups widen the interval", () => {
  const { low, high, groups } = differenceOf(
    pairs(400, 80, (index) => Math.floor(index / 40)),
    1,
  );

  expect(groups).toBe(10);
  expect(high - low).toBeGreaterThan(0.35);
});

test.each([
  ["100 ties", pairs(100, 0), "no worse"],
  ["20 ties", pairs(20, 0), "too few cases to tell"],
  ["100 ties in 2 groups", pairs(100, 0, (index) => index % 2), "too few cases to tell"],
  ["5 losses in 100", pairs(100, 5), "too few cases to tell"],
  ["30 losses in 100", pairs(100, 30), "worse"],
])("%s gives its verdict at a margin of five points", (_, given, verdict) => {
  expect(verdictOn(widenedByRuleOfThree(differenceOf(given, 1)), 0.05)).toBe(verdict);
});

test("an interval holds no rate above 100% or below 0%", () => {
  const tiesAt = (baseline) =>
    widenedByRuleOfThree(
      differenceOf(
        pairs(30, 0).map((pair) => ({ ...pair, baseline })),
        1,
      ),
    );

  expect(widenedByRuleOfThree(differenceOf(pairs(40, 2), 1)).high).toBe(0);
  expect([1, 0.5, 0].map(tiesAt)).toMatchObject([
    { low: -0.1, high: 0 },
    { low: -0.1, high: 0.1 },
    { low: 0, high: 0.1 },
  ]);
});

test.each([
  [0, "too few cases to tell"],
  [1, "no worse"],
])("against a baseline that never completes, an arm at %d is %s", (difference, verdict) => {
  const given = pairs(100, 0).map((pair) => ({ ...pair, baseline: 0, difference }));

  expect(verdictOn(widenedByRuleOfThree(differenceOf(given, 1)), 0.05)).toBe(verdict);
});

const trial = (caseId, scores) => ({ caseId, group: caseId, error: null, scores });

test("repeats are averaged within a case, and a case that one arm did not finish is left out", () => {
  const arm = [trial("a", { completion: 1 }), trial("a", { completion: 0 }), trial("b", { completion: 0 })];
  const baseline = [trial("a", { completion: 1 }), trial("a", { completion: 1 }), trial("b", {})];

  expect(compare(arm, baseline, DEFAULT_JUDGING).differences.completion).toMatchObject({
    mean: -0.5,
    cases: 1,
  });
});

test("intake has paid for itself once the handoffs have saved as much, and never if they save nothing", () => {
  const costing = (inputTokens) => [trial("a", { inputTokens, intakeTokens: 1000, handoffs: 2 })];

  expect(compare(costing(2000), costing(2600), DEFAULT_JUDGING).intakePaidAfter).toBe(4);
  expect(compare(costing(2600), costing(2000), DEFAULT_JUDGING).intakePaidAfter).toBeNull();
});

test("a long case that only one arm finished has no part in what intake saves", () => {
  const costing = (id, inputTokens) => trial(id, { inputTokens, intakeTokens: 1000, handoffs: 2 });
  const arm = [costing("a", 2000), costing("long", 9000)];
  const baseline = [costing("a", 2600), { ...trial("long", {}), error: "too long" }];

  expect(compare(arm, baseline, DEFAULT_JUDGING).intakePaidAfter).toBe(4);
});
