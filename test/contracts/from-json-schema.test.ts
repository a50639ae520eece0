import { expect, test } from "vitest";
import { z } from "zod";
import { conform } from "../../src/contracts/conform.js";
import { defineEffect, defineWorkflow } from "../../src/contracts/define-workflow.js";
import { describeIssues } from "../../src/contracts/errors.js";
import { fromJsonSchema } from "../../src/contracts/from-json-schema.js";
import { calling, chatOf } from "../fixtures/chat.js";

const SHIPMENT = {
  type: "object",
  properties: {
    from: { type: "string", minLength: 2, description: "A depot." },
    to: { $ref: "#/properties/from" },
    weight: { anyOf: [{ type: "integer", minimum: 1 }, { type: "null" }] },
    box: { $ref: "#/$defs/box" },
    tags: { type: "array", items: { type: "string" }, uniqueItems: true },
  },
  required: ["from"],
  dependentRequired: { to: ["weight"] },
  $defs: {
    box: {
      type: "object",
      properties: { size: { type: "number" }, holds: { $ref: "#/$defs/box" } },
      additionalProperties: false,
    },
  },
};
const schema = fromJsonSchema(SHIPMENT);

test.each([
  [{}, /from/],
  [{ from: "A" }, /^from: .*too short/],
  [{ from: "AB", to: "C", weight: 1 }, /^to: .*too short/],
  [{ from: "AB", to: "CD" }, /weight/],
  [{ from: "AB", tags: ["a", "a"] }, /^tags: .*Duplicate/],
  [{ from: "AB", box: { holds: { holds: { size: "big" } } } }, /^box.holds.holds.size: /],
  [{ from: "AB", box: { colour: "red" } }, /^box.colour: it is not allowed/],
])("%j is refused, with the place of its fault", (args, why) => {
  expect(describeIssues(schema.safeParse(args).error)).toMatch(why);
});

test("text from a form becomes the value that the schema wants, and other text stays", () => {
  const { data } = conform(schema, { from: "42", weight: "7", box: '{"size":2}' });

  expect(data).toEqual({ from: "42", weight: 7, box: { size: 2 } });
});

test("a key that is not named is dropped, unless the schema speaks of such keys", () => {
  const args = { from: "AB", more: 1 };

  expect(schema.parse(args)).toEqual({ from: "AB" });
  expect(fromJsonSchema({ ...SHIPMENT, additionalProperties: true }).parse(args)).toEqual(args);
  expect(fromJsonSchema({ type: "object" }).parse(args)).toEqual(args);
  expect(fromJsonSchema({ ...SHIPMENT, additionalProperties: false }).safeParse(args).success).toBe(false);
});

test("it describes itself as it was written, with no reference left", () => {
  const described = z.toJSONSchema(schema, { io: "input" });

  expect(described).toMatchObject({ required: ["from"], properties: { to: SHIPMENT.properties.from } });
  expect(JSON.stringify(described)).not.toContain("$ref");
});

test("a schema that cannot be applied refuses the arguments, and does not throw", () => {
  const broken = fromJsonSchema({ type: "object", properties: { a: { $ref: "#/$defs/none" } } });

  expect(describeIssues(broken.safeParse({ a: 1 }).error)).toContain("cannot be applied");
});

test.each(["depot.ship", "depot/ship:now", "3d ship", "发货", "x".repeat(128)])(
  "a model calls, takes back and calls again an effect that is named %s",
  async (name) => {
    const shipped = [];
    const run = (args) => shipped.push(args);
    const ship = defineEffect({ name, description: "Ship.", schema: SHIPMENT, risk: "record_write", run });
    const chat = await chatOf(
      defineWorkflow({ name: "depot", roles: { clerk: { purpose: "Ship.", proposes: [ship] } } }),
    );
    await chat.say("Hello.", "Hello.");
    const offered = chat.bodies()[0].tools[0].function.name;
    expect(offered).toMatch(/^[A-Za-z_][\w-]{0,63}$/);

    await chat.say("Ship from Hull.", calling(offered, { from: "Hull" }));
    const stopped = await chat.say("Stop.", calling("withdraw_effect", { name: offered }), "Stopped.");
    expect(stopped.pending).toEqual([]);
    const { pending } = await chat.say("From York.", calling(offered, { from: "York", box: { size: 2 } }));
    expect(pending[0].effect.name).toBe(name);
    await chat.decide(pending[0], "approve", {}, "Shipped.");

    expect(shipped).toEqual([{ from: "York", box: { size: 2 } }]);
  },
);
