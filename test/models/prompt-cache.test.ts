import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { ChatOpenAI } from "@langchain/openai";
import { expect, test, vi } from "vitest";
import { Relay } from "../../src/evals/run/relay.js";
import { ask } from "../../src/models/ask.js";
import { modelsFromEnv } from "../../src/models/openai.js";
import { withCaching } from "../../src/models/prompt-cache.js";
import { textOf } from "../fixtures/openai-rules.js";
import { inTurn } from "../fixtures/openai-server.js";
import { BILLING, KEY, lookUp, METHODS, QUICK, question, served } from "./served.js";

const messages = [
  ...question.messages,
  new AIMessage({ content: "", tool_calls: [{ id: "a", name: "look_up", args: { id: "1" } }] }),
  new ToolMessage("found", "a"),
];
const keyed = { ...question, messages, tools: [lookUp], cacheKey: "desk:clerk" };
const CLAUDE = { BATON_MODEL: "anthropic/claude-sonnet-4.5" };

async function sent(env, more = {}, { outputMethod = "functionCalling", wrap = (chat) => chat } = {}) {
  const { chat, requests } = await served(inTurn({ output: BILLING }), env);
  expect(await ask(wrap(chat), { ...keyed, ...more }, { outputMethod })).toMatchObject({ value: BILLING });
  return requests[0].body;
}

const placesOf = (mark, list) =>
  list.flatMap(({ content }, index) => (JSON.stringify(content).includes(mark) ? index : []));

test.each([{}, { BATON_MODEL: "gpt-5.6" }, { ...CLAUDE, BATON_PROMPT_CACHE: "off" }])(
  "a compatible server is sent nothing about caching under %j",
  async (env) => {
    expect(JSON.stringify(await sent(env, { grows: true }))).not.toMatch(/cache|desk:clerk/i);
  },
);

test("OpenAI's own address is sent the key unasked, and no other is", () => {
  const keyFor = (chat) => withCaching(chat, messages, { cacheKey: "k" }).options?.promptCacheKey;
  const at = (OPENAI_BASE_URL) => modelsFromEnv({ OPENAI_API_KEY: KEY, OPENAI_BASE_URL }).default;
  const addresses = [undefined, "https://eu.api.openai.com/v1", "https://api.openai.com.example/v1"];
  expect(addresses.map((address) => keyFor(at(address)))).toEqual(["k", "k", undefined]);
  vi.stubEnv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1");
  expect(keyFor(new ChatOpenAI({ apiKey: KEY }))).toBeUndefined();
  vi.unstubAllEnvs();
});

test.each(["gpt-5.4-mini", "gpt-35-turbo"])(
  "%s is sent a key that fits, and no mark",
  async (BATON_MODEL) => {
    const env = { BATON_MODEL, BATON_PROMPT_CACHE: "openai" };
    const { prompt_cache_key, ...rest } = await sent(env);
    expect(prompt_cache_key).toBe("desk:clerk");
    expect(JSON.stringify(rest)).not.toContain("cache");
    expect((await sent(env, { cacheKey: "k".repeat(65) })).prompt_cache_key).toHaveLength(64);
  },
);

test.each(["gpt-5.6-mini", "gpt-6"])(
  "%s writes the end of a request only if it grows",
  async (BATON_MODEL) => {
    const env = { BATON_MODEL, BATON_PROMPT_CACHE: "openai" };
    const bodies = [await sent(env), await sent(env, { grows: true })];
    expect(bodies.map((body) => placesOf("prompt_cache_breakpoint", body.messages))).toEqual([[0], [0]]);
    expect(bodies.map((body) => body.prompt_cache_options)).toEqual([{ mode: "explicit" }, undefined]);
  },
);

test.each(METHODS)(
  "by %s, Claude behind a gateway is sent marks that leave the text alone",
  async (outputMethod) => {
    const once = await sent(CLAUDE, {}, { outputMethod });
    const growing = await sent(CLAUDE, { grows: true }, { outputMethod });
    const plain = await sent({ ...CLAUDE, BATON_PROMPT_CACHE: "off" }, {}, { outputMethod });
    expect([once, growing].map((body) => placesOf("cache_control", body.messages))).toEqual([[0], [0, 3]]);
    expect(growing.messages.map(textOf)).toEqual(plain.messages.map(textOf));
    expect(growing).not.toHaveProperty("prompt_cache_key");
  },
);

test("an eval sends the marks and the key that a real run does", async () => {
  const wrap = (chat) => new Relay(chat, []);
  for (const env of [CLAUDE, { BATON_MODEL: "gpt-5.6", BATON_PROMPT_CACHE: "openai" }]) {
    expect(await sent(env, { grows: true }, { wrap })).toEqual(await sent(env, { grows: true }));
  }
});

class Recording extends BaseChatModel {
  constructor(
    private readonly kind: string,
    readonly model: string,
  ) {
    super({});
  }
  _llmType() {
    return this.kind;
  }
  bindTools() {
    return this;
  }
  async _generate(given, options) {
    this.seen = { given, options };
    const usage_metadata = {
      input_tokens: 90,
      output_tokens: 1,
      input_token_details: { cache_creation: 80 },
    };
    return {
      generations: [
        { text: "", message: new AIMessage({ content: JSON.stringify(BILLING), usage_metadata }) },
      ],
    };
  }
}

test.each([
  ["anthropic", "a-model", false, [0], undefined],
  ["anthropic", "a-model", true, [0], { type: "ephemeral" }],
  ["chat_bedrock_converse", "us.anthropic.claude-sonnet-4-5", false, [0], undefined],
  ["chat_bedrock_converse", "us.anthropic.claude-sonnet-4-5", true, [0, 3], undefined],
  ["chat_bedrock_converse", "meta.llama3", true, [], undefined],
])(
  "a LangChain model of type %s, %s, with grows %s, is marked at %j",
  async (type, name, grows, places, option) => {
    const chat = new Recording(type, name);
    const { usage } = await ask(chat, { ...keyed, grows }, {});
    expect(placesOf(type === "anthropic" ? "cache_control" : "cachePoint", chat.seen.given)).toEqual(places);
    expect(chat.seen.options.cache_control).toEqual(option);
    expect(usage.cacheWriteTokens).toBe(80);
  },
);

test.each([undefined, () => {}])(
  "reads and writes are summed over attempts, with onText %s",
  async (onText) => {
    const usage = { input: 100, output: 1, cached: 30, written: 60 };
    const { chat } = await served(inTurn({ text: "", usage }, { text: "Hello.", usage }));
    expect((await ask(chat, { ...question, mayTalk: true, onText }, QUICK)).usage).toMatchObject({
      inputTokens: 200,
      cachedTokens: 60,
      cacheWriteTokens: 120,
    });
  },
);

test("a server that refuses a mark is answered with the setting that stops it", async () => {
  const { chat } = await served(inTurn({ status: 400, message: "Unknown field: cache_control" }), CLAUDE);
  expect((await ask(chat, keyed, {})).detail).toContain("BATON_PROMPT_CACHE=off");
});
