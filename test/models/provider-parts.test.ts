import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { expect, test } from "vitest";
import { ask } from "../../src/models/ask.js";
import { aiMessageOf, providerPartsOf } from "../../src/models/provider-parts.js";
import { delta, inTurn } from "../fixtures/openai-server.js";
import { lookUp, question, served } from "./served.js";

const talk = { ...question, tools: [lookUp], mayTalk: true };
const call = (id) => ({ id, type: "function", function: { name: "look_up", arguments: `{"id":"${id}"}` } });
const signed = { ...call("a"), extra_content: { google: { thought_signature: "c2ln" } } };
const thought = { type: "reasoning.text", index: 0 };

const afterPause = ({ text, calls, message }) =>
  aiMessageOf({
    text,
    toolCalls: calls.map((each) => ({ ...each, args: JSON.stringify(each.args) })),
    providerParts: providerPartsOf(message),
  });

test.each([
  [
    "Gemini's signature",
    { tool_calls: [signed, call("b")] },
    [{ tool_calls: [signed] }, { tool_calls: [call("b")] }],
  ],
  [
    "DeepSeek's reasoning",
    { reasoning_content: "Look it up.", tool_calls: [call("a")] },
    [
      { reasoning_content: "Look " },
      { reasoning_content: "it up.", tool_calls: [{ index: 0, ...call("a") }] },
    ],
  ],
  [
    "OpenRouter's reasoning",
    { reasoning_details: [{ ...thought, text: "Look it up.", signature: "c2ln" }], tool_calls: [call("a")] },
    [
      { reasoning_details: [{ ...thought, text: "Look " }] },
      { reasoning_details: [{ ...thought, text: "it up." }] },
      { reasoning_details: [{ ...thought, signature: "c2ln" }], tool_calls: [{ index: 0, ...call("a") }] },
    ],
  ],
  [
    "a thought in tags",
    { content: "<think>Hm.</think>One moment.", tool_calls: [call("a")] },
    [{ content: "<think>Hm.</think>" }, { content: "One moment.", tool_calls: [call("a")] }],
  ],
])("%s goes back as it came, streamed or not, and the same after a pause", async (_, message, deltas) => {
  const whole = { body: JSON.stringify({ choices: [{ message, finish_reason: "tool_calls" }] }) };
  const streamed = { events: [...deltas.map((each) => delta(each)), delta({}, "stop")] };
  for (const [reply, onText] of [[whole], [streamed, () => {}]]) {
    const { chat, requests } = await served(inTurn(reply, { text: "Found." }, { text: "Found." }));
    const answer = await ask(chat, { ...talk, onText }, {});
    const results = answer.calls.map(({ id }) => new ToolMessage("found", id));
    for (const sent of [answer.message, afterPause(answer)]) {
      await ask(chat, { ...talk, messages: [...talk.messages, sent, ...results] }, {});
    }
    expect(requests[1].body.messages[2]).toEqual({ role: "assistant", content: "", ...message });
    expect(JSON.stringify(requests[2].body)).toBe(JSON.stringify(requests[1].body));
  }
});

test("an ordinary message has nothing to keep", async () => {
  const rawCalls = [{ name: "look_up", arguments: '{"id": "1", "verbose": null}' }];
  const { chat } = await served(inTurn({ text: "One moment.\n\n", rawCalls }));
  const answer = await ask(chat, talk, {});
  expect(providerPartsOf(answer.message)).toBeUndefined();
  expect(afterPause(answer)).toEqual(answer.message);
});

test("blocks of content are kept in their order, but only if one of them is more than text or a call", async () => {
  const plain = [
    { type: "text", text: "One moment." },
    { type: "tool_use", id: "a", name: "look_up", input: { id: "1" } },
  ];
  const thinking = [{ type: "thinking", thinking: "Hm.", signature: "c2ln" }, ...plain];
  const replies = [thinking, plain];
  class Blocks extends BaseChatModel {
    _llmType() {
      return "blocks";
    }
    bindTools() {
      return this;
    }
    async _generate() {
      const tool_calls = [{ id: "a", name: "look_up", args: { id: "1" } }];
      const message = new AIMessage({
        content: replies.shift(),
        tool_calls,
        additional_kwargs: { id: "msg_1" },
      });
      return { generations: [{ text: "", message }] };
    }
  }
  const answer = await ask(new Blocks({}), talk, {});
  expect([answer.text, afterPause(answer).content]).toEqual(["One moment.", thinking]);
  expect(providerPartsOf((await ask(new Blocks({}), talk, {})).message)).toBeUndefined();
});
