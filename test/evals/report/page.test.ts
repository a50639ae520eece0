import { expect, test } from "vitest";
import { pageOf } from "../../../src/evals/report/page.js";
import { reportOn } from "../../../src/evals/report/report.js";
import { offline } from "../../../src/evals/run/responder.js";
import { runTrials } from "../../../src/evals/run/run-trials.js";
import { DEFAULT_JUDGING } from "../../../src/evals/score/summarise.js";
import { armsNamed, call, loanLog, loanLogs, replayOfLogs } from "../logs.js";

async function pageFor(records, room?, arms = ["full", "window@40"]) {
  const experiment = { dataset: replayOfLogs(records), responder: offline };
  const trials = await runTrials(experiment, armsNamed(...arms));
  return pageOf(await reportOn(experiment, trials, DEFAULT_JUDGING), trials, room);
}

test("the page opens on its summary, plots each arm, and marks what a context lacked in the call that was needed", async () => {
  const page = await pageFor([loanLog(1)]);

  expect(page).toMatch(/<\/h1>\s*<p class="summary">This run cannot say what to pick, since no model/);
  expect(page).toMatch(/<dt>window@40<\/dt><dd>Baton, .*newest messages.* The budget is 40\./);
  expect(page.match(/<circle/g)).toHaveLength(2);
  expect(page).toMatch(
    /it needed<\/h3><pre>renew_loan [^\n]*<mark>LN-7001<.*recorded conversation.*<mark>LN-7001<.*<h3>window@40: /s,
  );
  expect(page).not.toMatch(/<script|src=|href=/);
});

test("the page says how many cases a measure leaves out", async () => {
  const messages = [{ role: "user", content: "Hello" }, call("ring_bell", {})];

  expect(await pageFor([loanLog(1), { id: "bell", messages }])).toContain(
    "sufficiency leaves out 1, such as bell",
  );
});

test("markup in a log stays text, wherever it stands", async () => {
  const markup = '"></pre><img alt="(x">';
  const messages = [
    { role: "user", content: markup },
    ...loanLog(1).messages.slice(0, -1),
    { role: "user", content: "<img>" },
    call("renew_loan", { loan_id: markup }),
  ];

  const page = await pageFor([{ id: markup, source: markup, messages }, loanLog(2)]);

  expect(page).toContain("<mark>&quot;&gt;&lt;/pre&gt;&lt;img alt=&quot;(x&quot;&gt;</mark>");
  expect(page).not.toContain("<img");
});

test("past its room, the page names the cases that it leaves out", async () => {
  const size = (await pageFor(loanLogs(1))).length - (await pageFor(loanLogs(1), 0)).length;

  const page = await pageFor(loanLogs(4), 2.9 * size);

  expect(page.match(/(?<=<summary><b>)log-\d/g)).toEqual(["log-0", "log-1"]);
  expect(page).toMatch(/no room for 2 more cases.*<p>log-2, log-3<\/p>/s);
});

test("every conversation stands by its case, arms side by side, and packet's own losses first", async () => {
  const failure = { grade: "wrong", differences: ["Not renewed."], needed: [{ name: "renew", args: {} }] };
  const trial = (caseId, arm, passes) => ({
    caseId,
    arm,
    repeat: 1,
    error: null,
    scores: { completion: Number(passes) },
    failure: passes ? null : failure,
    conversation: `user: Hello.\n  look {} → nothing\nassistant: ${passes ? "Done" : "Sorry"} in ${caseId}.`,
  });
  const outcomes = { easy: [true, true], hard: [false, false], lost: [true, false] };
  const trials = Object.entries(outcomes).flatMap(([id, [agent, packet]]) => [
    trial(id, "agent", agent),
    trial(id, "packet", packet),
  ]);
  const dataset = { kind: "simulation", name: "desk.ts", about: "", cases: [1, 2, 3], skipped: {} };
  const report = await reportOn({ dataset, responder: { ...offline, model: "m" } }, trials, DEFAULT_JUDGING);

  const page = await pageOf(report, trials);

  expect(page.match(/(Done|Sorry) in \w+/g)).toEqual([
    "Done in lost",
    "Sorry in lost",
    "Sorry in hard",
    "Done in easy",
  ]);
  expect(page).toMatch(/<pre>renew {}<.*<h3>agent: .*<h3>packet: .*Not renewed.*<h3>agent and packet: /s);
  expect(page).toContain("<b>tool</b> look {} → nothing");
});

test("in a replay, packet stands next to the recording", async () => {
  const page = await pageFor([loanLog(1)], undefined, ["full", "window@40", "packet@20"]);

  expect(page.match(/(?<=<h3>)\w+@\d+/g)).toEqual(["packet@20", "window@40"]);
});

test("the page warns of intervals that rest on fewer than five cases", async () => {
  expect(await pageFor(loanLogs(4))).toContain("With fewer than 5 independent cases");
  expect(await pageFor(loanLogs(5))).not.toContain("With fewer than 5 independent cases");
});
