import { groupBy } from "../../packets/group-by.js";
import type { TrialResult } from "../run/run-trials.js";
import { measures, type Scores } from "../score/measures.js";
import { counted, format } from "./format.js";
import type { Report } from "./report.js";

const ERRORS_SHOWN = 3;

/** What was run, what was left out of the figures, and what it cost. */
export function notesOn(report: Report, all: readonly TrialResult[]): string[] {
  const trials = all.filter(({ arm }) => arm in report.arms);
  const { kind, model, dataset, cases, about, skipped, halted, spent } = report;
  const noValues = kind === "suite" ? "no `carried` values" : "the call takes no value from the history";
  return [
    `${dataset}: ${counted(cases, "case")}. ${about}`,
    ...Object.entries(skipped).map(([reason, count]) => `Skipped ${count}: ${reason}.`),
    kind !== "simulation" && leftOut(trials, "sufficiency", noValues),
    model !== null && leftOut(trials, "completion", "the recorded call does not fit its tool's schema"),
    halted && `Stopped early. ${halted} Run it again to go on: answers so far are cached.`,
    ...unfinished(all),
    spent && bought(spent),
  ].flatMap((line) => line || []);
}

function leftOut(trials: readonly TrialResult[], measure: keyof Scores, why: string): string | undefined {
  const finished = groupBy(
    trials.filter(({ error }) => !error),
    ({ caseId }) => caseId,
  );
  const ids = [...finished].flatMap(([id, own]) => (own.some(({ scores }) => measure in scores) ? [] : id));
  if (ids.length === 0) return undefined;
  return `${measures[measure].label} leaves out ${ids.length}, such as ${ids[0]}: ${why}.`;
}

function unfinished(trials: readonly TrialResult[]): string[] {
  const failed = trials.filter(({ error }) => error);
  const byError = [...groupBy(failed, ({ error }) => error)];
  const lines = byError
    .slice(0, ERRORS_SHOWN)
    .map(
      ([error, some]) => `Not finished, and left out (${some.length}, such as ${some[0]?.caseId}): ${error}`,
    );
  const others = byError.slice(ERRORS_SHOWN).flatMap(([, some]) => some).length;
  return others > 0 ? [...lines, `Not finished for other reasons, which the JSON gives: ${others}.`] : lines;
}

function bought({ tokens, calls, cost, fromCache }: NonNullable<Report["spent"]>): string {
  const price = cost === null ? "" : `, for ${cost.toFixed(2)}`;
  return `Bought ${format(tokens, "tokens")} tokens in ${calls} calls${price}. The cache answered ${fromCache}.`;
}
