import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ask } from "../../../src/models/ask.js";
import { outputSpec, toolSpec } from "../../../src/models/wire/wire-spec.js";
import { asStrictModel } from "../../fixtures/openai-decoding.js";
import { strictFaults } from "../../fixtures/openai-rules.js";
import { question, served } from "../served.js";

const specOf = (schema) => outputSpec({ name: "out", description: "", schema });
const tool = (parameters) => toolSpec({ name: "tool", description: "", parameters });
const many = (length) => Array.from({ length }, (_, index) => `k${index}`);

const Tree = z.object({
  name: z.string(),
  get children() {
    return z.array(Tree).optional();
  },
});
const Point = z.object({ x: z.number(), y: z.number().optional() });
const tagged = (kind, more) => z.object({ kind: z.literal(kind), ...more });

test.each([
  ["a described default", z.string().default("x").describe("A word."), undefined],
  ["an optional key", z.string().optional(), undefined],
  ["null against a default", z.string().nullable().default("x"), null],
  ["a default beside null", z.string().nullable().default("x"), undefined],
  ["an optional enum", z.enum(["a", "b"]).optional(), undefined],
  ["literals of mixed types", z.literal(["a", 1, null]), 1],
  ["a record", z.record(z.string(), Point), { a: { x: 1 } }],
  ["a record with fixed keys", z.record(z.enum(["a", "b"]), z.int()), { a: 1, b: 2 }],
  ["a free object", z.record(z.string(), z.unknown()), { a: [1, null], b: "{}" }],
  ["a catch-all", z.object({ a: z.string() }).catchall(z.int()), { a: "x", b: 1 }],
  ["unknown holding digits", z.unknown(), "0042"],
  ["unknown holding an object", z.unknown(), { a: null }],
  ["any JSON", z.json(), { a: [1, { b: null }] }],
  [
    "a discriminated union",
    z.discriminatedUnion("kind", [
      tagged("a", { n: z.int().nullable() }),
      tagged("b", { n: z.int().optional() }),
    ]),
    { kind: "b" },
  ],
  ["text or a free object", z.union([z.string(), z.looseObject({})]), { a: 1 }],
  ["a tuple", z.tuple([z.string(), Point], z.int()), ["a", { x: 1 }, 2]],
  ["an intersection", z.intersection(Point, z.union([tagged("a"), tagged("b")])), { x: 1, kind: "b" }],
  ["recursion", Tree.describe("A tree."), { name: "a", children: [{ name: "b" }] }],
  [
    "one object twice",
    z.object({ from: Point.describe("Start."), to: Point }),
    { from: { x: 1 }, to: { x: 2 } },
  ],
  [
    "formats",
    z.tuple([z.url(), z.email(), z.iso.date()]),
    ["https://example.com", "a@example.com", "2026-01-02"],
  ],
  [
    "lengths and look-arounds",
    z
      .string()
      .min(2)
      .regex(/^(?!x)/),
    "ab",
  ],
  ["two patterns", z.string().startsWith("a").endsWith("b"), "ab"],
  ["a transform", z.string().transform((text) => text.length), "abc"],
  ["a coerced date", z.coerce.date(), "2026-01-02T00:00:00Z"],
  ["a list that must be empty", z.array(z.union([])), []],
  ["a key that must be absent", z.never().optional(), undefined],
  ["a huge enum", z.enum(many(1200)), "k1100"],
  [
    "deep nesting",
    many(14).reduce((inner) => z.object({ inner }), Point),
    many(14).reduce((inner) => ({ inner }), { x: 1 }),
  ],
])("%s passes a strict server and comes back as declared", async (_, field, value) => {
  const schema = z.object({ field });
  const { chat } = await served(() => ({ output: { field: value } }));
  for (const outputMethod of ["functionCalling", "jsonSchema", "prompt"]) {
    const answer = await ask(chat, { ...question, output: { ...question.output, schema } }, { outputMethod });
    expect(answer.value ?? answer.detail).toEqual(schema.parse({ field: value }));
  }
});

test("a schema is sent lean", () => {
  const schema = z.object({ n: z.int(), mail: z.email().optional(), tags: z.array(z.string()).default([]) });
  expect(specOf(schema.meta({ title: "T" })).definition.parameters).toEqual({
    type: "object",
    properties: {
      n: { type: "integer" },
      mail: { type: ["string", "null"], format: "email" },
      tags: { type: "array", items: { type: "string" } },
    },
    required: ["n", "mail", "tags"],
    additionalProperties: false,
  });
});

test("what strict mode cannot say is said in words", () => {
  const { properties } = specOf(z.object({ a: z.string().max(5).default("x").describe("A code.") }))
    .definition.parameters;
  expect(properties.a.description).toBe('A code. Default: "x". maxLength: 5');
});

test("a pattern or a size that would break a server's grammar is said in words", () => {
  const list = z.array(z.string()).min(1).max(5000);
  const schema = z.object({ id: z.string().regex(/^A-\d+$/), word: z.string().regex(/\S/), list });
  expect(specOf(schema).definition.parameters.properties).toEqual({
    id: { type: "string", pattern: "^A-[0-9]+$" },
    word: { type: "string", description: 'pattern: "\\\\S"' },
    list: { type: "array", items: { type: "string" }, minItems: 1, description: "maxItems: 5000" },
  });
});

test("an output that holds itself refers to $defs, never to the top", () => {
  const { parameters } = specOf(Tree).definition;
  expect(strictFaults(parameters)).toEqual([]);
  expect(JSON.stringify(parameters).match(/(?<="\$ref":")[^"]+/g)).toEqual(["#/$defs/d0", "#/$defs/d0"]);
});

test("each branch of a union keeps its own description", () => {
  const union = z
    .union([tagged("a").describe("First."), tagged("b").describe("Second.")])
    .describe("Either.");
  const { field } = specOf(z.object({ field: union })).definition.parameters.properties;
  expect([field, ...field.anyOf].map(({ description }) => description)).toEqual([
    "Either.",
    "First.",
    "Second.",
  ]);
});

test("a model outside strict mode may omit nulls and lists, and mix objects with JSON text", () => {
  const list = z.array(z.string());
  const schema = z.object({
    a: z.string().nullable(),
    b: list,
    c: list,
    d: z.unknown(),
    e: Point,
    f: z.string(),
  });
  expect(specOf(schema).restore({ c: null, d: { n: 1 }, e: '{"x":1}', f: "[1]" })).toEqual({
    a: null,
    b: [],
    c: [],
    d: { n: 1 },
    e: { x: 1 },
    f: "[1]",
  });
});

describe("a tool's schema from a log", () => {
  const string = { type: "string" };
  const item = {
    title: "Item",
    type: "object",
    properties: { id: string, note: { ...string, nullable: true } },
    required: ["id"],
  };
  const has = (a, more) => ({ type: "object", properties: { a }, ...more });

  test.each([
    ["nothing at all", {}, {}],
    [
      "$defs",
      has({ type: "array", items: { $ref: "#/$defs/Item" } }, { $defs: { Item: item } }),
      { a: [{ id: "1" }] },
    ],
    [
      "definitions under allOf",
      has({ allOf: [{ $ref: "#/definitions/I" }] }, { definitions: { I: item } }),
      { a: { id: "1" } },
    ],
    ["a reference at the top", { $ref: "#/$defs/I", $defs: { I: item } }, { id: "1" }],
    ["a reference to the top", has({ $ref: "#" }), { a: { a: {} } }],
    ["a reference to itself", has({ anyOf: [{ $ref: "#/properties/a" }, string] }), { a: "x" }],
    ["a dangling reference", has({ $ref: "#/$defs/gone" }), { a: [1] }],
    ["a list with no items", has({ type: "array" }), { a: [1, { b: 2 }] }],
    ["an old tuple", has({ type: "array", items: [string, item] }), { a: ["x", { id: "1" }] }],
    ["an unknown type", has({ type: "float", required: true }), { a: 1.5 }],
    ["a required key that is not listed", has(string, { required: ["b"] }), { a: "x" }],
    [
      "a choice of required keys",
      { ...item, required: [], anyOf: [{ required: ["id"] }, { required: ["note"] }] },
      { note: "x" },
    ],
    [
      "keys named like keywords",
      { properties: { type: string, constructor: string, $ref: string } },
      { type: "x" },
    ],
    [
      "too many keys",
      has({ properties: Object.fromEntries(many(5001).map((key) => [key, string])) }),
      { a: { k1: "x" } },
    ],
    ["a union at the top", { oneOf: [item, has(string)] }, { a: "x" }],
    ["a record at the top", { type: "object", additionalProperties: string }, { a: "x" }],
  ])("may hold %s", (_, parameters, args) => {
    const { definition, isWrapped, restore } = tool(parameters);
    expect(strictFaults(definition.parameters)).toEqual([]);
    expect(restore(asStrictModel(isWrapped ? { input: args } : args, definition.parameters))).toEqual(args);
  });
});

test("any schema goes out strict, and any value of it comes back the same", () => {
  const pair = (schema, values) => ({ schema, values });
  const asJson = (value) => JSON.parse(JSON.stringify(value));
  const word = fc.stringMatching(/^[a-z0-9 "]{0,5}$/);
  const key = fc.constantFrom("a", "b", "key", "type", "items");
  const free = fc.dictionary(key, fc.oneof(word, fc.integer(), fc.constant(null)), { noNullPrototype: true });
  const objectOf = (fields) => {
    const each = (pick) =>
      Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, field[pick]]));
    return pair(z.object(each("schema")), fc.record(each("values"), { noNullPrototype: true }));
  };
  const tag = (name) => pair(z.literal(name), fc.constant(name));
  const orAbsent = (values) =>
    fc.option(
      values.filter((value) => value !== null),
      { nil: undefined, freq: 2 },
    );

  const { object } = fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 4, depthSize: "medium" },
      fc.constantFrom(
        pair(z.string(), word),
        pair(z.int().min(0), fc.nat()),
        pair(z.boolean(), fc.boolean()),
        pair(z.enum(["x", "y"]), fc.constantFrom("x", "y")),
        pair(z.unknown(), fc.oneof(word, free, fc.array(fc.integer()))),
        pair(z.record(z.string(), z.unknown()), free),
        pair(Tree, fc.constant({ name: "a", children: [{ name: "b" }] })),
      ),
      tie("object"),
      tie("any").map(({ schema, values }) => pair(schema.nullable(), fc.option(values))),
      tie("any").map(({ schema, values }) => pair(z.array(schema), fc.array(values, { maxLength: 2 }))),
      tie("any").map(({ schema, values }) =>
        pair(z.record(z.string(), schema), fc.dictionary(key, values, { maxKeys: 2 })),
      ),
      fc
        .tuple(tie("any"), tie("any"))
        .map(([a, b]) =>
          pair(
            z.tuple([objectOf({ a }).schema, objectOf({ b }).schema]),
            fc.tuple(objectOf({ a }).values, objectOf({ b }).values),
          ),
        ),
      fc.tuple(tie("field"), tie("field")).map((fields) => {
        const [a, b] = fields.map((field, index) => objectOf({ kind: tag(`k${index}`), field }));
        return pair(z.discriminatedUnion("kind", [a.schema, b.schema]), fc.oneof(a.values, b.values));
      }),
    ),
    field: fc.tuple(tie("any"), fc.nat(2)).map(([{ schema, values }, presence]) => {
      if (presence === 0) return pair(schema, values);
      const preset = schema.parse(asJson(fc.sample(values, { seed: 1, numRuns: 1 })[0]));
      return pair(presence === 1 ? schema.optional() : schema.default(preset), orAbsent(values));
    }),
    object: fc.dictionary(key, tie("field"), { minKeys: 1, maxKeys: 3 }).map(objectOf),
  }));

  const cases = object.chain(({ schema, values }) => values.map((value) => ({ schema, value })));
  fc.assert(
    fc.property(cases, ({ schema, value }) => {
      const { definition, restore } = specOf(schema);
      expect(strictFaults(definition.parameters)).toEqual([]);
      const declared = asJson(value);
      expect(schema.parse(restore(asStrictModel(value, definition.parameters)))).toEqual(
        schema.parse(declared),
      );
      expect(schema.parse(restore(declared))).toEqual(schema.parse(declared));
    }),
    { seed: 20, numRuns: 300, endOnFailure: true },
  );
});
