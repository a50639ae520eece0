import { expect, test } from "vitest";
import { z } from "zod";
import { portableSchema } from "../../../src/models/wire/portable-schema.js";
import { outputSpec } from "../../../src/models/wire/wire-spec.js";
import { schemaFaults } from "../providers/apis.js";

const Tree = z.object({
  name: z.string(),
  get children() {
    return z.array(Tree);
  },
});
const Place = z.object({ city: z.string() });
const leaf = { name: "b", children: [] };

test.each([
  ["a nullable enum", z.enum(["a", "b"]).nullable(), undefined, null],
  ["a default", z.number().default(3), undefined, 3],
  ["null against a default", z.number().nullable().default(3), null, null],
  ["a positive number", z.number().positive(), 2, 2],
  ["an enum of numbers", z.literal([1, 2]), 2, 2],
  ["an enum with empty text", z.enum(["", "a"]), "", ""],
  ["a union", z.union([z.string(), z.number(), Place]).nullable(), { city: "Oslo" }, { city: "Oslo" }],
  ["a record", z.record(z.string(), z.int()), [{ key: "a", value: 1 }], { a: 1 }],
  ["anything", z.unknown(), '{"a":[1]}', { a: [1] }],
  ["any JSON", z.json(), [1], [1]],
  [
    "a repeated object",
    z.tuple([Place, Place]),
    [{ city: "a" }, { city: "b" }],
    [{ city: "a" }, { city: "b" }],
  ],
  ["a tree", Tree, { name: "a", children: [JSON.stringify(leaf)] }, { name: "a", children: [leaf] }],
])("%s is sent in Gemini's subset, and read back as declared", (_, field, written, meant) => {
  const schema = z.object({ field });
  const { definition, restore } = outputSpec({ name: "answer", description: "", schema });
  const sent = portableSchema(definition.parameters);

  expect([...schemaFaults(sent)]).toEqual([]);
  if (written === undefined) expect(sent.required).toBeUndefined();
  expect(schema.parse(restore(written === undefined ? {} : { field: written }))).toEqual({ field: meant });
  // A plain agent's tools are not made strict first.
  expect([...schemaFaults(portableSchema(z.toJSONSchema(schema)))]).toEqual([]);
});

test("what the subset lacks is said in words, beside the field's own description", () => {
  const schema = z.object({ sum: z.number().positive().max(9).describe("In euros.").optional() });
  const { definition } = outputSpec({ name: "answer", description: "", schema });

  expect(portableSchema(definition.parameters).properties).toEqual({
    sum: { type: "number", maximum: 9, nullable: true, description: "In euros. exclusiveMinimum: 0" },
  });
});
