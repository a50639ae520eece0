import { HumanMessage } from "@langchain/core/messages";
import { expect, it } from "vitest";
import { countPrompts } from "../../bench/peers/count-prompts.js";

const words = (count) => " word".repeat(count).trim();
const promptOf = (texts, tools = []) => ({ tools, messages: texts.map((text) => new HumanMessage(text)) });
const saved = (prompts) => countPrompts(prompts).map(({ tokens, cost }) => Math.round((tokens - cost) / 0.9));

it("caches the prefix that any earlier prompt shares, even one that ends inside a message", () => {
  const prompts = [[`${words(2000)} red`, "same"], ["other"], [`${words(2000)} blue`, "same"]];
  expect(saved(prompts.map((texts) => promptOf(texts)))).toEqual([0, 0, 2002]);
});

it("caches no prefix under 1,024 tokens, and nothing that follows other tools", () => {
  expect(saved([promptOf([words(1000)]), promptOf([words(1000)])])).toEqual([0, 0]);
  expect(saved([promptOf([words(2000)], [{ name: "a" }]), promptOf([words(2000)], [{ name: "b" }])])).toEqual(
    [0, 0],
  );
});

it("charges a write for what is new in a prompt that is long enough to be cached, and for no shorter one", () => {
  const prompts = [
    promptOf([words(500)]),
    promptOf(["a", words(2000)]),
    promptOf(["a", words(2000), words(398)]),
  ];
  const surcharges = countPrompts(prompts).map(({ cost, costWithWrites }) =>
    Math.round(costWithWrites - cost),
  );
  expect(surcharges).toEqual([0, 501, 100]);
});
