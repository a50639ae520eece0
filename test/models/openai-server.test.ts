import { expect, test } from "vitest";
import { startOpenAiServer } from "../fixtures/openai-server.js";
import { served } from "./served.js";

const string = { type: "string" };
const object = (properties, more = {}) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
  ...more,
});
const tool = (parameters, name = "f") => ({
  tools: [{ type: "function", function: { name, parameters, strict: true } }],
});
const format = (schema, name = "f") => ({
  response_format: { type: "json_schema", json_schema: { name, schema, strict: true } },
});
const user = { role: "user", content: "Hello" };
const call = {
  role: "assistant",
  content: null,
  tool_calls: [{ id: "a", function: { name: "f", arguments: "{}" } }],
};
const result = { role: "tool", tool_call_id: "a", content: "done" };
const many = (length) => Array.from({ length }, (_, index) => `k${index}`);

function post(url, body) {
  return fetch(`${url}/chat/completions`, {
    method: "POST",
    body: JSON.stringify({ model: "m", messages: [user], ...body }),
  });
}

async function expectRejected(body, words) {
  const { url } = await served(() => ({ text: "fine" }));
  const response = await post(url, body);
  expect(response.status).toBe(400);
  expect((await response.json()).error).toMatchObject({
    type: "invalid_request_error",
    message: expect.stringContaining(words),
  });
}

test.each([
  ["'required' must list", object({ a: string }, { required: [] })],
  ["'additionalProperties'", object({ a: object({}, { additionalProperties: string }) })],
  ["'default' is not permitted", object({ a: { ...string, default: "x" } })],
  ["'oneOf' is not permitted", object({ a: { ...string, oneOf: [string] } })],
  ["'allOf' is not permitted", object({ a: { ...string, allOf: [string] } })],
  ["'prefixItems' is not permitted", object({ a: { type: "array", prefixItems: [string] } })],
  ["must have a 'type'", object({ a: {} })],
  ["missing items", object({ a: { type: "array" } })],
  ["not a valid format", object({ a: { ...string, format: "uri" } })],
  ["lookaround", object({ a: { ...string, pattern: "(?!a)" } })],
  ["other keywords", object({ a: { $ref: "#", description: "x" } })],
  ["points at nothing", object({ a: { $ref: "#/$defs/a" } })],
  ["root must be an object", { anyOf: [object({})] }],
  ["10 levels", many(11).reduce((inner) => object({ inner }), string)],
  ["1000 enum values", object({ a: { ...string, enum: many(1001) } })],
  ["5000 properties", object(Object.fromEntries(many(5001).map((key) => [key, string])))],
])("a strict schema draws a 400: %s", async (words, schema) => {
  await expectRejected(tool(schema), words);
  await expectRejected(format(schema), words);
});

test.each([
  ["function name", tool(object({}), "orders.get")],
  ["schema name", format(object({}), "a b")],
  ["only allowed when 'tools'", { tool_choice: "required" }],
  ["'tool_choice'", { ...tool(object({})), tool_choice: "any" }],
  ["'tool_choice'", { ...tool(object({})), tool_choice: { function: { name: "g" } } }],
  ["the word 'json'", { response_format: { type: "json_object" } }],
  ["must respond to a preceding", { messages: [user, result] }],
  ["must respond to a preceding", { messages: [user, call, result, result] }],
  ["did not have response", { messages: [user, call] }],
  ["did not have response", { messages: [user, call, user, result] }],
])("a request draws a 400: %s", (words, body) => expectRejected(body, words));

test("a request that keeps the rules is answered", async () => {
  const { url } = await served(() => ({ output: { a: "x" } }));
  const schema = object({ a: string, next: { anyOf: [{ $ref: "#" }, { type: "null" }] } });
  const response = await post(url, { ...format(schema), messages: [user, call, result] });
  expect((await response.json()).choices[0].message.content).toBe('{"a":"x","next":null}');
});

test.each([
  { output: { a: 1 } },
  { output: {} },
  { output: { a: "x", b: 1 } },
  { calls: [{ name: "g", args: {} }] },
])("a test cannot script %j against a strict schema", async (reply) => {
  const { url, close } = await startOpenAiServer(() => reply);
  await post(url, tool(object({ a: string })));
  await expect(close()).rejects.toThrow("A strict server could not");
});
