import { tool } from "@langchain/core/tools";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { InputError } from "../../src/contracts/errors.js";

const toolNamed = (name) => tool(() => "", { name, description: "Reads.", schema: z.object({}) });
const effect = (fields = {}) => ({
  name: "pay",
  description: "Pays.",
  schema: z.object({ note: z.string() }),
  risk: "money",
  run() {},
  ...fields,
});
const clerk = (fields = {}) => ({ roles: { clerk: { purpose: "Help.", ...fields } } });
const fact = (key, fields = {}) => ({ facts: { [key]: { schema: z.string(), ...fields } } });
const define = (fields) => defineWorkflow({ name: "shop", ...clerk(), ...fields });

test("the smallest workflow gets every default", () => {
  const workflow = define({});
  expect(workflow).toMatchObject({ version: 1, limits: { hops: 20 } });
  expect(workflow.roles.get("clerk")).toMatchObject({
    budget: 800,
    needs: { required: [], optional: ["*"] },
  });
});

test("takes needs by pattern and from the caller's context, and a tool that two roles share", () => {
  const shared = { purpose: "Help.", tools: [toolNamed("lookUp")] };
  const needs = { required: ["context.customerId"], optional: ["order.*"] };
  const roles = { first: { ...shared, needs }, second: shared };
  const workflow = define({ context: z.object({ customerId: z.string() }), ...fact("order.status"), roles });
  expect([...workflow.tools.keys()]).toEqual(["lookUp"]);
});

test.each([
  ["`limit` is not a field. Did you mean `limits`?", { limit: { hops: 3 } }],
  ["fact a: `tll` is not a field. Did you mean `ttl`?", fact("a", { tll: "1h" })],
  ["role clerk: `check` is not a field. Did you mean `checks`?", clerk({ check: [] })],
  ["role clerk, needs: `requires` is not a field", clerk({ needs: { requires: [] } })],
  ["effect pay: `ammount` is not a field", clerk({ proposes: [effect({ ammount: () => 1 })] })],
  ["effect pay: `preCondition` is not a field", clerk({ proposes: [effect({ preCondition() {} })] })],
])("warns that %s", (slip, fields) => {
  const warn = vi.spyOn(process, "emitWarning").mockReturnValue();

  expect(define(fields).name).toBe("shop");
  expect(warn.mock.calls).toEqual([[expect.stringContaining(`Workflow "shop": ${slip}`)]]);
});

test("does not warn of a key that resembles no field, or stands beside the one that it resembles", () => {
  const warn = vi.spyOn(process, "emitWarning").mockReturnValue();
  define(clerk({ tags: [], proposes: [effect({ owner: "finance", amount: () => 1, account: "till" })] }));

  expect(warn).not.toHaveBeenCalled();
});

test.each([
  ["its name must start with a letter", { name: "my shop" }],
  ["it needs at least one role", { roles: {} }],
  ["version:", { version: 0 }],
  ["limits.hops:", { limits: { hops: 1.5 } }],
  ['Unrecognized key: "hopps"', { limits: { hopps: 3 } }],
  ["`context` must be a zod schema of plain JSON", { context: z.object({ at: z.date() }) }],
  ["fact order status: a key is words joined by dots", fact("order status")],
  ["fact context.id: keys under context.", fact("context.id")],
  ["fact a: `path` needs a tool", fact("a", { path: "b" })],
  ["fact a: ttl must be like", fact("a", { ttl: "1 hour" })],
  ["fact a: `schema` must be a zod schema", fact("a", { schema: z.bigint() })],
  ["role review: the graph uses this name", { roles: { review: { purpose: "Help." } } }],
  ["role facts: the graph uses this name", { roles: { facts: { purpose: "Help." } } }],
  ["role clerk: it needs a purpose", clerk({ purpose: " " })],
  ["`run` or `model`, not both", clerk({ run: () => ({}), model: {} })],
  ["its budget must be a whole number", clerk({ budget: 0 })],
  ['`resumes` must include "restart"', clerk({ resumes: ["continue"] })],
  ["`returns` must be a zod schema", clerk({ returns: z.string().transform(Number) })],
  ['it needs "order.id", which is not among the facts', clerk({ needs: { required: ["order.id"] } })],
  ['the result of "boss", which is not a role', clerk({ needs: { results: ["boss"] } })],
  ['draft "t12"', clerk({ drafts: ["t12"] })],
  ["must be one line of at most 200", clerk({ tools: [toolNamed("look\nup")] })],
  ["a JSON Schema must have", clerk({ proposes: [effect({ schema: { amount: z.number() } })] })],
  ["the tool name return_packet is reserved", clerk({ tools: [toolNamed("return_packet")] })],
  ["two different tools are named read", clerk({ tools: [toolNamed("read"), toolNamed("read")] })],
  ["two different effects are named pay", clerk({ proposes: [effect(), effect()] })],
  ["effect pay: its risk must be one of", clerk({ proposes: [effect({ risk: "low" })] })],
  ["effect pay: a tool has the same name", clerk({ proposes: [effect()], tools: [toolNamed("pay")] })],
  ['its draft "body" must be a field', clerk({ drafts: ["mail"], proposes: [effect({ draft: "body" })] })],
  ["no role has `drafts`", clerk({ proposes: [effect({ draft: "note" })] })],
])("refuses a definition with: %s", (message, fields) => {
  expect(() => define(fields)).toThrow(InputError);
  expect(() => define(fields)).toThrow(message);
});

test("lists every fault at once", () => {
  expect(() => define({ version: 0, ...clerk({ budget: 0 }) })).toThrow(
    /^Workflow "shop".*\n- version.*\n- role clerk/,
  );
});
