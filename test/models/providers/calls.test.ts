import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { describe, expect, test } from "vitest";
import { Relay } from "../../../src/evals/run/relay.js";
import { ask } from "../../../src/models/ask.js";
import { BILLING, KEY, lookUp, question } from "../served.js";
import { calling, PROVIDERS, serve } from "./serve.js";

const routed = calling("route", BILLING);
const failing = (status, message, more = {}) => ({ status, body: { message, error: { message, ...more } } });
const PICTURE = btoa("a picture");
const DOCUMENT = btoa("a document");

async function asking(provider, turns, { env = {}, ...more } = {}) {
  const server = await serve(provider, ...turns);
  const models = await server.load(env);
  return { ...server, models, answer: await ask(models.default, { ...question, ...more }, models) };
}

describe.each(PROVIDERS)("%s", (provider) => {
  test.each([undefined, () => {}])(
    "reports its usage, with thoughts and the cache (streamed: %s)",
    async (onText) => {
      const { answer } = await asking(provider, [routed], { mayTalk: true, onText });
      const { cacheWriteTokens = 0, ...usage } = answer.usage;
      expect(answer.value).toEqual(BILLING);
      expect(usage).toMatchObject({
        inputTokens: 100,
        cachedTokens: provider === "ollama" ? 0 : 80,
        outputTokens: 7,
        estimated: false,
      });
      expect(cacheWriteTokens).toBe(["anthropic", "bedrock", "responses"].includes(provider) ? 10 : 0);
    },
  );

  test("is tried once for each attempt, and not by its client too", async () => {
    const { answer, bodies } = await asking(provider, [
      failing(429, "Slow down"),
      failing(500, "Oops"),
      failing(503, "Busy"),
    ]);
    expect([answer.failure, answer.usage.inputTokens, bodies.length]).toEqual(["model_failure", 0, 3]);
  });

  test("times out if it never answers", async () => {
    const { answer } = await asking(provider, ["hang", "hang", "hang"], {
      env: { BATON_MODEL_TIMEOUT_MS: "100" },
    });
    expect(answer.detail).toContain("BATON_MODEL_TIMEOUT_MS");
  });

  test("is corrected if it talks where an output is due", async () => {
    const { answer, refused } = await asking(provider, [
      { text: "Billing, I think." },
      calling("route", { role: "x" }),
      routed,
    ]);
    expect([answer.value, refused]).toEqual([BILLING, []]);
  });

  test.each(["jsonSchema", "jsonMode", "prompt"])("is shown the schema under %s", async (method) => {
    const { answer, bodies } = await asking(provider, [{ text: JSON.stringify(BILLING) }], {
      env: { BATON_OUTPUT_METHOD: method },
    });
    expect(answer.value).toEqual(BILLING);
    expect(JSON.stringify(bodies)).toContain("shipping");
  });

  test("gets the same request through the evals' relay", async () => {
    const { models, bodies } = await asking(provider, [routed, routed], { grows: true });
    await ask(new Relay(models.default, []), { ...question, grows: true }, models);
    expect(bodies[1]).toEqual(bodies[0]);
  });

  test.each(["functionCalling", "prompt"])(
    "is sent a user's image and a tool's PDF in its own form, by %s",
    async (method) => {
      const { answer, load, bodies, refused } = await asking(
        provider,
        [calling("look_up", { id: "1" }), routed],
        { tools: [lookUp] },
      );
      const text = { type: "text", text: "See this." };
      const messages = [
        question.messages[0],
        new HumanMessage({ content: [text, { type: "image", mimeType: "image/png", data: PICTURE }] }),
        answer.message,
        new ToolMessage({
          tool_call_id: answer.calls[0].id,
          content: [text, { type: "file", mimeType: "application/pdf", data: DOCUMENT }],
        }),
      ];
      const models = await load({ BATON_OUTPUT_METHOD: method });
      await ask(models.default, { ...question, messages, tools: [lookUp], grows: true }, models);

      const forms = {
        anthropic: [
          `"media_type":"image/png","data":"${PICTURE}"`,
          `"media_type":"application/pdf","data":"${DOCUMENT}"`,
        ],
        google: [
          `{"inlineData":{"mimeType":"image/png","data":"${PICTURE}"`,
          `"application/pdf","data":"${DOCUMENT}"`,
        ],
        bedrock: [`"format":"png","source":{"bytes":"${PICTURE}"`, `"source":{"bytes":"${DOCUMENT}"`],
        ollama: [`"images":["${PICTURE}"]`, "which you cannot be shown"],
        responses: [
          `"input_image","image_url":"data:image/png;base64,${PICTURE}"`,
          `"input_file","filename":"document.pdf"`,
        ],
        azure: [
          `"url":"data:image/png;base64,${PICTURE}"`,
          `"file_data":"data:application/pdf;base64,${DOCUMENT}"`,
        ],
      };
      expect(refused).toEqual([]);
      for (const form of forms[provider]) expect(JSON.stringify(bodies[1])).toContain(form);
    },
  );
});

test.each([
  ["anthropic", 401, "ANTHROPIC_API_KEY"],
  ["google", 400, "GOOGLE_API_KEY"],
  ["azure", 401, "AZURE_OPENAI_API_KEY"],
  ["responses", 401, "OPENAI_API_KEY"],
])(
  "a key that %s refuses is named by its variable and not shown, behind a relay too",
  async (provider, status, variable) => {
    const models = await (await serve(provider, failing(status, `API key not valid: ${KEY}`))).load();
    const answer = await ask(new Relay(models.default, []), question, models);
    expect(answer).toMatchObject({
      failure: "model_setup",
      isOutOfReach: true,
      detail: expect.stringContaining(`Check ${variable}.`),
    });
    expect(JSON.stringify(answer)).not.toContain(KEY);
  },
);

test.each([
  ["azure", { ...failing(429, "Wait"), headers: { "retry-after-ms": "90000", "retry-after": "1" } }],
  ["responses", { ...failing(429, "Wait"), headers: { "retry-after-ms": "90000" } }],
  ["anthropic", { ...failing(429, "Wait"), headers: { "retry-after": "90" } }],
  ["bedrock", { ...failing(429, "Wait"), headers: { "retry-after": "90" } }],
  ["google", failing(429, "Wait", { details: [{ retryDelay: "90s" }] })],
])("the wait that %s asks for is read", async (provider, refusal) => {
  expect((await asking(provider, [refusal])).answer.detail).toContain("wait of 90 s");
});

test.each(["azure", "responses", "anthropic"])(
  "an error inside a 200 from %s is taken for what it is",
  async (provider) => {
    const { answer, bodies } = await asking(provider, [
      failing(200, "Upstream is down"),
      failing(200, "No credit", { code: 402 }),
    ]);
    expect([answer.failure, bodies.length]).toEqual(["model_setup", 2]);
    expect(answer.detail).toMatch(/quota is used up.*No credit/);
  },
);

test.each([
  ["google", { promptFeedback: { blockReason: "SAFETY" } }],
  ["google", { candidates: [{ finishReason: "PROHIBITED_CONTENT" }] }],
  ["anthropic", { role: "assistant", content: [], stop_reason: "refusal", usage: {} }],
  [
    "bedrock",
    {
      output: { message: { role: "assistant", content: [{ text: "No." }] } },
      stopReason: "guardrail_intervened",
    },
  ],
  ["responses", { output: [], status: "incomplete", incomplete_details: { reason: "content_filter" } }],
])("%s's %j is a refusal", async (provider, body) => {
  expect((await asking(provider, [{ status: 200, body }])).answer.failure).toBe("model_refusal");
});

test.each([
  ["google", { candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] }],
  ["google", { candidates: [{ content: { parts: [{ text: "We op" }] }, finishReason: "MAX_TOKENS" }] }],
  [
    "bedrock",
    { output: { message: { role: "assistant", content: [{ text: "We op" }] } }, stopReason: "max_tokens" },
  ],
  [
    "anthropic",
    { role: "assistant", content: [{ type: "text", text: "We op" }], stop_reason: "max_tokens", usage: {} },
  ],
])("%s's %j is asked for again", async (provider, body) => {
  const { answer } = await asking(provider, [{ status: 200, body }, { text: "We open at nine." }], {
    mayTalk: true,
  });
  expect(answer.text).toBe("We open at nine.");
});

test("a reply of nothing but thinking is said to be so", async () => {
  const content = [{ type: "thinking", thinking: JSON.stringify(BILLING), signature: "c2ln" }];
  const turn = { status: 200, body: { role: "assistant", content, usage: {} } };
  expect((await asking("anthropic", [turn, turn, turn])).answer.detail).toContain("but for its reasoning");
});

test.each([
  ["anthropic", "cache_control", 2],
  ["bedrock", "cachePoint", 2],
  ["responses", "prompt_cache_breakpoint", 1],
])("%s gets its mark %s for caching", async (provider, mark, times) => {
  const { bodies } = await asking(provider, [routed], { grows: true });
  expect(JSON.stringify(bodies).split(`"${mark}"`)).toHaveLength(times + 1);
});

test("Bedrock gets a user's two messages as one turn", async () => {
  const messages = [
    ...question.messages,
    new AIMessage("Which?"),
    new HumanMessage("A."),
    new HumanMessage("B."),
  ];
  expect((await asking("bedrock", [routed], { messages })).answer.value).toEqual(BILLING);
});

test("Azure is called by a dated version, if one is set", async () => {
  const { answer, models } = await asking("azure", [routed], {
    env: { AZURE_OPENAI_API_VERSION: "2024-10-21" },
  });
  expect([answer.value, models.default.clientConfig.baseURL]).toEqual([
    BILLING,
    expect.stringMatching(/deployments\/desk$/),
  ]);
});
