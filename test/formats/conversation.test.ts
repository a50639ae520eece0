import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/contracts/errors.js";
import { INPUT_LIMITS } from "../../src/contracts/limits.js";
import { parseConversations } from "../../src/formats/conversation.js";

const json = JSON.stringify;
const hi = { role: "user", content: "你好\0\ud800" };
const bye = { role: "assistant", content: "Bye" };
const messages = [hi, bye];
const textsIn = (text, file = "chat") =>
  parseConversations(text, file).map((conversation) => conversation.messages.map((each) => each.text));

test.each([
  ["an array of messages", json(messages)],
  ["an object with messages", json({ messages }, null, 2).replaceAll("\n", "\r\n")],
  ["a document with a message on each line", `{"messages": [\n${json(hi)},\n${json(bye)}\n]}`],
  ["an array whose last line is a whole message", `[${json(hi)},\n${json(bye)}]`],
  ["JSON Lines of messages", `\n${json(hi)}\r\n\r\n${json(bye)}\r\n`],
])("reads %s as one conversation", (_, text) => {
  expect(textsIn(text)).toEqual([[hi.content, "Bye"]]);
});

test.each([
  ["JSON Lines of arrays and objects", `${json([hi])}\r\n \r\n${json({ messages: [bye] })}`],
  ["joined files that each had a BOM", `${json([hi])}\n\ufeff${json([bye])}`],
  ["an array of records", json([{ messages: [hi] }, { messages: [bye] }])],
])("reads %s as several", (_, text) => {
  expect(textsIn(text)).toEqual([[hi.content], ["Bye"]]);
});

test.each(["[urgent] my parcel", "{name} was never filled in", "42", '"Where is it?" I asked'])(
  "reads %j as one user message",
  (text) => {
    expect(parseConversations(`${text}\r\nThanks\r\n`, "chat")[0].messages).toEqual([
      { role: "user", text: `${text}\nThanks` },
    ]);
  },
);

test("keeps a record's id, goal, context and tool, and numbers a record that has no id", () => {
  const tool = { type: "function", function: { name: "refund" } };
  const lines = `${json({ id: 7, messages, goal: "Refund", context: { a: 1 }, tool })}\n${json(messages)}`;
  expect(parseConversations(lines, "chat")).toMatchObject([
    { id: "7", goal: "Refund", context: { a: 1 }, tool: { name: "refund" } },
    { id: "2", place: "chat, line 2" },
  ]);
});

const deep = `${'{"a":'.repeat(100_000)}1${"}".repeat(100_000)}`;
const long = { role: "user", content: "a".repeat(INPUT_LIMITS.charactersInMessage) };

test.each([
  ["an empty file", " \r\n", "chat.json is empty"],
  ["no messages", "[]", "chat.json has no messages"],
  [
    "words in a JSON file",
    "\nHello",
    "chat.json is not valid JSON: Unexpected token 'H' at line 2, column 1",
  ],
  ["a missing comma", '{\n  "id": 1\n  "messages": []\n}', "at line 3, column 3"],
  ["a trailing comma", `[\n  ${json(bye)},\n]`, "Unexpected token ']' at line 3, column 1"],
  ["a line that is cut off", `${json(messages)}\n\n{"messages": [`, "chat.json, line 3 is not valid JSON"],
  ["a record with no messages", json({ turns: messages }), "messages: expected a list of messages"],
  ["an unknown role", json([hi, { role: "robot" }]), 'message 2 has the unknown role "robot"'],
  ["a line with no role", `${json(hi)}\n${json({ content: "Hi" })}`, "message 2 has no role"],
  [
    "a number as content",
    json([{ messages: [{ role: "user", content: 1 }] }]),
    "record 1, message 1: content",
  ],
  ["a deep context", `{"messages": ${json(messages)}, "context": ${deep}}`, "context.a: nested deeper"],
  ["deep arrays", `${"[".repeat(100_000)}${"]".repeat(100_000)}`, "message 1"],
  ["too many messages", json(Array(20_001).fill(bye)), "20001 messages. The limit is 20000"],
  [
    "too long a message",
    json([{ ...long, content: `${long.content}a` }]),
    "message 1 has 1000001 characters",
  ],
  ["too long a conversation", json(Array(11).fill(long)), "has 11000000 characters"],
])("refuses %s, and names the place", (_, text, message) => {
  expect(() => textsIn(text, "chat.json")).toThrow(InputError);
  expect(() => textsIn(text, "chat.json")).toThrow(message);
});

test("any JSON is either read or refused as bad input", () => {
  const keys = fc.constantFrom(
    "role",
    "type",
    "content",
    "messages",
    "tool_calls",
    "kwargs",
    "id",
    "data",
    "tool",
  );
  const values = fc.anything({
    key: keys,
    values: [fc.constantFrom("user", "ai", "", null, 1)],
    maxDepth: 4,
  });
  const property = fc.property(fc.array(values), (value) => {
    try {
      expect(textsIn(json(value), "chat.json").flat()).not.toEqual([]);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
