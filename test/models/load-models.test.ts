import { expect, test } from "vitest";
import { models as example } from "../../examples/any-model.js";
import { InputError } from "../../src/contracts/errors.js";
import { loadModels, splitName } from "../../src/models/load-models.js";
import { modelName } from "../../src/models/model-name.js";
import { importPackage } from "../../src/models/providers/import-package.js";
import { StandInModel } from "../../src/models/stand-in.js";

const NOWHERE = "http://127.0.0.1:1";
const local = { OPENAI_BASE_URL: `${NOWHERE}/v1` };
const claude = { ANTHROPIC_API_KEY: "a-key", ANTHROPIC_BASE_URL: NOWHERE, OLLAMA_BASE_URL: NOWHERE };
const told = (chat) => `${chat._llmType()} ${modelName(chat)}`;

test.each([
  ["llama3:8b", undefined, "llama3:8b"],
  ["ft:gpt-4.1:team::x1", undefined, "ft:gpt-4.1:team::x1"],
  ["anthropic/claude-sonnet-5:thinking", undefined, "anthropic/claude-sonnet-5:thinking"],
  ["constructor:x", undefined, "constructor:x"],
  ["ollama", undefined, "ollama"],
  ["ollama:llama3:8b", "ollama", "llama3:8b"],
  ["google-genai:gemini-3", "google", "gemini-3"],
])("%s is the provider %s and the model %s", (name, provider, model) => {
  expect(splitName(name)).toEqual({ provider, model });
});

test("a bare name goes to the compatible server, and with none leaves the stand-in to run", async () => {
  expect(told((await loadModels({}, { ...local, BATON_MODEL: "llama3:8b" })).default)).toBe(
    "openai llama3:8b",
  );
  expect((await loadModels({}, { BATON_MODEL: "llama3:8b" })).default).toBeUndefined();
});

test("the example gives each job its model, and the environment replaces only the default", async () => {
  const models = await loadModels(example, { ...claude, ...local, BATON_MODEL: "other" });
  expect([models.default, models.review, models.intake].map(told)).toEqual([
    "openai other",
    "anthropic claude-haiku-4-5",
    "ollama llama3.1:8b",
  ]);
});

test("objects, a null intake and settings pass through, unless a variable is set", async () => {
  const config = {
    default: new StandInModel(() => ({ text: "" })),
    intake: null,
    outputMethod: "prompt",
    streaming: false,
  };
  expect(await loadModels(config, {})).toEqual(config);
  expect((await loadModels(config, { BATON_OUTPUT_METHOD: "jsonMode" })).outputMethod).toBe("jsonMode");
});

test.each([
  [{ default: "anthropic:" }, /names no model/],
  [{ default: "anthropic:claude" }, /ANTHROPIC_API_KEY/],
  [{ default: "google:gemini" }, /GOOGLE_API_KEY/],
  [{ default: "azure:desk" }, /AZURE_OPENAI_API_KEY.*AZURE_OPENAI_ENDPOINT/s],
  [{ default: "bedrock:claude" }, /AWS_REGION/],
  [{ default: "openai:gpt" }, /OPENAI_API_KEY/],
  [{ intake: "antropic:claude" }, /one of anthropic, azure/],
  [{ routing: "small" }, /routing/],
  [{ review: 5 }, /review: expected a name/],
])("%j is refused with what it lacks", async (config, message) => {
  const error = await loadModels(config, {}).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test("a missing package is named with its install command", async () => {
  await expect(importPackage("@langchain/absent")).rejects.toThrow("Run: npm install @langchain/absent");
});
