import { expect, test } from "vitest";
import { findJson } from "../../src/models/find-json.js";

const value = { a: 'a "}" and a </think>, in text', b: { c: 1 } };
const json = JSON.stringify(value);

test.each([
  ["bare", json],
  ["in a fence", `\`\`\`json\n${json}\n\`\`\``],
  ["among prose", `Sure {as asked}, it's "this": ${json}. Anything else?`],
  ["after a thought", `<think>{"a": 0}</think>${json}`],
  ["after a thought with no opening tag", `Say {"a": 0}.\n</think>\n${json}`],
  ["after two thoughts", `<think>one</think><thinking>{"a": 0}</thinking>${json}`],
  ["after a broken object", `{"a": oops} I mean ${json}`],
])("an object is found %s", (_, text) => {
  expect(findJson(text)).toEqual([value]);
});

test.each(["", "no", "[1]", '{"a": {"b": 1}, "c": ', '<think>{"a": 1}'])("nothing is found in %j", (text) => {
  expect(findJson(text)).toEqual([]);
});
