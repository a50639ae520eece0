import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandLine, failure } from "../cli/baton.js";
import { jsonLines, librarian, loanLogs, renewal, serve } from "./logs.js";
import { WHERE } from "./suites.js";

async function withLogs(records, env = {}) {
  const line = await commandLine(env);
  await writeFile(join(line.cwd, "logs.jsonl"), jsonLines(records));
  return line;
}

test("the shipped suite passes offline, and leaves its reports and nothing else", async () => {
  const { cwd, json } = await commandLine();

  const report = await json("eval", "--arms", "packet", "--check");

  expect(report).toMatchObject({
    kind: "suite",
    model: null,
    arms: { packet: { passed: 1, sufficiency: 1, errors: 0 } },
  });
  expect(report.cases).toBeGreaterThanOrEqual(24);
  expect(report.notice).toContain("no verdict on quality");
  expect((await readdir(cwd, { recursive: true })).sort()).toEqual([
    "reports",
    "reports/eval.html",
    "reports/eval.json",
  ]);
});

test("a suite with a failing case fails the check, and names the case", async () => {
  const { cwd, baton } = await commandLine();
  const cases = [{ id: "too-hopeful", steps: [WHERE], expect: { reply: ["delivered"] } }];
  await writeFile(
    join(cwd, "suite.json"),
    JSON.stringify({ workflow: "support", about: "", cases }, null, 2),
  );

  const { code, stdout } = await baton("eval", "suite.json", "--check");

  expect(code).toBe(1);
  expect(stdout).toContain("packet fails too-hopeful. At the end, reply");
});

test("against a model, a starved packet is judged worse and fails the check, and a fed one passes", async () => {
  const server = await serve(librarian);
  const { baton } = await withLogs(loanLogs(12), { OPENAI_BASE_URL: server.url });
  const flags = ["logs.jsonl", "--arms", "full,packet", "--margin", "0.25", "--check", "--json"];

  const starved = await baton("eval", ...flags, "--budget", "20");
  const fed = await baton("eval", ...flags, "--budget", "200");

  expect(JSON.parse(starved.stdout).arms).toMatchObject({
    full: { completion: 1 },
    packet: { completion: 0, verdict: "worse" },
  });
  expect(starved).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^24 trials will send about.*\nbaton: .*"worse"/),
  });
  expect(JSON.parse(fed.stdout)).toMatchObject({
    arms: { packet: { verdict: "no worse" } },
    spent: { calls: 12, fromCache: 12 },
  });
  expect(fed.code).toBe(0);
});

test("one split goes out as a batch, and its answers are scored only under the same settings", async () => {
  const { cwd, baton, json } = await withLogs(
    loanLogs(3).map((log, index) => ({ ...log, split: index ? "tune" : "check" })),
  );
  const flags = ["eval", "logs.jsonl", "--split", "check", "--arms", "packet"];

  expect(await json(...flags, "--batch", "requests.jsonl")).toMatchObject({ requests: 1 });
  const { custom_id } = JSON.parse(await readFile(join(cwd, "requests.jsonl"), "utf8"));
  await writeFile(
    join(cwd, "answers.jsonl"),
    jsonLines([{ custom_id, model: "some-model", answer: renewal("LN-7000") }]),
  );

  expect(await json(...flags, "--answers", "answers.jsonl")).toMatchObject({
    cases: 1,
    model: "some-model",
    arms: { packet: { completion: 1 } },
  });
  expect(await baton(...flags, "--answers", "answers.jsonl", "--no-hint")).toEqual(
    failure(2, /No line of answers.jsonl answers these cases/),
  );
});

test("ablate with no model reports each change on its page, and recommends nothing", async () => {
  const { cwd, json } = await withLogs(loanLogs(1));

  const { ablation, recommendation } = await json("ablate", "logs.jsonl", "--budgets", "20,200");

  expect(ablation.slice(-2)).toMatchObject([
    { name: "20", sufficiency: 0 },
    { name: "200", sufficiency: 1 },
  ]);
  expect(recommendation).toBeNull();
  expect(await readFile(join(cwd, "reports/ablate.html"), "utf8")).toContain("no tool results");
});

test.each([
  [["--arms", "full,pakcet"], /There is no arm "pakcet"/],
  [["--arms", "brief"], /The arm brief calls a model itself/],
  [["--check"], /With no model, a replay gives no verdict/],
  [["--split", "test"], /No case of logs.jsonl has the split "test"/],
  [["--max-cost", "5"], /--max-cost needs --prices/],
])("eval %j is refused as bad input", async (flags, message) => {
  const { baton } = await withLogs(loanLogs(1));

  expect(await baton("eval", "logs.jsonl", ...flags)).toEqual(failure(2, message));
});
