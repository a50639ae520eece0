import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ablateCommand } from "../../src/cli/commands/ablate.js";
import { evalCommand } from "../../src/cli/commands/eval.js";
import { readDataset } from "../../src/cli/eval/read-dataset.js";
import { InputError, RefusedError } from "../../src/contracts/errors.js";
import { commandLine } from "../cli/baton.js";
import { emptyDir } from "../fixtures/databases.js";
import { jsonLines, librarian, loanLogs, renewal, serve } from "./logs.js";
import { WHERE } from "./suites.js";

/** Runs a command on a file of `content`. It runs in this process, which saves loading the graph each time. */
async function commandOn(content, command = evalCommand) {
  const folder = await emptyDir();
  const path = (name) => join(folder, name);
  await writeFile(path("logs.jsonl"), jsonLines(content));
  const [printed, told] = ["log", "error"].map((name) =>
    vi.spyOn(console, name).mockImplementation(() => {}),
  );
  onTestFinished(() => void vi.restoreAllMocks());

  const words = [path("logs.jsonl"), "--out", folder, "--cache", path("cache")];
  const run = (...flags) => command.parseAsync([...words, ...flags], { from: "user" });
  const report = async () => JSON.parse(await readFile(path(`${command.name()}.json`), "utf8"));
  return { path, run, report, printed, told };
}

test("a run of the shipped suite passes offline, and leaves its reports and nothing else", async () => {
  const { cwd, json } = await commandLine();

  const report = await json("eval", "--arms", "packet", "--limit", "4", "--check");

  expect(report).toMatchObject({
    kind: "suite",
    cases: 4,
    model: null,
    arms: { packet: { passed: 1, sufficiency: 1, errors: 0 } },
  });
  expect(report.notice).toContain("no verdict on quality");
  expect((await readdir(cwd, { recursive: true })).sort()).toEqual([
    "reports",
    "reports/eval.html",
    "reports/eval.json",
  ]);
});

test("a suite with a failing case fails the check, and names the case", async () => {
  const cases = [{ id: "too-cheaperButUndecided", steps: [WHERE], expect: { reply: ["delivered"] } }];
  const { run, printed } = await commandOn([{ workflow: "support", about: "", cases }]);

  await expect(run("--check")).rejects.toThrow(RefusedError);
  expect(printed).toHaveBeenCalledWith(
    expect.stringContaining("packet fails too-cheaperButUndecided. At the end, reply"),
  );
});

test("against a model, a starved packet is judged worse and fails the check, and a fed one passes", async () => {
  vi.stubEnv("OPENAI_BASE_URL", (await serve(librarian)).url);
  const { run, report, told } = await commandOn(loanLogs(7));
  const flags = ["--arms", "full,packet", "--margin", "0.5", "--check"];

  await expect(run(...flags, "--budget", "20")).rejects.toThrow(/The check failed: .*"worse"/);
  expect(told).toHaveBeenCalledWith(expect.stringMatching(/^14 trials will send about/));
  expect((await report()).arms).toMatchObject({
    full: { completion: 1 },
    packet: { completion: 0, verdict: "worse" },
  });

  await run(...flags, "--budget", "200");
  expect(await report()).toMatchObject({
    arms: { packet: { verdict: "no worse" } },
    spent: { calls: 7, fromCache: 7 },
  });
});

test("one split goes out as a batch, and its answers are scored only under the same settings", async () => {
  const { path, run, report } = await commandOn(
    loanLogs(3).map((log, index) => ({ ...log, split: index ? "tune" : "check" })),
  );
  const flags = ["--split", "check", "--arms", "packet"];

  await run(...flags, "--batch", path("requests.jsonl"));
  const { custom_id } = JSON.parse(await readFile(path("requests.jsonl"), "utf8"));
  await writeFile(
    path("answers.jsonl"),
    jsonLines([{ custom_id, model: "some-model", answer: renewal("LN-7000") }]),
  );
  await run(...flags, "--answers", path("answers.jsonl"));

  expect(await report()).toMatchObject({
    cases: 1,
    model: "some-model",
    arms: { packet: { completion: 1 } },
  });
  await expect(run(...flags, "--answers", path("answers.jsonl"), "--no-hint")).rejects.toThrow(
    /No line of .*answers.jsonl answers these cases/,
  );
});

test("ablate with no model reports each change on its page, and recommends nothing", async () => {
  const { path, run, report } = await commandOn(loanLogs(1), ablateCommand);

  await run("--budgets", "20,200");

  const { ablation, recommendation } = await report();
  expect(ablation.slice(-2)).toMatchObject([
    { name: "20", sufficiency: 0 },
    { name: "200", sufficiency: 1 },
  ]);
  expect(recommendation).toBeNull();
  expect(await readFile(path("ablate.html"), "utf8")).toContain("no tool results");
});

test("each case that a change breaks is linked on the page, and kept in the JSON", async () => {
  const { path, run, report } = await commandOn(loanLogs(2), ablateCommand);

  await run("--budgets", "20,200");

  const { summary, ablation, ablationTrials, trials } = await report();
  const page = await readFile(path("ablate.html"), "utf8");
  const broken = ablation.flatMap(({ arm, broken }) => broken.map((id) => `${arm} ${id}`));
  const links = page.match(/(?<=href="#)[^"]+/g);
  expect(summary.text).toMatch(
    /^Change nothing yet.*"no tool results" hurt most, and broke 2 of 2.*from 200 tokens/,
  );
  expect(ablationTrials.map(({ arm, caseId }) => `${arm} ${caseId}`).sort()).toEqual(broken.sort());
  expect(trials).toHaveLength(4);
  expect(links.filter((id) => id.startsWith("case-"))).toHaveLength(broken.length);
  expect(links.filter((id) => !page.includes(`id="${id}"`))).toEqual([]);
});

test("a name that is neither a file nor a workflow is refused with the workflows' names", async () => {
  await expect(readDataset("suport", {})).rejects.toThrow(/no such file or workflow.*support/);
});

test.each([
  [["--arms", "full,pakcet"], /There is no arm "pakcet"/],
  [["--arms", "brief"], /The arm brief calls a model itself/],
  [["--check"], /With no model, a replay gives no verdict/],
  [["--split", "test"], /No case of logs.jsonl has the split "test"/],
  [["--max-cost", "5"], /--max-cost needs --prices/],
  [["--cache-write-price", "5"], /--cache-write-price needs --prices/],
])("eval %j is refused as bad input", async (flags, message) => {
  const { run } = await commandOn(loanLogs(1));

  const refused = run(...flags);

  await expect(refused).rejects.toThrow(InputError);
  await expect(refused).rejects.toThrow(message);
});
