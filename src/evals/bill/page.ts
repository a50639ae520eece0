import { html } from "hono/html";
import { counted } from "../report/format.js";
import { htmlMarks, htmlPage, htmlTable } from "../report/layout.js";
import type { Bill, Remark } from "./bill.js";
import { plotOf } from "./plot.js";
import { answerOf, notesOf, tablesOf } from "./wording.js";

export function pageOf(bill: Bill): Promise<string> {
  const { logs, missing, skipped, adjusted } = bill;
  // As an image, the plot keeps its own colours, and looks as the file does wherever that is shown.
  const plot = `data:image/svg+xml;base64,${Buffer.from(plotOf(bill)).toString("base64")}`;
  return htmlPage(
    `The bill for ${logs}`,
    html`<div class="notice">${answerOf(bill).map((line) => html`<p>${line}</p>`)}</div>
      <p><img src="${plot}" style="max-width: 100%" alt="The bill against the length of a session. The next table compares sessions by their length." /></p>
      ${tablesOf(bill).map(htmlTable)}
      <h2>What the figures assume</h2>
      <ul>${notesOf(bill).map((note) => html`<li>${note}</li>`)}</ul>
      ${missing.length > 0 && html`<h2>Values that would have been missing</h2>${missingValues(missing)}`}
      ${remarks("Skipped", skipped)}
      ${remarks("Adjusted, on both sides", adjusted)}`,
  );
}

function missingValues(calls: Bill["missing"]) {
  return html`<details>
    <summary>${counted(calls.length, "tool call")}</summary>
    <ul>${calls.map(
      ({ id, turn, join, tool, missing }) =>
        html`<li>${id}, turn ${turn}${join > 1 && `, at --join ${join}`}: <code>${tool}</code> lacks ${htmlMarks(missing)}</li>`,
    )}</ul>
  </details>`;
}

function remarks(title: string, all: readonly Remark[]) {
  if (all.length === 0) return "";
  return html`<h2>${title}</h2>
    ${all.map(
      ({ reason, ids }) =>
        html`<details><summary>${reason} (${counted(ids.length, "conversation")})</summary><p>${ids.join(", ")}</p></details>`,
    )}`;
}
