import { expect, test } from "vitest";
import { ask } from "../../src/models/ask.js";
import { diagnose } from "../../src/models/diagnose.js";
import { inTurn } from "../fixtures/openai-server.js";
import { BILLING, KEY, QUICK, question, served } from "./served.js";

test.each([
  { status: 429 },
  { status: 429, message: "Rate limit reached. See billing to raise it.", headers: { "retry-after": "0" } },
  { status: 500 },
  { status: 503 },
  { status: 400, code: "tool_use_failed" },
  { drop: true },
  { body: "<html>" },
  { body: '{"error": {"message": "upstream is down"}}' },
])("%j is retried", async (fault) => {
  const { chat } = await served(inTurn(fault, fault, { output: BILLING }));
  expect(await ask(chat, question, QUICK)).toMatchObject({ value: BILLING, usage: { calls: 3 } });
});

test.each(["headers", "body"])(
  "a server that stalls before its %s times out, and is tried again",
  async (hang) => {
    const { chat } = await served(() => ({ hang }), { BATON_MODEL_TIMEOUT_MS: "200" });
    expect(await ask(chat, question, { ...QUICK, attempts: 2 })).toMatchObject({
      failure: "model_failure",
      detail: expect.stringContaining("BATON_MODEL_TIMEOUT_MS"),
      usage: { calls: 2, estimated: true },
    });
  },
);

test("server errors end in a failure, and count as calls that cost no tokens", async () => {
  const { chat, requests } = await served(() => ({ status: 500, message: "It broke" }));
  expect(await ask(chat, question, QUICK)).toMatchObject({
    failure: "model_failure",
    detail: expect.stringContaining("500 It broke"),
    usage: { calls: 3, inputTokens: 0, estimated: false },
  });
  expect(requests).toHaveLength(3);
});

test("a server that has stopped is reported with the cause and the setting", async () => {
  const { chat, close } = await served(inTurn());
  await close();
  expect((await ask(chat, question, QUICK)).detail).toMatch(/ECONNREFUSED.*OPENAI_BASE_URL/);
});

test.each([
  ["image exceeds 5 MB maximum", "readsAttachments"],
  ["Image is too large", "readsAttachments"],
  ["image_url is only supported by certain models", "readsAttachments"],
  ["The PDF specified was not valid", "readsAttachments"],
  ["Invalid schema for function 'post': 'image' is not required", "BATON_OUTPUT_METHOD"],
])("a 400 of %j names %s", (message, setting) => {
  expect(diagnose(Object.assign(new Error(message), { status: 400 })).detail).toContain(setting);
});

test("Retry-After sets the least wait", () => {
  const error = Object.assign(new Error("429"), {
    status: 429,
    headers: new Headers({ "retry-after": "7" }),
  });
  expect(diagnose(error).retryAfterMs).toBe(7000);
});

test("a Retry-After beyond a minute is reported, not waited for", async () => {
  const { chat } = await served(inTurn({ status: 429, headers: { "retry-after": "3600" } }));
  expect((await ask(chat, question, QUICK)).detail).toContain("wait of 3600 s");
});

test.each([
  [{ status: 401, message: `Incorrect API key provided: ${KEY}, or sk-ab****yz` }, "OPENAI_API_KEY"],
  [{ status: 403 }, "OPENAI_API_KEY may use BATON_MODEL"],
  [{ status: 429, code: "insufficient_quota" }, "quota is used up"],
  [{ status: 404, code: "model_not_found" }, "BATON_MODEL and OPENAI_BASE_URL"],
  [{ status: 400, message: "This model does not support this tool_choice" }, "BATON_OUTPUT_METHOD"],
  [{ status: 400, message: "This response_format type is unavailable now" }, "BATON_OUTPUT_METHOD"],
  [{ status: 422, message: "Unsupported value", param: "tool_choice" }, "BATON_OUTPUT_METHOD"],
  [
    { status: 400, message: "Function tools with reasoning_effort are not supported" },
    "BATON_REASONING_EFFORT",
  ],
  [{ status: 400, code: "context_length_exceeded" }, "packet budget"],
  // As Ollama and llama.cpp word them.
  [{ status: 404, message: "model 'functiongemma' not found" }, "Check BATON_MODEL"],
  [{ status: 400, message: "invalid model name" }, "no such model"],
  [{ status: 404, message: "File Not Found" }, "ends in /v1"],
  [{ status: 400, message: "plain:latest does not support tools" }, "BATON_OUTPUT_METHOD=jsonMode"],
  [{ status: 400, message: '"tools" does not support thinking' }, "BATON_REASONING_EFFORT"],
  [{ status: 400, message: "invalid reasoning value: 'minimal'" }, "BATON_REASONING_EFFORT"],
  [{ status: 400, message: "request (5530 tokens) exceeds the available context size" }, "longer context"],
])("%j is not retried, and points to %s", async (fault, setting) => {
  const { chat } = await served(inTurn(fault));
  const answer = await ask(chat, question, QUICK);
  expect(answer).toMatchObject({ failure: "model_setup", detail: expect.stringContaining(setting) });
  expect(JSON.stringify(answer)).not.toMatch(new RegExp(`${KEY}|sk-ab`));
});

test("a model's words that a server quotes in an error are not taken for the server's own", async () => {
  const message = "Failed to parse input at pos 22: Your credit balance is against our content policy";
  const { chat } = await served(() => ({ status: 500, message }));
  expect(await ask(chat, question, QUICK)).toMatchObject({
    failure: "model_failure",
    detail: expect.stringContaining("BATON_OUTPUT_METHOD"),
    usage: { calls: 3 },
  });
});

test("a server that refuses tools and JSON Schema works once the method is changed", async () => {
  const { chat } = await served(({ body }) =>
    body.tools || body.response_format?.json_schema
      ? { status: 400, message: "tool_choice and json_schema are unsupported" }
      : { output: BILLING },
  );
  const by = (outputMethod) => ask(chat, question, { outputMethod });
  expect((await by("functionCalling")).detail).toContain("BATON_OUTPUT_METHOD");
  expect((await by("jsonSchema")).detail).toContain("BATON_OUTPUT_METHOD");
  expect((await by("jsonMode")).value).toEqual(BILLING);
});

test.each([
  ["a call", { hang: true }],
  ["a wait", { status: 429, headers: { "retry-after": "59" } }],
])("an abort during %s is thrown", async (_, reply) => {
  const controller = new AbortController();
  const reason = new Error("cancelled");
  const { chat, requests } = await served(() => {
    setTimeout(() => controller.abort(reason), 100);
    return reply;
  });
  await expect(ask(chat, question, QUICK, { signal: controller.signal })).rejects.toBe(reason);
  expect(requests).toHaveLength(1);
});

test("a one-letter placeholder for a key does not garble the server's words, or the advice", () => {
  const error = Object.assign(new Error("maximum context length exceeded"), { status: 400 });

  expect(diagnose(error, { apiKey: "x" }).detail).toMatch(
    /maximum context length exceeded.*Lower the packet budget/,
  );
});

test("an error that quotes a reply of endless blanks is read like any other", () => {
  const message = `Failed to parse input at pos 0: ${" ".repeat(500_000)}}\n\nTroubleshooting URL: here`;

  expect(diagnose(Object.assign(new Error(message), { status: 500 })).detail).toContain("at pos 0: }).");
});
