import { expect, test } from "vitest";
import { objectionTo } from "../../../src/evals/report/check.js";

test.each([
  [{ errors: 0 }, { errors: 0, verdict: "no worse" }, undefined],
  [{ errors: 0 }, { errors: 2, verdict: "no worse" }, "2 trials of packet were not finished"],
  [{ errors: 9 }, { errors: 0, verdict: "no worse" }, "9 trials of full were not finished"],
  [{ errors: 0 }, { errors: 0, verdict: null }, "no case could be graded"],
])("with full at %j and packet at %j, the check's objection is: %s", (full, packet, objection) => {
  expect(objectionTo("packet", { model: "m", baseline: "full", arms: { full, packet } })).toBe(objection);
});
