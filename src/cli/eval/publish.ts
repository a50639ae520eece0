import { join } from "node:path";
import { counted } from "../../evals/report/format.js";
import { type Legend, legendsOf, withoutBudget } from "../../evals/report/legend.js";
import { notesOn } from "../../evals/report/notes.js";
import { pageOf } from "../../evals/report/page.js";
import type { Report } from "../../evals/report/report.js";
import { ablationTables, decidingTables, intervalNote, otherTables } from "../../evals/report/tables.js";
import type { Experiment, TrialResult } from "../../evals/run/run-trials.js";
import { save } from "../files.js";
import { showTable } from "../show/table.js";
import { bold, dim, inline, printJson, warning } from "../terminal.js";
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

  const ofArms = trials.filter(({ arm }) => arm in report.arms);
  const ablationTrials = report.ablation && trials.filter(({ arm }) => !(arm in report.arms));
  await save(`${path}.json`, `${JSON.stringify({ ...report, trials: ofArms, ablationTrials }, null, 2)}\n`);
  await save(`${path}.html`, await pageOf(report, trials));
  if (!flags.json) console.log(`\nReport: ${path}.html, where the cases can be read, and as JSON beside it.`);
  if (report.halted || ofArms.every(({ error }) => error)) process.exitCode = 1;
}

function show(report: Report, trials: readonly TrialResult[]): string {
  const { summary, notice, recommendation } = report;
  const intervals = intervalNote(report);
  return [
    `${bold(inline(summary.text))}\n${warning(inline(notice))}`,
    recommendation && `${bold("Recommendation")}\n${recommendation.text}`,
    ...legendsOf(report).map(showLegend),
    ...[...ablationTables(report), ...decidingTables(report)].map(showTable),
    intervals && dim(inline(intervals)),
    [bold("Notes"), ...notesOn(report, trials).map(inline)].join("\n"),
    ...otherTables(report).map(showTable),
    showFailures(report, trials),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function showLegend({ title, note, entries }: Legend): string {
  const width = Math.max(...entries.map(([term]) => term.length));
  const lines = entries.map(([term, meaning]) => inline(`  ${term.padEnd(width)}  ${meaning}`));
  return [bold(title), dim(note), ...lines].join("\n");
}

/** The first cases that packet fails. A replay's are only named, since how they differ is text from the logs. */
function showFailures({ kind }: Report, trials: readonly TrialResult[]): string {
  const failed = trials.filter(({ arm, failure }) => withoutBudget(arm) === "packet" && failure);
  const lines = new Map(
    failed.map(({ arm, caseId, failure }) => {
      const [difference = "Its context lacked a needed value."] = failure?.differences ?? [];
      return [`${arm} fails ${caseId}.`, kind === "replay" ? "" : ` ${difference}`];
    }),
  );
  const shown = [...lines].slice(0, FAILURES_SHOWN).map((parts) => inline(parts.join("")));
  const more = lines.size - shown.length;
  return [...shown, ...(more > 0 ? [`The page has ${counted(more, "more such failure")}.`] : [])].join("\n");
}
