import { expect, test } from "vitest";
import { z } from "zod";
import { contextFor } from "../../src/cli/context-flag.js";
import { defineWorkflow } from "../../src/index.js";

const desk = (schema) =>
  defineWorkflow({
    name: "desk",
    context: z.object({ member: schema }),
    roles: { clerk: { purpose: "Lend." } },
  });
const file = (context) => ({ context, place: "chat.json" });

test.each([
  [undefined, { member: "m-1" }, { member: "m-1" }],
  ['{"member":"m-2"}', { member: "m-1" }, { member: "m-2" }],
  [undefined, null, undefined],
])("the flag %s and a file's %j give %j", (flag, context, expected) => {
  expect(contextFor(desk(z.string().optional()), flag, file(context))).toEqual(expected);
});

test("a context that is needed and not given names the flag", () => {
  expect(() => contextFor(desk(z.string()), undefined, file(undefined))).toThrow(
    "desk needs --context: member",
  );
});
