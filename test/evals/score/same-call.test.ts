import { expect, test } from "vitest";
import { sameArguments } from "../../../src/evals/score/same-call.js";

test.each([
  [{ a: 1, b: null }, { a: 1 }, true],
  [{ a: "1" }, { a: 1 }, false],
  [{ a: [1, 2] }, { a: [2, 1] }, true],
  [{ a: [1, 1] }, { a: [1] }, false],
  [{ old: [1, 2], new: [3, 4] }, { old: [2, 1], new: [4, 3] }, true],
  [{ old: [1, 2], new: [3, 4] }, { old: [2, 1], new: [3, 4] }, false],
  [{ a: [{ b: 1, c: null }] }, { a: [{ b: 1 }] }, true],
])("%j and %j are the same call: %s", (a, b, same) => {
  expect(sameArguments(a, b)).toBe(same);
});
