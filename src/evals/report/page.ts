import { html } from "hono/html";
import type { TrialResult } from "../run/run-trials.js";
import { casesOf, ROOM_FOR_CASES } from "./cases.js";
import { htmlPage, htmlTable } from "./layout.js";
import { type Legend, legendsOf } from "./legend.js";
import { notesOn } from "./notes.js";
import { plot } from "./plot.js";
import type { Report } from "./report.js";
import { ablationTables, decidingTables, intervalNote, otherTables } from "./tables.js";

/** The report as a page: the answer, the figures that decide it, the cases, and the rest behind a fold. */
export function pageOf(
  report: Report,
  trials: readonly TrialResult[],
  room = ROOM_FOR_CASES,
): Promise<string> {
  const { dataset, summary, notice, recommendation, commit, createdAt, settings, ablation } = report;
  const intervals = intervalNote(report);
  return htmlPage(
    `Baton ${ablation ? "ablation" : "eval"}: ${dataset}`,
    html`<p class="summary">${summary.text}</p>
      <p class="notice">${notice}</p>
      ${recommendation && html`<h2>Recommendation</h2><pre>${recommendation.text}</pre>`}
      ${legendsOf(report).map(legend)}
      ${ablationTables(report).map(htmlTable)}
      ${ablation && plot(report)}
      <div class="figures">${decidingTables(report).map(htmlTable)}</div>
      ${intervals && html`<p class="quiet">${intervals}</p>`}
      <h2>Notes</h2>
      <ul>${notesOn(report, trials).map((line) => html`<li>${line}</li>`)}</ul>
      <details>
        <summary><b>All other figures</b></summary>
        ${!ablation && plot(report)}
        ${otherTables(report).map(htmlTable)}
        <p class="quiet">${createdAt}, commit ${commit ?? "unknown"}, settings ${JSON.stringify(settings)}</p>
      </details>
      ${casesOf(report, trials, room)}`,
  );
}

function legend({ title, note, entries }: Legend) {
  return html`<h2>${title}</h2>
    <p class="quiet">${note}</p>
    <dl>${entries.map(([term, meaning]) => html`<dt>${term}</dt><dd>${meaning}</dd>`)}</dl>`;
}
