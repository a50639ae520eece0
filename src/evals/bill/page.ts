import { readFile } from "node:fs/promises";
import { html, raw } from "hono/html";
import type { Bill, Remark } from "./bill.js";
import { plotOf } from "./plot.js";
import { answerOf, counted, notesOf, type Table, tablesOf } from "./wording.js";

/** One page that needs no other file. `html` escapes every value, and the page runs and fetches nothing. */
export async function pageOf(bill: Bill): Promise<string> {
  const { logs, missing, skipped, adjusted } = bill;
  const style = await readFile(new URL("../report/page.css", import.meta.url), "utf8");
  // As an image, the plot keeps its own colours, and looks as the file does wherever that is shown.
  const plot = `data:image/svg+xml;base64,${Buffer.from(plotOf(bill)).toString("base64")}`;
  const page = await html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:" />
      <title>The bill for ${logs}</title>
      <style>${raw(style)}</style>
      <h1>The bill for ${logs}</h1>
      <div class="notice">${answerOf(bill).map((line) => html`<p>${line}</p>`)}</div>
      <p><img src="${plot}" style="max-width: 100%" alt="The bill against the length of a session. The next table compares sessions by their length." /></p>
      ${tablesOf(bill).map(table)}
      <h2>What the figures assume</h2>
      <ul>${notesOf(bill).map((note) => html`<li>${note}</li>`)}</ul>
      ${missing.length > 0 && html`<h2>Values that would have been missing</h2>${missingValues(missing)}`}
      ${remarks("Skipped", skipped)}
      ${remarks("Adjusted, on both sides", adjusted)}
    </html>`;
  return page.toString();
}

function table({ title, head, rows }: Table) {
  return html`<h2>${title}</h2>
    <div class="scrolls"><table>
      <thead><tr>${head.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
      <tbody>${rows.map(
        ([name, ...cells]) =>
          html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
      )}</tbody>
    </table></div>`;
}

function missingValues(calls: Bill["missing"]) {
  return html`<details>
    <summary>${counted(calls.length, "tool call")}</summary>
    <ul>${calls.map(
      ({ id, turn, join, tool, missing }) =>
        html`<li>${id}, turn ${turn}${join > 1 && `, at --join ${join}`}: <code>${tool}</code> lacks ${missing.map((value) => html`<mark>${value}</mark> `)}</li>`,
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
