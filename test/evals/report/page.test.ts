import { expect, test } from "vitest";
import { pageOf } from "../../../src/evals/report/page.js";
import { reportOn } from "../../../src/evals/report/report.js";
import { offline } from "../../../src/evals/run/responder.js";
import { runTrials } from "../../../src/evals/run/run-trials.js";
import { DEFAULT_JUDGING } from "../../../src/evals/score/summarise.js";
import { armsNamed, call, loanLog, replayOfLogs } from "../logs.js";

async function pageFor(records) {
  const experiment = { dataset: replayOfLogs(records), responder: offline };
  const trials = await runTrials(experiment, armsNamed("full", "window@40"));
  return pageOf(await reportOn(experiment, trials, DEFAULT_JUDGING), trials);
}

test("the page opens on what it cannot show, plots each arm, and marks what a context lacked", async () => {
  const page = await pageFor([loanLog(1)]);

  expect(page).toMatch(/<\/h1>\s*<p class="notice">No model was called/);
  expect(page.match(/<circle/g)).toHaveLength(2);
  expect(page).toMatch(/History<\/h3><pre>.*<mark>LN-7001<\/mark>.*What window@40 sent/s);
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
