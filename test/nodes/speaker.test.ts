import { MemorySaver } from "@langchain/langgraph";
import { expect, it } from "vitest";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { createGraph } from "../../src/graph/graph.js";
import { memoryStorage } from "../../src/runtime/storage/memory-storage.js";
import { stream } from "../../src/runtime/stream.js";
import { chatOf } from "../fixtures/chat.js";
import { payment } from "../fixtures/team.js";

const start = { sessionId: "s1", messages: [{ role: "user", content: "Hello." }] };
const desk = (role = {}, more = {}) =>
  defineWorkflow({ name: "desk", roles: { clerk: { purpose: "Help.", ...role } }, ...more });
const chunk = (delta, finish_reason = null) => ({
  id: "c",
  object: "chat.completion.chunk",
  choices: [{ index: 0, delta, finish_reason }],
});

/** A reply whose second word is not written until the first has been heard. */
function slowReply() {
  let hear = () => {};
  const heard = new Promise((resolve) => (hear = resolve));
  async function* events() {
    yield chunk({ role: "assistant", content: "Good" });
    await heard;
    yield chunk({ content: " day." }, "stop");
  }
  return { hear, reply: { events: events() } };
}

async function tokensOf(chat, replies, onToken = () => {}) {
  const tokens = [];
  let result = { reply: null };
  await chat.play(async () => {
    for await (const part of stream((options) => chat.session.runtime().start("desk", start, options))) {
      if (part.type === "token") onToken(tokens.push(part.text));
      result = part.result;
    }
  }, replies);
  return { text: tokens.join(""), reply: result.reply };
}

it("gives the first word while the model is still writing, and the rest of the reply once", async () => {
  const route = ({ after }) => (after === "message" ? undefined : { to: [], reply: "We close at six." });
  const { hear, reply } = slowReply();
  const whole = "Good day.\n\nWe close at six.";

  expect(await tokensOf(await chatOf(desk({}, { route })), [reply], hear)).toEqual({
    text: whole,
    reply: whole,
  });
});

it("does the same in LangGraph's stream of messages, under the id of the reply", async () => {
  const chat = await chatOf(desk());
  const graph = createGraph(desk(), {
    claims: memoryStorage().claims,
    models: chat.models,
    checkpointer: new MemorySaver(),
  });
  const config = { configurable: { thread_id: "t" } };
  const { hear, reply } = slowReply();
  const chunks = [];
  await chat.play(async () => {
    for await (const [message] of await graph.stream(start, { ...config, streamMode: "messages" }))
      hear(chunks.push(message));
  }, [reply]);
  const { id } = (await graph.getState(config)).values.messages.at(-1);

  expect(chunks.map((each) => [each.id, each.text])).toEqual([
    [id, "Good"],
    [id, " day."],
  ]);
});

it("holds back the words of a role that has checks, and never gives those that fail", async () => {
  const chat = await chatOf(
    desk({ checks: [({ reply }) => (reply.includes("promise") ? "it promises" : undefined)] }),
  );

  expect((await tokensOf(chat, ["I promise.", "I will try."])).text).toBe("I will try.");
});

it("holds back the words of roles that run side by side", async () => {
  const roles = { one: { purpose: "Say." }, two: { purpose: "Say." } };
  const route = ({ after }) => ({ to: after === "message" ? ["one", "two"] : [] });
  const chat = await chatOf(defineWorkflow({ name: "desk", roles, route, conflict: () => "they differ" }));

  expect((await tokensOf(chat, ["Yes.", "No."])).text).toBe("Your request is waiting for a member of staff.");
});

it("gives words beside a call as a paragraph of their own, which is no part of the reply", async () => {
  const chat = await chatOf(desk({ proposes: [payment({ risk: "harmless" }).pay] }));
  const call = { text: "One moment.", rawCalls: [{ name: "pay", arguments: '{"amount":2}' }] };

  expect(await tokensOf(chat, [call, "Paid."])).toEqual({ text: "One moment.\n\nPaid.", reply: "Paid." });
});
