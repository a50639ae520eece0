import { expect, test, vi } from "vitest";
import { InputError } from "../../src/contracts/errors.js";
import { ask } from "../../src/models/ask.js";
import { modelName } from "../../src/models/model-name.js";
import { DEFAULT_MODEL, modelsFromEnv } from "../../src/models/openai.js";
import { BILLING, KEY, question, served } from "./served.js";

const local = { OPENAI_BASE_URL: "http://127.0.0.1/v1" };

test("there is no model without a key or a base URL", () => {
  expect(modelsFromEnv({ BATON_MODEL: "m" })).toBeUndefined();
  expect(modelsFromEnv({ OPENAI_API_KEY: "", OPENAI_BASE_URL: " " })).toBeUndefined();
});

test("a key alone gives the default model and method", () => {
  const models = modelsFromEnv({ OPENAI_API_KEY: KEY, BATON_MODEL: "", BATON_OUTPUT_METHOD: "" });
  expect([modelName(models.default), models.outputMethod]).toEqual([DEFAULT_MODEL, "functionCalling"]);
});

test("the output method is taken from the environment", () => {
  expect(modelsFromEnv({ ...local, BATON_OUTPUT_METHOD: "jsonMode" }).outputMethod).toBe("jsonMode");
});

test("a base URL works without a key", async () => {
  const { chat } = await served(() => ({ output: BILLING }), { OPENAI_API_KEY: "" });
  expect(await ask(chat, question, {})).toMatchObject({ value: BILLING });
});

test.each(["gpt-5.5-pro", "gpt-5.3-codex", "a-new-model"])(
  "%s is called by Chat Completions with its settings, and nothing else is fetched",
  async (model) => {
    const fetch = vi.spyOn(globalThis, "fetch").mockClear();
    const env = { BATON_MODEL: model, BATON_REASONING_EFFORT: "none" };
    const { chat, url, requests } = await served(() => ({ output: BILLING, usage: null }), env);
    await ask(chat, question, {});
    expect(fetch.mock.calls.map(([target]) => String(target))).toEqual([`${url}/chat/completions`]);
    expect(requests).toMatchObject([
      { body: { model, reasoning_effort: "none" }, headers: { authorization: `Bearer ${KEY}` } },
    ]);
    expect(requests[0].body).not.toHaveProperty("temperature");
  },
);

test.each([
  ["BATON_OUTPUT_METHOD", "xml"],
  ["BATON_MODEL_TIMEOUT_MS", "soon"],
  ["BATON_MODEL_TIMEOUT_MS", "0"],
  ["BATON_MODEL_TIMEOUT_MS", "1.5"],
  ["OPENAI_BASE_URL", "localhost:11434"],
  ["OPENAI_BASE_URL", "http://me:secret@127.0.0.1/v1"],
  ["OPENAI_API_KEY", "secret\nkey"],
])("%s=%j is refused by name, without its value", (name, value) => {
  const read = () => modelsFromEnv({ ...local, [name]: value });
  expect(read).toThrow(InputError);
  expect(read).toThrow(name);
  expect(read).not.toThrow("secret");
});
