import { html } from "hono/html";
import { type Json, textOf } from "../../contracts/json.js";
import { words } from "../../ledger/replay/wording.js";
import { capitalised, inUtc } from "./text.js";

export type Markup = ReturnType<typeof html>;

/** What `html` takes. It leaves out `false`, `null` and `undefined`. */
export type Content = Markup | string | number | false | null | undefined | Content[];

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

/** `inbox` is the query of the inbox's page to which a decision returns. */
export const questionUrl = (id: string, inbox?: string) =>
  `/questions/${encodeURIComponent(id)}${inbox === undefined ? "" : `?${new URLSearchParams({ inbox })}`}`;
export const sessionUrl = (id: string) => `/sessions/${encodeURIComponent(id)}`;

/** The tone of each status, outcome and standing. Any other is plain. `done` here is an effect's: see `outcomeTags` for a run's. */
const TONES: Record<Exclude<Tone, "plain">, string[]> = {
  good: ["done", "confirmed"],
  info: ["queued", "running", "approved", "stated"],
  warn: ["waiting", "open", "pending", "set_back", "expired", "in_doubt", "hypothesis", "computed"],
  bad: ["failed", "refused", "rejected"],
};

export function toneOf(state: string): Tone {
  return (
    (Object.keys(TONES) as (keyof typeof TONES)[]).find((tone) => TONES[tone].includes(state)) ?? "plain"
  );
}

export const tag = (tone: Tone, text: Content) => html`<span class="tag ${tone}">${text}</span>`;

export const stateTag = (state: string) => tag(toneOf(state), capitalised(words(state)));

export function notice(tone: Tone, content: Content): Markup {
  return html`<div class="notice ${tone}" role="${tone === "bad" ? "alert" : "status"}">${content}</div>`;
}

export const time = (at: string, text = inUtc(at)) =>
  html`<time datetime="${at}" title="${inUtc(at)}">${text}</time>`;

/** Outside text, with its line breaks, and with its direction kept from spilling into its neighbours. */
export const prose = (text: string) => html`<bdi class="prose">${text}</bdi>`;

/** A value in full. A list or an object is laid out as JSON. */
export function value(json: Json): Markup {
  if (json !== null && typeof json === "object") return html`<pre>${JSON.stringify(json, null, 2)}</pre>`;
  return json === "" ? html`<i class="quiet">empty</i>` : prose(textOf(json));
}

/** Labels, each with its content. One that has none is left out. */
export function definitions(rows: Record<string, Content>): Markup {
  const filled = Object.entries(rows).filter(([, content]) => [content].flat(1).some(Boolean));
  return html`<dl>${filled.map(([label, content]) => html`<dt>${label}</dt><dd>${content}</dd>`)}</dl>`;
}

export function bullets(items: readonly Content[] | undefined): Content {
  return !!items?.length && html`<ul class="bullets">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

/** A table scrolls sideways by itself, by keyboard too, so that the page never has to. */
export function table(name: string, head: readonly Content[], rows: readonly Content[][]): Markup {
  return html`<div class="card scrolls" role="region" aria-label="${name}" tabindex="0">
    <table>
      <thead><tr>${head.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
      <tbody>
        ${rows.map(([first, ...rest]) => html`<tr><th scope="row">${first}</th>${rest.map((cell) => html`<td>${cell}</td>`)}</tr>`)}
      </tbody>
    </table>
  </div>`;
}

export const nothing = (text: Content) => html`<p class="card nothing">${text}</p>`;

export function navigation(name: string, urls: Record<string, string>, current: string | undefined): Markup {
  const links = Object.entries(urls).map(
    ([text, url]) => html`<a href="${url}" ${text === current && html`aria-current="page"`}>${text}</a>`,
  );
  return html`<nav class="tabs" aria-label="${name}">${links}</nav>`;
}
