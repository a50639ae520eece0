import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ask } from "../../src/models/ask.js";
import { StandInModel } from "../../src/models/stand-in.js";
import { inTurn } from "../fixtures/openai-server.js";
import { BILLING, lookUp, METHODS, question, served } from "./served.js";

const json = JSON.stringify(BILLING);
const written = '{"tool_calls":[{"name":"look_up","arguments":{"id":"1"}}]}';
const talk = { ...question, tools: [lookUp], mayTalk: true };

describe.each(METHODS)("by %s, a model that may talk", (outputMethod) => {
  const answerTo = async (...replies) => ask((await served(inTurn(...replies))).chat, talk, { outputMethod });

  test.each([
    ["<think>Hm.</think>\n We open at nine.\n", "We open at nine."],
    ["Hm.</think>We open at nine.", "We open at nine."],
    [`Send ${json} to us.`, `Send ${json} to us.`],
    [`It looks like this:\n${json}`, `It looks like this:\n${json}`],
    [`${json} is what we hold.`, `${json} is what we hold.`],
    ['{"colour": "red"}', '{"colour": "red"}'],
    ['{"say": "We open at nine."}', "We open at nine."],
  ])("gives %j as text", async (text, expected) => {
    expect(await answerTo({ text })).toEqual({ kind: "text", text: expected, usage: expect.any(Object) });
  });

  test.each([
    { output: BILLING },
    { text: json },
    { text: `<think>Hm.</think>\`\`\`json\n${json}\n\`\`\`\n` },
  ])("gives %j as its output", async (reply) => {
    expect(await answerTo(reply)).toMatchObject({ kind: "output", value: BILLING });
  });

  test("keeps a think tag that its output quotes", async () => {
    const value = { role: "billing", why: "they wrote </think>" };
    expect(await answerTo({ text: JSON.stringify(value) })).toMatchObject({ value });
  });

  test.each([{ calls: [{ name: "look_up", args: { id: "1" } }] }, { text: written }])(
    "calls by %j",
    async (reply) => {
      expect(await answerTo(reply)).toMatchObject({
        calls: [{ name: "look_up", args: { id: "1" } }],
        text: "",
      });
    },
  );

  test.each([
    { text: " " },
    { text: "<think>Hm.</think>" },
    { text: "We open at nine.", finish: "length" },
    { text: '{"role": "bill' },
    { text: '{"role": "legal"}' },
  ])("is corrected after %j", async (bad) => {
    expect(await answerTo(bad, { text: "Hello." })).toMatchObject({ text: "Hello.", usage: { calls: 2 } });
  });

  test("is understood when it sends a field that it was not offered", async () => {
    const schema = z.object({
      role: z.string().default("none"),
      notes: z.record(z.string(), z.int()).optional(),
    });
    const output = { ...question.output, schema, offered: schema.pick({ role: true }) };
    const { chat, requests } = await served(inTurn({ text: '{"notes": [{"key": "a", "value": 1}]}' }));
    const { value } = await ask(chat, { ...talk, output }, { outputMethod });
    expect(value).toEqual({ role: "none", notes: { a: 1 } });
    expect(JSON.stringify(requests[0].body)).not.toContain("notes");
  });

  test("may be a stand-in, which reads the tool's own text where a server is sent only the table", async () => {
    const tool_calls = ["a", "b"].map((id) => ({ id, name: "look_up", args: { id } }));
    const messages = [
      ...question.messages,
      new AIMessage({ content: "One moment.", tool_calls }),
      new ToolMessage({ tool_call_id: "a", content: "sku: 7", artifact: '{"sku":"own text"}' }),
      new ToolMessage("none", "b"),
    ];
    const rules = ({ output, calls }) => ({ text: [output, ...calls.map(({ result }) => result)].join() });
    const { text } = await ask(new StandInModel(rules), { ...talk, messages }, { outputMethod });
    expect(text).toBe('route,{"sku":"own text"},none');

    const { chat, requests } = await served(inTurn({ text: "Hello." }));
    await ask(chat, { ...talk, messages }, { outputMethod });
    expect(JSON.stringify(requests[0].body)).toContain("sku: 7");
    expect(JSON.stringify(requests[0].body)).not.toMatch(/own text|artifact/);
  });
});

test.each(["functionCalling", "jsonSchema"])(
  "by %s, nothing is forced, and the output is the last tool",
  async (outputMethod) => {
    const { chat, requests } = await served(inTurn({ text: "Hello." }));
    await ask(chat, talk, { outputMethod });
    const { tools, tool_choice, response_format, stream } = requests[0].body;
    expect(tools.map((tool) => tool.function.name)).toEqual(["look_up", "route"]);
    expect([tool_choice, response_format, stream]).toEqual([undefined, undefined, false]);
  },
);

test("calls below some words count only where the text protocol was offered", async () => {
  const { chat } = await served(() => ({ text: `One moment.\n${written}` }));
  expect(await ask(chat, talk, { outputMethod: "prompt" })).toMatchObject({
    kind: "calls",
    text: "One moment.",
  });
  expect(await ask(chat, talk, {})).toMatchObject({ kind: "text" });
});

test.each(["reasoning", "reasoning_content"])(
  "a reply that is all in %s fails by that name",
  async (field) => {
    const body = JSON.stringify({ choices: [{ message: { content: "", [field]: "Hello." } }] });
    const { chat } = await served(() => ({ body }));
    expect((await ask(chat, talk, {})).detail).toContain("empty but for its reasoning");
  },
);
