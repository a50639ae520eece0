import { tool } from "@langchain/core/tools";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineEffect, defineWorkflow } from "../../src/index.js";

const specOf = (field) => ({
  name: "hire",
  description: "Hire.",
  schema: z.object({ legs: z.array(z.object({ on: field })) }),
});
const defining = (role) => () =>
  defineWorkflow({ name: "vans", roles: { clerk: { purpose: "Hire.", ...role } } });
const toolWith = (field) => ({ tools: [tool(() => "", specOf(field))] });
const effectWith = (field) => ({
  proposes: [defineEffect({ ...specOf(field), risk: "money", run: () => "" })],
});
const toDate = z.string().transform((text) => new Date(text));

test.each([
  ["a date", z.date()],
  ["a coerced date", z.coerce.date().optional()],
  ["a bigint", z.bigint()],
  ["a set", z.set(z.string())],
])("%s in a model's tool or an effect is refused by the name of its field", (_, field) => {
  expect(defining(toolWith(field))).toThrow(/tool hire .*legs\.on/);
  expect(defining(effectWith(field))).toThrow(/effect hire: .*legs\.on/);
});

test("a tool may transform its input, and an effect, whose arguments are stored, may not", () => {
  expect(defining(toolWith(toDate))).not.toThrow();
  expect(defining(effectWith(toDate))).toThrow("legs.on");
});

test("a tool that only code calls may take a date", () => {
  expect(defining({ ...toolWith(z.coerce.date()), run: () => ({}) })).not.toThrow();
});
