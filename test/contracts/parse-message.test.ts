import { AIMessage, ChatMessage, HumanMessage, SystemMessage, ToolMessage } from "@langchain/core/messages";
import { expect, test } from "vitest";
import { parseMessage, toLangChain } from "../../src/contracts/parse-message.js";

const parse = (value) => parseMessage(value, "message 1");
const call = { id: "c1", name: "lookUp", args: '{"id":"A-1"}' };
const asOpenAi = { id: "c1", type: "function", function: { name: "lookUp", arguments: call.args } };
const asLangChain = { id: "c1", name: "lookUp", args: { id: "A-1" } };
const asBlock = { type: "tool_use", id: "c1", name: "lookUp", input: { id: "A-1" } };

test.each([
  [new SystemMessage("Be brief"), { role: "system", text: "Be brief" }],
  [new HumanMessage("你好"), { role: "user", text: "你好" }],
  [new ChatMessage("Hi", "user"), { role: "user", text: "Hi" }],
  [
    new AIMessage({ content: "", tool_calls: [asLangChain] }),
    { role: "assistant", text: "", toolCalls: [call] },
  ],
  [
    new ToolMessage({ content: "{}", tool_call_id: "c1", name: "lookUp" }),
    { role: "tool", text: "{}", toolCallId: "c1", toolName: "lookUp" },
  ],
])("reads LangChain's message %# live, serialised or as a dict, and writes it back", (message, expected) => {
  for (const form of [
    message,
    JSON.parse(JSON.stringify(message)),
    message.toDict(),
    toLangChain(expected),
  ]) {
    expect(parse(form)).toEqual(expected);
  }
});

test.each([
  ["OpenAI's form, with null content", { content: null, tool_calls: [asOpenAi] }],
  ["additional_kwargs", { tool_calls: [], additional_kwargs: { tool_calls: [asOpenAi] } }],
  ["a block", { content: [asBlock] }],
  [
    "all of them",
    { content: [asBlock], tool_calls: [asLangChain], additional_kwargs: { tool_calls: [asOpenAi] } },
  ],
])("finds a tool call once in %s", (_, fields) => {
  expect(parse({ role: "assistant", ...fields })).toEqual({ role: "assistant", text: "", toolCalls: [call] });
});

test("keeps arguments that are not JSON as they were recorded", () => {
  const message = parse({ role: "assistant", function_call: { name: "lookUp", arguments: '{"id":' } });
  expect(parse(toLangChain(message)).toolCalls).toEqual([{ id: "", name: "lookUp", args: '{"id":' }]);
});

test("joins text blocks, marks a picture and leaves reasoning out", () => {
  const content = [
    { type: "reasoning", text: "Hmm" },
    { type: "text", text: "See" },
    { type: "image_url" },
    "this",
  ];
  expect(parse({ role: "User", content }).text).toBe("See\n[image_url]\nthis");
});

test("takes a refusal as the assistant's words", () => {
  expect(parse({ role: "assistant", content: "", refusal: "No." }).text).toBe("No.");
});

test("a message's own `data` is not taken for LangChain's wrapper", () => {
  expect(parse({ role: "user", type: "human", data: { content: "Hi" } })).toEqual({
    role: "user",
    text: "Hi",
  });
  expect(parse({ role: "user", content: "Hi", data: { page: "cart" } })).toEqual({
    role: "user",
    text: "Hi",
  });
});
