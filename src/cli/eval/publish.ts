import { join } from "node:path";
import { pageOf } from "../../evals/report/page.js";
import { preamble } from "../../evals/report/preamble.js";
import type { Report } from "../../evals/report/report.js";
import { tablesOf } from "../../evals/report/tables.js";
import type { Experiment, TrialResult } from "../../evals/run/run-trials.js";
import { save } from "../files.js";
import { showTable } from "../show/table.js";
import { bold, inline, printJson, warning } from "../terminal.js";
import type { EvalFlags } from "./flags.js";
import { isPaid } from "./plan.js";

const FAILURES_SHOWN = 5;

/** Prints the report, and writes it as JSON and as a page. Only the files hold text from the logs. */
export async function publish(
  name: string,
  given: Report,
  trials: readonly TrialResult[],
  { responder }: Experiment,
  flags: EvalFlags,
): Promise<void> {
  const report = { ...given, ...(isPaid(responder) && { spent: responder.spent() }) };
  const path = join(flags.out, name);
  if (flags.json) printJson(report);
  else console.log(show(report, trials));

  await save(`${path}.json`, `${JSON.stringify({ ...report, trials }, null, 2)}\n`);
  await save(`${path}.html`, await pageOf(report, trials));
  if (!flags.json) console.log(`\nReport: ${path}.html, and as JSON beside it.`);
  if (report.halted || trials.every(({ error }) => error)) process.exitCode = 1;
}

function show(report: Report, trials: readonly TrialResult[]): string {
  const failures = trials
    .filter(({ arm, failure }) => report.kind !== "replay" && arm === "packet" && failure?.differences.length)
    .slice(0, FAILURES_SHOWN)
    .map(({ caseId, failure }) => inline(`packet fails ${caseId}. ${failure?.differences[0]}`));
  return [
    [warning(inline(report.notice)), ...preamble(report, trials).map(inline)].join("\n"),
    ...tablesOf(report).map(showTable),
    failures.join("\n"),
    report.recommendation && `${bold("Recommendation")}\n${report.recommendation.text}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
