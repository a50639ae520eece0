import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { expect, test } from "vitest";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { InputError } from "../../src/contracts/errors.js";
import { parseMessages } from "../../src/formats/parse-messages.js";
import { inputOf } from "../../src/graph/state.js";
import { renderHistory } from "../../src/packets/history.js";
import { sessionOf } from "../fixtures/team.js";
import { openAi, REQUESTS, responses } from "./logs.js";

const told = (...messages) => renderHistory(parseMessages(messages, "chat")).split("\n");
const user = (...content) => ({ role: "user", content });
const assistant = (...content) => ({ role: "assistant", content });
const text = (text) => ({ type: "text", text });
const result = (content, more = {}) => ({ type: "tool_result", tool_use_id: "a", content, ...more });

test.each([
  [
    "words beside results come after them",
    user(text("Hurry"), result("Sent")),
    ["tool: Sent", "user: Hurry"],
  ],
  ["an error with no words says so", user(result(undefined, { is_error: true })), ["tool: Error"]],
  [
    "a picture in a result leaves a mark",
    user(result([text("See"), { type: "image" }])),
    ["tool: See", "[image]"],
  ],
  [
    "a tool's records are kept whole",
    { role: "tool", content: [{ id: 7, text: "Hi" }] },
    ['tool: [{"id":7,"text":"Hi"}]'],
  ],
  [
    "a document of plain text is read",
    user({ type: "document", source: { type: "text", data: "Terms" } }),
    ["user: Terms"],
  ],
  [
    "a blob's bytes are not words",
    { role: "user", parts: [{ type: "blob", content: "aGk=" }] },
    ["user: [blob]"],
  ],
  [
    "Bedrock's bytes become an attachment, whose type they decide",
    user({ image: { source: { bytes: new Uint8Array(2) } } }),
    ["user: [file a-96a296d224f2]"],
  ],
  [
    "an unknown block beside words leaves a mark",
    user(text("See"), { type: "hologram" }),
    ["user: See", "[hologram]"],
  ],
  [
    "a spoken reply is its transcript",
    { role: "assistant", content: null, audio: { transcript: "Hi" } },
    ["assistant: Hi"],
  ],
  [
    "a UI message's attachment leaves a mark",
    { role: "user", content: "", experimental_attachments: [{ url: "a.png" }] },
    ["user: [file]"],
  ],
  ["an empty message stays empty", { role: "assistant", id: "1", tool_calls: [] }, ["assistant: "]],
  [
    "a provider's own tool is a call and a result",
    assistant(
      { type: "server_tool_use", id: "s", name: "web_search", input: { query: "tax" } },
      {
        type: "web_search_tool_result",
        tool_use_id: "s",
        content: [{ type: "web_search_result", title: "Rates", encrypted_content: "x" }],
      },
      text("It is 20%."),
    ),
    ['assistant: web_search {"query":"tax"}', "tool: Rates", "assistant: It is 20%."],
  ],
  [
    "an MCP item is a call and a result",
    { type: "mcp_call", id: "m", name: "find", arguments: "{}", output: "None" },
    ["assistant: find {}", "tool: None"],
  ],
  [
    "a denied call has its reason as its result",
    {
      role: "tool",
      content: [
        { type: "tool-approval-response" },
        { type: "tool-result", output: { type: "execution-denied", reason: "Too much" } },
      ],
    },
    ["tool: Too much"],
  ],
  [
    "a UI message with no parts has its calls before its words",
    {
      role: "assistant",
      content: "Done",
      toolInvocations: [{ state: "result", toolName: "pay", args: {}, result: 1 }],
    },
    ["assistant: pay {}", "tool: 1", "assistant: Done"],
  ],
  [
    "a call that LangChain repeats counts once",
    new AIMessage({
      content: [{ type: "tool_use", id: "a", name: "pay", input: "" }],
      tool_calls: [{ id: "a", name: "pay", args: { n: 1 } }],
    }),
    ['assistant: pay {"n":1}'],
  ],
])("%s", (_, message, lines) => {
  expect(told(message)).toEqual(lines);
});

test.each(["image_url", "image", "input_image", "input_audio", "file", "input_file", "document", "video"])(
  "a message that is only a block of type %s leaves a mark",
  (type) => {
    expect(told(user({ type }))).toEqual([`user: [${type}]`]);
  },
);

const deep = JSON.parse(`${"[".repeat(100_000)}${"]".repeat(100_000)}`);

test.each([
  [
    "an unknown block alone",
    user({ type: "hologram" }),
    'message 2, block 1: Baton cannot read this "hologram"',
  ],
  [
    "an unknown part",
    { role: "user", parts: [text("Hi"), { functionResponse: {} }] },
    'message 2, block 2: Baton cannot read this "functionResponse"',
  ],
  ["a part logged without its text", { role: "user", parts: [{ type: "text" }] }, "message 2, block 1"],
  [
    "a result logged without its content",
    { role: "tool", parts: [{ type: "tool_call_response", id: "a" }] },
    "message 2, block 1",
  ],
  [
    "a user's message of data alone",
    { role: "user", parts: [{ type: "data-form", data: 1 }] },
    "message 2, block 1",
  ],
  [
    "words under another key",
    { role: "user", body: "Hi" },
    'message 2 has no content, and Baton cannot read its "body"',
  ],
  ["a user's words beside null", { role: "user", content: null, text: "Hi" }, 'cannot read its "text"'],
  ["a reference to an item", { type: "item_reference", id: "msg_1" }, "whose content only OpenAI can read"],
  ["an unknown item", { type: "teleport_call" }, 'message 2 has the unknown role "teleport_call"'],
  ["a call with no name", assistant({ toolUse: { input: {} } }), "message 2: tool_calls.0.name"],
  [
    "a result too deep to write",
    user({ toolResult: { content: [{ json: deep }] } }),
    "message 2 is nested too deeply",
  ],
])("refuses %s by its place", (_, message, error) => {
  expect(() => told(user("Hi"), message)).toThrow(InputError);
  expect(() => told(user("Hi"), message)).toThrow(error);
});

const workflow = defineWorkflow({
  name: "desk",
  roles: { clerk: { purpose: "Help.", run: () => ({ reply: "Done." }) } },
});

test("a session started from any format sends the packet that OpenAI's form does", async () => {
  const packetFrom = async (messages) => {
    const session = sessionOf(workflow);
    await session.start(messages);
    return (await session.events("handoff.sent"))[0].envelope.context;
  };
  const expected = await packetFrom(openAi.messages.slice(1, -1));

  expect(expected).toContain("42.5");
  expect(await packetFrom(responses.input)).toBe(expected);
  expect(await packetFrom(REQUESTS["Bedrock Converse"].messages.slice(0, -1))).toBe(expected);
});

test("the graph's own input, which is stored as it is, refuses a result in a user's message", async () => {
  const messages = [new HumanMessage({ content: [result("Sent")] })];
  await expect(inputOf(workflow).validateInput({ messages })).rejects.toThrow("Pass it as a tool message");
});

const resultsOf = (content) =>
  parseMessages(
    [
      { role: "tool", tool_call_id: "c1", content },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "c1", content }] },
      { type: "function_call_output", call_id: "c1", output: content },
    ],
    "log",
  ).map(({ text }) => text);

test.each([
  [{ type: "comment", id: 5, text: "Late again" }],
  [{ type: "file", name: "notes.txt", size: 3 }],
  [{ type: "profile", plan: "gold" }],
  [{ document_id: "D-17" }],
])("a tool's own record %j keeps all its fields", (record) => {
  expect(resultsOf([record])).toEqual(Array(3).fill(JSON.stringify([record])));
});

test.each([
  [{ type: "input_text", text: "Found", annotations: [] }, "Found"],
  [{ type: "image", source: { type: "url", url: "https://example.com/a.png" } }, "[image]"],
  [{ image: { format: "png", source: { s3Location: { uri: "s3://b/a.png" } } } }, "[image]"],
])("the block %j in a result is read as %s", (block, text) => {
  expect(resultsOf([block])).toEqual([text, text, text]);
});
