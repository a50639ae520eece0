import { ChatOpenAI } from "@langchain/openai";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { ask } from "../../src/models/ask.js";
import { plainText, settledText } from "../../src/models/plain-text.js";
import { StandInModel } from "../../src/models/stand-in.js";
import { delta, inTurn } from "../fixtures/openai-server.js";
import { BILLING, KEY, lookUp, QUICK, question, served } from "./served.js";

const json = JSON.stringify(BILLING);
const STOP = delta({}, "stop");
const never = new Promise(() => {});

async function listen(chat, { settings = {}, config = {}, onPiece = () => {} } = {}) {
  const pieces = [];
  const onText = (piece) => {
    pieces.push(piece);
    onPiece();
  };
  const talk = { ...question, tools: [lookUp], mayTalk: true, onText };
  return { answer: await ask(chat, talk, { ...QUICK, ...settings }, config), pieces };
}

async function* stalling() {
  yield delta({ role: "assistant", content: "We " });
  await never;
}

describe.each([
  ["Baton's client", ({ chat }) => chat],
  ["LangChain's", ({ url }) => new ChatOpenAI({ model: "m", apiKey: KEY, configuration: { baseURL: url } })],
])("through %s", (_, clientOf) => {
  const hear = async (replies, options = {}) => listen(clientOf(await served(inTurn(...replies))), options);

  test("the first piece arrives while the server still holds back the rest", async () => {
    let onPiece = () => {};
    const heard = new Promise((resolve) => {
      onPiece = resolve;
    });
    async function* events() {
      yield delta({ role: "assistant", content: "We " });
      await heard;
      yield* ["open.", STOP];
    }
    expect((await hear([{ events: events() }], { onPiece })).pieces).toEqual(["We", " open."]);
  });

  test("the server's usage is reported, and nothing else is fetched", async () => {
    const fetch = vi.spyOn(globalThis, "fetch").mockClear();
    const { answer } = await hear([{ text: "Hello.", usage: { input: 90, output: 2, cached: 64 } }]);
    expect(answer.usage).toMatchObject({
      inputTokens: 90,
      outputTokens: 2,
      cachedTokens: 64,
      estimated: false,
    });
    expect(fetch).toHaveBeenCalledTimes(1);
  });

  test.each([
    [{ text: "\n<think>A secret.</think>\n\nIs 1 < 2? Yes.\n\n" }, "text", "Is 1 < 2? Yes."],
    [{ text: `${json} is what we hold.` }, "text", `${json} is what we hold.`],
    [{ text: "```sh\nls\n```" }, "text", "```sh\nls\n```"],
    [{ text: `\`\`\`json\n${json}\n\`\`\`` }, "output", ""],
    [{ text: json }, "output", ""],
    [
      { text: "One moment. ", rawCalls: [{ name: "look_up", arguments: '{"id":"1"}' }] },
      "calls",
      "One moment.",
    ],
    [
      { text: "Over to billing.", rawCalls: [{ name: "route", arguments: json }] },
      "output",
      "Over to billing.",
    ],
  ])("the pieces of %j join to its text", async (reply, kind, text) => {
    const { answer, pieces } = await hear([reply]);
    expect([answer.kind, answer.text ?? "", pieces.join("")]).toEqual([kind, text, text]);
  });

  test.each([
    { status: 500 },
    { text: "<think>Hm.</think>" },
    { rawCalls: [{ name: "look_up", arguments: '{"id":"10' }] },
  ])("%j is retried, since nothing was said", async (bad) => {
    const { answer, pieces } = await hear([bad, { text: "Hello." }]);
    expect([answer.usage.calls, pieces.join("")]).toEqual([2, "Hello."]);
  });

  test.each([
    [{ text: "We open at nine.", finish: "length" }, "cut off"],
    [
      { events: [delta({ role: "assistant", content: "We" }), { error: { message: "Overloaded" } }] },
      "Overloaded",
    ],
    [{ text: "One moment.", rawCalls: [{ name: "refund", arguments: "{}" }] }, "no tool named"],
    [{ text: "They want the hours.</think>Nine." }, "BATON_MODEL_STREAMING"],
  ])("%j fails at once, since something was said", async (bad, words) => {
    const { answer } = await hear([bad]);
    expect(answer).toMatchObject({
      kind: "failure",
      detail: expect.stringContaining(words),
      usage: { calls: 1 },
    });
  });

  test("an abort in the middle is thrown", async () => {
    const stop = new AbortController();
    const options = { config: { signal: stop.signal }, onPiece: () => stop.abort(new Error("Stopped.")) };
    await expect(hear([{ events: stalling() }], options)).rejects.toThrow("Stopped.");
  });
});

test("a stream that stalls runs out of time", async () => {
  const { chat } = await served(() => ({ events: stalling() }), { BATON_MODEL_TIMEOUT_MS: "300" });
  expect((await listen(chat)).answer.detail).toContain("took too long");
});

test.each([
  [{ refusal: "I cannot help." }, "The model refused: I cannot help."],
  [{ events: ["We open at"] }, "ended before the reply did"],
])("%j is not taken for a reply", async (reply, words) => {
  const { chat } = await served(inTurn(reply));
  expect((await listen(chat)).answer.detail).toContain(words);
});

test.each([
  { events: [delta({ role: "assistant", content: " Hello there. " }, "stop")] },
  {
    events: [
      delta({ reasoning_content: "Hm." }),
      delta({ content: [{ type: "text", text: "Hello there." }] }),
      STOP,
    ],
  },
  { body: JSON.stringify({ choices: [{ message: { content: "Hello there." }, finish_reason: "stop" }] }) },
])("%j comes as one piece", async (reply) => {
  const { chat } = await served(inTurn(reply));
  expect((await listen(chat)).pieces).toEqual(["Hello there."]);
});

test("so does the text of a model that cannot stream, or is set not to", async () => {
  expect((await listen(new StandInModel(() => ({ text: "Hello there." })))).pieces).toEqual(["Hello there."]);
  const { chat } = await served(inTurn({ text: "Hello there." }));
  expect((await listen(chat, { settings: { streaming: false } })).pieces).toEqual(["Hello there."]);
});

test("calls in the text protocol are held back from the words above them", async () => {
  const text = 'One moment.\n{"tool_calls":[{"name":"look_up","arguments":{"id":"1"}}]}';
  const { chat } = await served(inTurn({ text }));
  const { answer, pieces } = await listen(chat, { settings: { outputMethod: "prompt" } });
  expect([answer.kind, pieces.join("")]).toEqual(["calls", "One moment."]);
});

test("wherever a reply is cut, what is settled is the start of its words", () => {
  const parts = ["Hi", " ", "\n", "<", "`", "```", "json", "{", "}", json, "<think>a {b}</think>", "<b>"];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...parts)), (chosen) => {
      const text = chosen.join("");
      for (let end = 0; end <= text.length; end++) {
        const settled = settledText(text.slice(0, end));
        expect(plainText(text).slice(0, settled.length)).toBe(settled);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
