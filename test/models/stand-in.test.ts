import { ToolMessage } from "@langchain/core/messages";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { Finding } from "../../src/contracts/fact.js";
import { ReturnPacket } from "../../src/contracts/return-packet.js";
import { ask } from "../../src/models/ask.js";
import { StandInModel } from "../../src/models/stand-in.js";
import { fromRules } from "../fixtures/openai-server.js";
import { BILLING, lookUp, METHODS, question, served } from "./served.js";

const effect = (name, args) => z.object({ name: z.literal(name), args, reason: z.string().default("") });
const note = z.fromJSONSchema({
  type: "object",
  properties: { text: { type: "string" }, tags: { type: "object" } },
});
const schema = ReturnPacket.extend({
  result: z.object({ eligible: z.boolean(), note: z.string().optional() }).nullable(),
  facts: z.array(Finding).default([]),
  effects: z
    .array(z.union([effect("refund", z.object({ cents: z.int().positive() })), effect("note", note)]))
    .default([]),
});
const packet = {
  result: { eligible: true },
  facts: [
    { key: "order.id", value: "1042" },
    { key: "order.items", value: [{ sku: 7 }] },
  ],
  effects: [
    { name: "note", args: { tags: { vip: true } } },
    { name: "refund", args: { cents: 500 } },
  ],
};
const role = { ...question, output: { name: "return_packet", description: "", schema }, tools: [lookUp] };
const seen = { output: "return_packet", system: "You route tickets.", user: "I was charged twice." };

describe.each(METHODS)("by %s", (outputMethod) => {
  test.each([
    ["in process", async (rules) => new StandInModel(rules)],
    ["over HTTP", async (rules) => (await served(fromRules(rules))).chat],
  ])("rules %s see the prompt and their calls, and answer in the declared shape", async (_, build) => {
    const prompts = [];
    const call = { name: "look_up", args: { id: "1042" } };
    const chat = await build((prompt) => (prompts.push(prompt) < 3 ? { calls: [call] } : { output: packet }));
    const messages = [...role.messages];
    let answer = await ask(chat, role, { outputMethod });
    while (answer.kind === "calls") {
      messages.push(answer.message, new ToolMessage(`result\n${prompts.length}`, answer.calls[0].id));
      answer = await ask(chat, { ...role, messages }, { outputMethod });
    }
    expect(answer.value).toEqual(schema.parse(packet));
    expect(prompts.at(-1)).toEqual({
      ...seen,
      calls: [1, 2].map((n) => ({ ...call, result: `result\n${n}` })),
    });
  });

  test("a bad answer fails as any model's does, and the rules see the same prompt each time", async () => {
    const prompts = [];
    const chat = new StandInModel((prompt) => prompts.push(prompt) && { output: { result: 1 } });
    expect(await ask(chat, role, { outputMethod })).toMatchObject({ failure: "model_failure" });
    expect(prompts).toEqual(Array(3).fill({ ...seen, calls: [] }));
  });
});

test("usage is counted locally under the stand-in's name, tool schemas included", async () => {
  const chat = new StandInModel(() => ({ output: BILLING }));
  const { usage } = await ask(chat, question, {});
  const withTools = await ask(chat, { ...question, tools: [lookUp] }, {});
  expect(usage).toMatchObject({ model: "stand-in", calls: 1, estimated: true });
  expect(withTools.usage.inputTokens).toBeGreaterThan(usage.inputTokens + 20);
});

test("rules that throw fail at once, in their own words", async () => {
  const chat = new StandInModel(() => {
    throw new Error("no rule for the content policy tool");
  });
  expect(await ask(chat, question, {})).toMatchObject({
    failure: "model_failure",
    detail: expect.stringContaining("no rule for"),
    usage: { calls: 1 },
  });
});
