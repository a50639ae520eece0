import { readFile } from "node:fs/promises";
import { html, raw } from "hono/html";

/** Figures as text. The terminal and the page lay out the same tables. */
export interface Table {
  title: string;
  /** What the figures mean. */
  note?: string;
  head: string[];
  rows: string[][];
  /** For each row, the id of the place on the page to which its last cell leads, if any. */
  links?: (string | undefined)[];
}

/** One page that needs no other file. `html` escapes every value, and the page runs and fetches nothing. */
export async function htmlPage(title: string, body: ReturnType<typeof html>): Promise<string> {
  const style = await readFile(new URL("page.css", import.meta.url), "utf8");
  const page = await html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:" />
      <title>${title}</title>
      <style>${raw(style)}</style>
      <h1>${title}</h1>
      ${body}
    </html>`;
  return page.toString();
}

export function htmlTable({ title, note, head, rows, links = [] }: Table) {
  const row = ([name, ...cells]: string[], index: number) =>
    html`<tr><th scope="row">${name}</th>${cells.map((cell, column) => {
      const link = column === cells.length - 1 && links[index];
      return html`<td>${link ? html`<a href="#${link}">${cell}</a>` : cell}</td>`;
    })}</tr>`;
  return html`<section>
    <h2>${title}</h2>
    ${note && html`<p class="quiet">${note}</p>`}
    <div class="scrolls"><table>
      <thead><tr>${head.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
      <tbody>${rows.map(row)}</tbody>
    </table></div>
  </section>`;
}

/** Values that were missing, each marked, with commas between them. */
export function htmlMarks(values: readonly string[]) {
  return values.map((value, index) => html`${index > 0 && ", "}<mark>${value}</mark>`);
}
