import { labelOf } from "../ablate/ablation.js";
import { RELATIVE_PRICES } from "../run/prices.js";
import { type Difference, FEWEST_GROUPS } from "../score/compare.js";
import { type Measure, measures, type Scores } from "../score/measures.js";
import { CACHING_RULES } from "../score/prompt-caching.js";
import { counted, format, interval, NONE, points, relativeInterval, signed } from "./format.js";
import type { Table } from "./layout.js";
import type { Report } from "./report.js";

type Name = keyof Scores;

const NAMES = Object.keys(measures) as Name[];

/** The few figures on which to choose an arm: a table for each, with a row for each arm. */
export function decidingTables(report: Report): Table[] {
  const { kind, model, gold, arms, baseline } = report;
  const of = (name: Name, note: string, title: string = measures[name].label) =>
    figure(report, { title, note }, (arm) => [
      format(arm[name], measures[name].unit),
      change(arm.differences?.[name], measures[name].unit),
      ...(name === "completion" ? [arm.verdict ?? NONE] : []),
    ]);
  if (gold) return tidy([of("completion", "The share of cases whose own solution could be carried out.")]);
  if (model === null) {
    return tidy([
      of("passed", "The share of cases in which every expectation held."),
      of(
        "sufficiency",
        "The share of cases in which what the model would read held every value that it needed.",
        "Sufficiency",
      ),
      of("inputTokens", "All that would be sent to a model for one case.", "Input tokens"),
    ]);
  }
  const k = arms[baseline]?.passK?.length ?? 1;
  const passK = { title: `pass^${k}`, note: `The chance that all of ${k} tries at one case complete.` };
  const ended = kind === "replay" ? "in which the recorded call was made" : "that ended as they should";
  return tidy([
    of(
      "completion",
      `The share of cases ${ended}. "No worse" rules out a loss of more than ${points(report.settings.margin)}.`,
    ),
    ...(k > 1
      ? [
          figure(report, passK, (arm) => [
            format(arm.passK?.[k - 1], "rate"),
            interval(arm.differences?.passK, "rate"),
          ]),
        ]
      : []),
    of("userTurns", "The messages that a user had to send in one case. Fewer is better."),
    of("modelCalls", "The calls to a model in one case. Each is a wait."),
    bill(report),
  ]);
}

/** How to read the differences in those tables, if they have one. */
export function intervalNote({ arms, baseline }: Report): string | undefined {
  const all = Object.values(arms).flatMap(({ differences = {} }) => Object.values(differences));
  if (all.length === 0) return undefined;
  const caution = all.every(({ groups }) => groups < FEWEST_GROUPS)
    ? ` With fewer than ${FEWEST_GROUPS} independent cases, as here, so may any other.`
    : "";
  return `"Against ${baseline}" is the difference on the same cases, with its 95% interval in brackets. An interval that spans 0 may be chance.${caution}`;
}

function figure(
  { arms, baseline }: Report,
  words: Pick<Table, "title" | "note">,
  cellsOf: (arm: Report["arms"][string]) => string[],
): Table {
  const rows = Object.entries(arms).map(([name, arm]) => [name, ...cellsOf(arm)]);
  return { ...words, head: ["", "Mean", `Against ${baseline}`, "Verdict"].slice(0, rows[0]?.length), rows };
}

function change(difference: Difference | undefined, unit: Measure["unit"]): string {
  return unit === "tokens" ? relativeInterval(difference) : interval(difference, unit);
}

function bill(report: Report): Table {
  const { prices, caching = "openai" } = report.settings;
  const rule = `with prompt caching (${CACHING_RULES[caching].label})`;
  const note = prices
    ? `What 1,000 cases would cost at your prices, ${rule}.`
    : `What one case would cost in input tokens, ${rule}. A cached token counts as ${RELATIVE_PRICES.cached}, and an output token as ${RELATIVE_PRICES.output}. Give --prices for money.`;
  return figure(report, { title: "Bill", note }, ({ bill, differences }) => [
    prices && bill !== undefined ? ((bill * prices.input) / 1e3).toFixed(2) : format(bill, "tokens"),
    relativeInterval(differences?.bill),
  ]);
}

export function ablationTables({ ablation = [] }: Report): Table[] {
  return tidy([
    {
      title: "What each change does to packet",
      note: "Each row takes one thing out of the packet, or sets its budget of tokens, and gives the difference. It breaks a case that holds without the change and fails with it.",
      head: ["", "Input tokens", "Sufficiency", "Completion", "Passed", "Verdict", "Breaks"],
      rows: ablation.map((row) => [
        labelOf(row),
        signed(row.differences.inputTokens?.mean, "tokens"),
        signed(row.differences.sufficiency?.mean, "rate"),
        interval(row.differences.completion, "rate"),
        signed(row.differences.passed?.mean, "rate"),
        row.verdict ?? NONE,
        row.broken.length > 0 ? counted(row.broken.length, "case") : "none",
      ]),
      links: ablation.map(({ broken }, index) => (broken.length > 0 ? changeAnchor(index) : undefined)),
    },
  ]);
}

export const changeAnchor = (index: number) => `change-${index + 1}`;

/** The many figures that explain a choice, and do not decide it. */
export function otherTables(report: Report): Table[] {
  return tidy([means(report), comparisons(report), breakdown(report)]);
}

/** Drops the columns that hold nothing, and the tables that then have no figure. */
function tidy(tables: Table[]): Table[] {
  return tables
    .map(({ head, rows, ...table }) => {
      const isUsed = (_: string, column: number) => rows.some((row) => row[column] !== NONE);
      return { ...table, head: head.filter(isUsed), rows: rows.map((row) => row.filter(isUsed)) };
    })
    .filter(({ head }) => head.length > 1);
}

function means({ arms }: Report): Table {
  const summaries = Object.values(arms);
  const isAll = (name: Name) =>
    name === "receiverTokens" && summaries.every((each) => each.receiverTokens === each.inputTokens);
  const shown = NAMES.filter(
    (name) =>
      !isAll(name) && summaries.some((each) => (measures[name].unit === "rate" ? name in each : each[name])),
  );
  const repeats = Math.max(...summaries.map(({ passK = [] }) => passK.length));
  const rows = [
    ...shown.map((name) => [
      measures[name].label,
      ...summaries.map((each) => format(each[name], measures[name].unit)),
    ]),
    // pass^1 is completion.
    ...Array.from({ length: repeats }, (_, index) => [
      `pass^${index + 1}`,
      ...summaries.map(({ passK }) => format(passK?.[index], "rate")),
    ]).slice(1),
  ];
  const dash = rows.flat().includes(NONE)
    ? ` A ${NONE} stands where a measure does not apply to an arm.`
    : "";
  return {
    title: "Means for a case",
    note: `A handoff gives a role a piece of work, and its context is what the role is told of the past.${dash}`,
    head: ["", ...Object.keys(arms)],
    rows,
  };
}

/** Further differences from the baseline. With no model the table is empty, since the deciding tables have them. */
function comparisons({ arms, baseline, model }: Report): Table {
  // A plain agent makes no handoff on which tokens could be saved.
  const hasHandoffs = Boolean(arms[baseline]?.handoffs);
  const compared = Object.entries(arms).filter(([, { differences }]) => differences && model !== null);
  return {
    title: `Other differences against ${baseline}, with 95% intervals`,
    head: ["", "Sufficiency", "Input tokens", "Intake paid by"],
    rows: compared.map(([name, { differences, intakePaidAfter, intakeTokens }]) => [
      name,
      interval(differences?.sufficiency, "rate"),
      interval(differences?.inputTokens, "tokens"),
      intakeTokens && hasHandoffs
        ? intakePaidAfter === null
          ? "never"
          : `handoff ${intakePaidAfter}`
        : NONE,
    ]),
  };
}

function breakdown({ breakdown, arms, model, gold }: Report): Table {
  const measure = model === null && !gold ? "sufficiency" : "completion";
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
