import { expect, test } from "vitest";
import { z } from "zod";
import { conform } from "../../src/contracts/conform.js";
import { Json, parseJson } from "../../src/contracts/json.js";
import { INPUT_LIMITS } from "../../src/contracts/limits.js";

test.each([
  ["a Date", new Date(0)],
  ["a BigInt", 1n],
  ["NaN", Number.NaN],
  ["a list with undefined in it", [undefined]],
  ["LangChain's serialised form", { lc: 1, type: "constructor", id: ["x"] }],
])("refuses %s, which a checkpoint would change", (_, value) => {
  expect(Json.safeParse({ value }).success).toBe(false);
});

test("takes nesting up to the limit, and no deeper", () => {
  const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;
  expect(parseJson(nested(INPUT_LIMITS.nesting))).toBeDefined();
  expect(parseJson(nested(INPUT_LIMITS.nesting + 1))).toBeUndefined();
});

test("text is read as JSON only where the schema refuses it as text", () => {
  const schema = z.object({
    id: z.string(),
    amount: z.number(),
    tags: z.array(z.string()),
    gift: z.boolean(),
  });
  const { data } = conform(schema, { id: "1042", amount: "20.5", tags: '["a"]', gift: "false" });
  expect(data).toEqual({ id: "1042", amount: 20.5, tags: ["a"], gift: false });
  expect(conform(z.number(), "lots").success).toBe(false);
});

test("text is read as JSON inside lists, and inside what was text itself", () => {
  const schema = z.object({ lines: z.array(z.object({ count: z.number() })) });
  const expected = { lines: [{ count: 2 }] };
  expect(conform(schema, { lines: [{ count: "2" }] }).data).toEqual(expected);
  expect(conform(schema, '{"lines": [{"count": "2"}]}').data).toEqual(expected);
});
