import { expect, test } from "vitest";
import { missingFrom, neededValues } from "../../../src/evals/score/sufficiency.js";

test("a value is needed if it has three characters and stands in the history", () => {
  const args = { id: "k-55", count: 2, items: [{ price: 12.5 }], note: "worked out" };

  expect(neededValues(args, "user: 2 of K-55 at 12.5")).toEqual(["k-55", "12.5"]);
});

test("a value inside a longer one does not count as present", () => {
  expect(missingFrom("K-551, 订单A-1号", ["K-55", "a-1"])).toEqual(["K-55"]);
});

test("a value counts where JSON has escaped it", () => {
  const args = { drug: "阿莫西林", file: 'C:\\new "a".pdf' };
  const escaped = String.raw`tool: {"drug": "\u963f\u83ab\u897f\u6797", "file": "C:\\new \"a\".pdf"}`;

  expect(neededValues(args, escaped)).toEqual([args.drug, args.file]);
  expect(missingFrom(escaped, [args.drug, args.file])).toEqual([]);
  expect(missingFrom(args.file, [args.drug, args.file])).toEqual([args.drug]);
});
