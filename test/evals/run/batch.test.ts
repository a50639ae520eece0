import { expect, test } from "vitest";
import { answersIn } from "../../../src/evals/run/batch-answers.js";
import { batchFiles, batchRequests } from "../../../src/evals/run/batch-requests.js";
import { BatchResponder } from "../../../src/evals/run/batch-responder.js";
import { runTrials } from "../../../src/evals/run/run-trials.js";
import { modelsFromEnv } from "../../../src/models/openai.js";
import {
  armsNamed,
  jsonLines,
  librarian,
  loanLog,
  loanLogs,
  paid,
  renewal,
  replayOfLogs,
  serve,
} from "../logs.js";

const dataset = replayOfLogs(loanLogs(2));
const arms = armsNamed("full", "window@60");

const read = (text) => answersIn([{ name: "answers.jsonl", text }]);
const responderOn = (lines, env = {}) =>
  new BatchResponder(
    read(jsonLines(lines)),
    modelsFromEnv({ OPENAI_BASE_URL: "http://127.0.0.1:9/v1", ...env }),
  );

async function write(some = arms, env = {}, lines = []) {
  const responder = responderOn(lines, env);
  await runTrials({ dataset, responder }, some);
  return batchRequests(responder.unanswered);
}

const score = (lines, some = arms) => runTrials({ dataset, responder: responderOn(lines) }, some);

test.each(["functionCalling", "jsonSchema", "jsonMode", "prompt"])(
  "requests by %s pass a strict server, and its answers are scored",
  async (method) => {
    const server = await serve((request) => ({
      ...librarian(request),
      usage: { input: 500, output: 9, written: 70 },
    }));
    const lines = [];
    for (const { custom_id, body } of await write(arms, { BATON_OUTPUT_METHOD: method })) {
      const response = await fetch(`${server.url}/chat/completions`, {
        method: "POST",
        body: JSON.stringify(body),
      });
      lines.push({
        custom_id,
        response: { status_code: response.status, body: await response.json() },
        error: null,
      });
    }

    const trials = await score(lines);

    expect(trials.map(({ failure }) => failure?.grade ?? "right")).toEqual([
      "right",
      "asked",
      "right",
      "asked",
    ]);
    expect(trials.map(({ scores }) => scores.inputTokens)).toEqual([500, 500, 500, 500]);
    expect(trials.map(({ scores }) => scores.cacheWriteTokens)).toEqual([70, 70, 70, 70]);
  },
);

test("a request in a batch pays for no cache write beyond its fixed prefix", async () => {
  const [{ body }] = await write(arms, { BATON_MODEL: "gpt-5.6", BATON_PROMPT_CACHE: "openai" });
  expect(body.prompt_cache_options).toEqual({ mode: "explicit" });
  expect(body.messages[0].content).toMatchObject([{ prompt_cache_breakpoint: { mode: "explicit" } }]);
});

test("a batch holds just what a live run sends, under ids that give nothing away", async () => {
  const server = await serve(librarian);
  await runTrials({ dataset, responder: await paid(server) }, armsNamed("full"));

  const requests = JSON.parse(JSON.stringify(await write(armsNamed("full"))));

  expect(requests.map(({ body }) => body)).toEqual(
    expect.arrayContaining(server.requests.map(({ body }) => body)),
  );
  for (const { custom_id } of requests) expect(custom_id).toMatch(/^r-[0-9a-f]{20}$/);
});

test.each([
  [{ answer: renewal("LN-7000") }, "right"],
  [{ answer: JSON.stringify(renewal("LN-7000")) }, "right"],
  [{ answer: renewal("LN-1234") }, "wrong"],
  [{ answer: { tool_calls: [{ name: "renew_loan", arguments: { loan_id: "LN-7000" } }] } }, "right"],
  [{ answer: "Which loan do you mean?" }, "asked"],
  [{ answer: '{"summary": "I would' }, "wrong"],
  [{ answer: { summary: "", outcome: "needs_input", missing: ["loan id"] } }, "asked"],
  [{ answer: { tool_calls: [{ name: "open_artifact", arguments: { id: "t3" } }] } }, "asked"],
  [{ response: null, error: { code: "batch_expired" } }, "unscored"],
])("the line %j is %s, after one round", async (line, grade) => {
  const requests = await write(armsNamed("full"));
  const { custom_id } = requests.find(({ body }) => JSON.stringify(body).includes("LN-7000"));

  const [trial, unanswered] = await score([{ custom_id, ...line }], armsNamed("full"));

  expect(trial.error ? "unscored" : (trial.failure?.grade ?? "right")).toBe(grade);
  expect(trial.scores.handoffs ?? 1).toBe(1);
  expect(unanswered.error).toContain("the file has no answer");
});

test("an answer is not scored against another log that has the same id", async () => {
  const requests = await write(armsNamed("full"));
  const lines = requests.map(({ custom_id }) => ({ custom_id, answer: renewal("LN-7000") }));
  const changed = replayOfLogs([loanLog(0), { ...loanLog(5), id: "log-1" }]);
  const responder = responderOn(lines);

  expect(await runTrials({ dataset: changed, responder }, armsNamed("full"))).toMatchObject([
    { scores: { completion: 1 } },
    { error: expect.stringContaining("the file has no answer") },
  ]);
});

test.each([
  ['{"custom_id":"a","answer":"x"}\n{oops', /line 2 is not valid JSON/],
  ['{"custom_id":"b","answer":"x"}\r{"custom_id":"a","body":{}}', /line 2: expected `response` or `answer`/],
  ['{"custom_id":"a","answer":"x"}\r\n\r\n{"custom_id":"a","answer":"y"}', /line 3 answers a a second time/],
])("a bad file of answers is refused by its line: %s", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("a request that failed is written again, and its later answer counts", async () => {
  const [{ custom_id }, other] = await write(armsNamed("full"));
  const failed = { custom_id, response: null, error: { code: "batch_expired" } };
  const answered = (id) => ({ custom_id: id, answer: "Which loan?" });

  expect(await write(armsNamed("full"), {}, [failed, answered(other.custom_id)])).toMatchObject([
    { custom_id },
  ]);
  expect(await write(armsNamed("full"), {}, [failed, answered(custom_id)])).toEqual([other]);
});

test("a file holds the requests of one model, and no more of them or of their bytes than the API takes", () => {
  const requests = ["a", "a", "b", "a"].map((model) => ({ body: { model } }));
  const sizes = (limits) => batchFiles(requests, limits).map((text) => text.split("\n").length - 1);

  expect(sizes()).toEqual([3, 1]);
  expect(sizes({ requests: 2, bytes: 1000 })).toEqual([2, 1, 1]);
  expect(sizes({ requests: 9, bytes: 30 })).toEqual([1, 1, 1, 1]);
});

test("an answer counts though its usage cannot be read", async () => {
  const [{ custom_id }] = await write(armsNamed("full"));
  const choices = [{ message: { content: "Which loan?" } }];
  const body = { choices, usage: { prompt_tokens: null, completion_tokens: "9" } };

  const trials = await score([{ custom_id, response: { body } }], armsNamed("full"));

  const { scores } = trials.find(({ error }) => !error);
  expect(scores.asked).toBe(1);
  expect(scores.inputTokens).toBeGreaterThan(100);
});
