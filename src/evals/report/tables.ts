import { groupBy } from "../../packets/group-by.js";
import type { TrialResult } from "../run/run-trials.js";
import type { Difference } from "../score/compare.js";
import { type Measure, measures, type Scores } from "../score/measures.js";
import type { Report } from "./report.js";

/** A report's figures as text. The terminal and the page lay out the same tables. */
export interface Table {
  title: string;
  head: string[];
  rows: string[][];
}

const NONE = "–";
const ERRORS_SHOWN = 3;
const NAMES = Object.keys(measures) as (keyof Scores)[];

export function format(value: number | undefined, unit: Measure["unit"]): string {
  if (value === undefined) return NONE;
  if (unit === "rate") return `${(value * 100).toFixed(1)}%`;
  if (unit === "count") return value.toFixed(2);
  if (unit === "money") return value.toFixed(5);
  return `${(Math.round(value) || 0).toLocaleString("en-US")}${unit === "ms" ? " ms" : ""}`;
}

function signed(value: number | undefined, unit: Measure["unit"]): string {
  const text = format(value, unit);
  return value && value > 0 && /[1-9]/.test(text) ? `+${text}` : text;
}

function interval(difference: Difference | undefined, unit: Measure["unit"]): string {
  if (!difference) return NONE;
  const { mean, low, high } = difference;
  return `${signed(mean, unit)} (${signed(low, unit)} to ${signed(high, unit)})`;
}

/** The lines that stand under the notice. */
export function preamble(
  { kind, model, dataset, cases, about, skipped, halted, spent, recommendation }: Report,
  trials: readonly TrialResult[],
): string[] {
  const errors = [
    ...groupBy(
      trials.filter(({ error }) => error),
      ({ error }) => error,
    ),
  ];
  const lacking = (measure: keyof Scores, why: string) => {
    const some = trials.filter(({ error, scores }) => !error && scores[measure] === undefined);
    const count = new Set(some.map(({ caseId }) => caseId)).size;
    return count > 0
      ? [`${measures[measure].label} leaves out ${count}, such as ${some[0]?.caseId}: ${why}.`]
      : [];
  };
  return [
    `${dataset}: ${cases} ${cases === 1 ? "case" : "cases"}. ${about}`,
    ...Object.entries(skipped).map(([reason, count]) => `Skipped ${count}: ${reason}.`),
    ...lacking(
      "sufficiency",
      kind === "suite" ? "no `carried` values" : "the call takes no value from the history",
    ),
    ...(model === null ? [] : lacking("completion", "the recorded call does not fit its tool's schema")),
    ...(recommendation === null ? ["With no model, nothing is recommended."] : []),
    ...(halted ? [`Stopped early. ${halted} Run it again to go on: answers so far are cached.`] : []),
    ...errors
      .slice(0, ERRORS_SHOWN)
      .map(
        ([error, some]) =>
          `Not finished, and left out (${some.length}, such as ${some[0]?.caseId}): ${error}`,
      ),
    ...(errors.length > ERRORS_SHOWN
      ? [
          `Not finished for other reasons, which the JSON gives: ${errors.slice(ERRORS_SHOWN).flatMap(([, some]) => some).length}.`,
        ]
      : []),
    ...(spent
      ? [
          `Bought ${format(spent.tokens, "tokens")} tokens in ${spent.calls} calls${spent.cost === null ? "" : `, for ${spent.cost.toFixed(2)}`}. The cache answered ${spent.fromCache}.`,
        ]
      : []),
  ];
}

export function tablesOf(report: Report): Table[] {
  return [figures(report), comparisons(report), breakdown(report), ablation(report)]
    .filter(({ rows }) => rows.length > 0)
    .map(({ title, head, rows }) => {
      const isUsed = (_: string, column: number) => rows.some((row) => row[column] !== NONE);
      return { title, head: head.filter(isUsed), rows: rows.map((row) => row.filter(isUsed)) };
    });
}

function figures({ arms }: Report): Table {
  const summaries = Object.values(arms);
  const isAll = (name: keyof Scores) =>
    name === "receiverTokens" && summaries.every((each) => each.receiverTokens === each.inputTokens);
  const shown = NAMES.filter(
    (name) =>
      !isAll(name) && summaries.some((each) => (measures[name].unit === "rate" ? name in each : each[name])),
  );
  return {
    title: "Means for a case",
    head: ["", ...Object.keys(arms)],
    rows: shown.map((name) => [
      measures[name].label,
      ...summaries.map((each) => format(each[name], measures[name].unit)),
    ]),
  };
}

function comparisons({ arms, baseline, settings, model }: Report): Table {
  const rows = Object.entries(arms).flatMap(
    ([name, { differences, verdict, intakePaidAfter, intakeTokens }]) => {
      if (!differences) return [];
      const paid = intakePaidAfter === null ? "never" : `handoff ${intakePaidAfter}`;
      return [
        [
          name,
          verdict ?? NONE,
          interval(differences.completion, "rate"),
          interval(differences.sufficiency, "rate"),
          interval(differences.inputTokens, "tokens"),
          intakeTokens ? paid : NONE,
        ],
      ];
    },
  );
  return {
    title: `Against ${baseline}: paired differences, with 95% intervals${model === null ? "" : `, and a margin of ${format(settings.margin, "rate")}`}`,
    head: ["", "Verdict", "Completion", "Sufficiency", "Input tokens", "Intake paid by"],
    rows,
  };
}

function breakdown({ breakdown, arms, model }: Report): Table {
  const measure = model === null ? "sufficiency" : "completion";
  return {
    title: `${measures[measure].label}, by split and source`,
    head: ["", "Cases", ...Object.keys(arms)],
    rows: breakdown.map((part) => [
      part.name,
      String(part.cases),
      ...Object.keys(arms).map((arm) => format(part.arms[arm]?.[measure], "rate")),
    ]),
  };
}

function ablation({ ablation = [] }: Report): Table {
  return {
    title: "Ablation: each change against packet as it is",
    head: ["", "Input tokens", "Sufficiency", "Completion", "Passed", "Verdict", "Breaks"],
    rows: ablation.map(({ kind, name, differences, verdict, broken }) => [
      kind === "budget" ? `budget ${name}` : `no ${kind === "fact" ? "fact " : ""}${name}`,
      signed(differences.inputTokens?.mean, "tokens"),
      signed(differences.sufficiency?.mean, "rate"),
      signed(differences.completion?.mean, "rate"),
      signed(differences.passed?.mean, "rate"),
      verdict ?? NONE,
      broken.length > 1 ? `${broken[0]} and ${broken.length - 1} more` : (broken[0] ?? ""),
    ]),
  };
}
