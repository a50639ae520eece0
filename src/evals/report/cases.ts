import { html } from "hono/html";
import { groupBy } from "../../packets/group-by.js";
import { labelOf } from "../ablate/ablation.js";
import type { TrialResult } from "../run/run-trials.js";
import { counted, listed, whole } from "./format.js";
import { htmlMarks } from "./layout.js";
import { withoutBudget } from "./legend.js";
import type { Report } from "./report.js";
import { changeAnchor } from "./tables.js";

/** The characters of markup that a page gives to its cases. A browser is slow to open many more. */
export const ROOM_FOR_CASES = 20_000_000;

/** One case, with its trials in the report's arms, and in those changes of an ablation that broke it. */
interface Entry {
  id: string;
  anchor: string;
  trials: TrialResult[];
}

/** Every case that failed or holds a conversation, for as long as there is room. */
export function casesOf(report: Report, trials: readonly TrialResult[], room: number) {
  const entries = [...groupBy(trials, ({ caseId }) => caseId)]
    .map(([id, own], index): Entry => ({ id, anchor: `case-${index + 1}`, trials: own }))
    .filter((entry) =>
      entry.trials.some(({ failure, error, conversation }) => failure || error || conversation),
    )
    .sort((a, b) => rank(a, report) - rank(b, report));

  const shown = new Map<Entry, ReturnType<typeof html>>();
  let left = room;
  for (const entry of entries) {
    const view = caseView(entry, report);
    const size = view.toString().length;
    if (size > left) continue;
    left -= size;
    shown.set(entry, view);
  }

  const section = (title: string, some: Entry[]) => {
    const omitted = some.filter((entry) => !shown.has(entry)).map(({ id }) => id);
    return html`<h2>${title}: ${whole(some.length)}</h2>
      ${some.length > 0 && html`<p class="quiet">Open a case to read it. ✓ passed, ✗ failed, ? not finished or not graded.</p>`}
      ${some.map((entry) => shown.get(entry))}
      ${
        omitted.length > 0 &&
        html`<details><summary>This page has no room for ${counted(omitted.length, "more case")}</summary>
          <p>The JSON beside this page has them all. For a page of some, run again with <code>--cases</code> and their ids:</p>
          <p>${omitted.join(", ")}</p></details>`
      }`;
  };
  const failing = entries.filter(({ trials }) => trials.some(({ failure }) => failure));
  const others = entries.filter(({ trials }) => !trials.some(({ failure }) => failure));
  return html`${changes(report, [...shown.keys()])}
    ${section("Cases that fail in some arm", failing)}
    ${others.length > 0 && section("Other cases", others)}`;
}

/** What packet loses and the baseline does not comes first, since a reader can mend that. Passing cases come last. */
function rank({ trials }: Entry, { baseline }: Report): number {
  const failing = trials.filter(({ failure }) => failure).map(({ arm }) => arm);
  if (failing.some((arm) => withoutBudget(arm) === "packet")) return failing.includes(baseline) ? 1 : 0;
  return failing.length > 0 ? 2 : 3;
}

/** For each change of an ablation, the cases that it breaks. Each leads to the failing trial. */
function changes({ ablation = [] }: Report, shown: readonly Entry[]) {
  if (!ablation.some(({ broken }) => broken.length > 0)) return "";
  const byId = new Map(shown.map((entry) => [entry.id, entry]));
  const link = (id: string, arm: string) => {
    const entry = byId.get(id);
    const trial = entry?.trials.find((each) => each.arm === arm && each.failure);
    return entry && trial
      ? html`<li><a href="#${anchorOf(entry, trial)}">${id}</a></li>`
      : html`<li>${id} (in the JSON)</li>`;
  };
  return html`<h2>The cases that each change breaks</h2>
    ${ablation.map(
      (row, index) =>
        row.broken.length > 0 &&
        html`<details><summary><b>${labelOf(row)}</b> breaks ${counted(row.broken.length, "case")}</summary>
          <ul class="ids" id="${changeAnchor(index)}">${row.broken.map((id) => link(id, row.arm))}</ul></details>`,
    )}`;
}

const anchorOf = ({ anchor, trials }: Entry, trial: TrialResult) => `${anchor}-${trials.indexOf(trial) + 1}`;

function nameOf(arm: string, { ablation = [] }: Report): string {
  const row = ablation.find((each) => each.arm === arm);
  return row ? labelOf(row) : arm;
}

function caseView(entry: Entry, report: Report) {
  const { id, trials } = entry;
  const failures = trials.flatMap(({ failure }) => failure ?? []);
  const missing = [...new Set(failures.flatMap((failure) => failure.missing ?? []))];
  const { needed, history = "" } = failures[0] ?? {};
  const repeats = [...groupBy(trials, ({ repeat }) => repeat)];
  const calls = needed?.map(({ name, args }) => `${name} ${JSON.stringify(args)}`).join("\n");
  // In a replay, all arms start from the one recorded history.
  const recording =
    report.kind === "replay" &&
    history !== "" &&
    html`<div><h3>The recorded conversation</h3><div class="talk long">${talk(history, missing)}</div></div>`;
  return html`<details>
    <summary><b>${id}</b> ${[...groupBy(trials, ({ arm }) => arm)].map(([arm, own]) => badge(nameOf(arm, report), own))}</summary>
    ${calls && html`<h3>The ${needed?.length === 1 ? "call" : "calls"} that it needed</h3><pre>${marked(calls, missing)}</pre>`}
    ${calls === "" && html`<p>It needed no call that changes anything.</p>`}
    ${repeats.map(
      ([repeat, own], index) => html`${repeats.length > 1 && html`<h3 class="try">Try ${repeat}</h3>`}
        <div class="sides">${index === 0 && recording}${alike(report.kind === "replay" ? packetFirst(own) : own).map((some) => column(some, entry, report))}</div>`,
    )}
  </details>`;
}

function badge(name: string, trials: readonly TrialResult[]) {
  const failed = trials.filter(({ failure }) => failure).length;
  if (failed > 0)
    return html`<span class="badge fails">✗ ${name}${trials.length > 1 && `, ${failed} of ${trials.length}`}</span> `;
  return trials.every(isJudged)
    ? html`<span class="badge holds">✓ ${name}</span> `
    : html`<span class="badge">? ${name}</span> `;
}

const isJudged = ({ scores }: TrialResult) =>
  (scores.completion ?? scores.passed ?? scores.sufficiency) !== undefined;

/** A row has room for the recording and two arms, and packet is the one that a reader can change. */
function packetFirst(trials: readonly TrialResult[]): TrialResult[] {
  const isPacket = ({ arm }: TrialResult) => Number(withoutBudget(arm) === "packet");
  return trials.toSorted((a, b) => isPacket(b) - isPacket(a));
}

/** Trials that went just the same way share a column. A replay that went well keeps no text, and gets none. */
function alike(trials: readonly TrialResult[]): TrialResult[][] {
  const readable = trials.filter(({ failure, error, conversation }) => failure || error || conversation);
  return [
    ...groupBy(readable, ({ failure, error, conversation }) =>
      JSON.stringify([failure, error, conversation]),
    ).values(),
  ];
}

function column(trials: TrialResult[], entry: Entry, report: Report) {
  const [trial] = trials;
  if (!trial) return "";
  const { failure, error, conversation } = trial;
  const missing = failure?.missing ?? [];
  const names = listed(trials.map(({ arm }) => nameOf(arm, report)));
  const context = failure?.context && html`<pre>${failure.context}</pre>`;
  return html`<div>
    ${trials.map((each) => each.failure && html`<span id="${anchorOf(entry, each)}"></span>`)}
    <h3>${names}: <span class="${failure ? "fails" : error ? "" : "holds"}">${outcomeOf(trial, report)}</span></h3>
    ${error && html`<p>${error}</p>`}
    ${
      failure &&
      html`<ul>
        ${missing.length > 0 && html`<li>The model was not given ${htmlMarks(missing)}</li>`}
        ${failure.differences.map((line) => html`<li>${line}</li>`)}
      </ul>`
    }
    ${conversation && html`<div class="talk">${talk(conversation, missing)}</div>`}
    ${context && html`<details ${!conversation && "open"}><summary>What the model was given of the past</summary>${context}</details>`}
  </div>`;
}

function outcomeOf({ failure, error }: TrialResult, { kind }: Report): string {
  if (error) return "not finished";
  if (!failure) return "passed";
  if (failure.grade === "asked") return "asked, and made no call";
  if (failure.grade === "wrong") return kind === "replay" ? "wrong answer" : "failed";
  return failure.grade === "right" ? "right, though a value was missing" : "a value was missing";
}

/** A message starts with its speaker, and a simulation notes each call on an indented line. */
const NEXT_MESSAGE = /\n(?=(?:user|assistant|tool): | {2}\S+ \{.*\} → )/;

function talk(text: string, missing: readonly string[]) {
  return text.split(NEXT_MESSAGE).map((message) => {
    const [, speaker = "tool", words = message.trim()] = /^(user|assistant|tool): (.*)$/s.exec(message) ?? [];
    return html`<p class="${speaker}"><b>${speaker}</b> ${marked(words, missing)}</p>`;
  });
}

function marked(text: string, values: readonly string[]) {
  if (values.length === 0) return text;
  const literals = values.map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pieces = text.split(new RegExp(`(?<![a-z0-9])(${literals.join("|")})(?![a-z0-9])`, "i"));
  return pieces.map((piece, index) => (index % 2 === 1 ? html`<mark>${piece}</mark>` : piece));
}
