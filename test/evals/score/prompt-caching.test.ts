import { AIMessage, HumanMessage, SystemMessage } from "@langchain/core/messages";
import { expect, test } from "vitest";
import { CACHING_RULES, cacheUseOf } from "../../../src/evals/score/prompt-caching.js";

/** Text that makes a message of exactly so many tokens, with the four around it. */
const text = (tokens: number, word = "cat") => ` ${word}`.repeat(tokens - 4);
const system = (tokens: number) => new SystemMessage(text(tokens));
const user = (tokens: number, word?: string) => new HumanMessage(text(tokens, word));

const growing = (fixed: number) => [
  { messages: [system(fixed), user(100)] },
  { messages: [system(fixed), user(100), new AIMessage(text(50)), user(50)] },
];
const figures = (requests: Parameters<typeof cacheUseOf>[0], rule: keyof typeof CACHING_RULES) =>
  cacheUseOf(requests, CACHING_RULES[rule]).map(Object.values);

test.each([
  ["openai", [2100, 1920, 0], [2200, 2048, 0]],
  ["openai-5.6", [2100, 2000, 100], [2200, 2100, 100]],
  ["anthropic", [2100, 2000, 100], [2200, 2100, 100]],
  ["gemini", [2100, 0, 0], [2200, 0, 0]],
] as const)("under %s, a plain agent's fixed prefix is warm and its history is read back", (rule, ...use) => {
  expect(figures(growing(2000), rule)).toEqual(use);
});

test("a prefix below the least is neither read nor written", () => {
  expect(figures(growing(900), "anthropic")).toEqual([
    [1000, 0, 0],
    [1100, 0, 1100],
  ]);
});

test("a request that does not grow pays for no write, and leaves nothing to read", () => {
  const requests = growing(2000).map((request) => ({ ...request, cacheHints: {} }));
  expect(figures(requests, "anthropic")).toEqual([
    [2100, 2000, 0],
    [2200, 2000, 0],
  ]);
});

test("the start of a rewritten message is read only where any prefix is cached", () => {
  const requests = ["dog", "bird"].map((word) => ({
    messages: [system(5000), new HumanMessage(text(504) + text(500, word))],
  }));
  expect(figures(requests, "anthropic")[1]).toEqual([6000, 5000, 1000]);
  expect(cacheUseOf(requests, CACHING_RULES.gemini)[1]?.cachedTokens).toBeCloseTo(5500, -1);
});

test("another role's request in between does not evict a prefix", () => {
  const requests = growing(2000).flatMap((request) => [
    request,
    { messages: [system(3000), user(10, "dog")] },
  ]);
  expect(figures(requests, "anthropic")[2]).toEqual([2200, 2100, 100]);
});

test("a change of tools loses the history that stood behind them", () => {
  const requests = growing(2000).map((request, index) => ({
    ...request,
    tools: [
      {
        type: "function" as const,
        function: { name: `tool${index}`, parameters: {}, strict: true as const },
      },
    ],
  }));
  expect(cacheUseOf(requests, CACHING_RULES.anthropic)[1]?.cacheWriteTokens).toBe(200);
});
