import { html } from "hono/html";
import { type JsonObject, textOf } from "../../contracts/json.js";
import { words } from "../../ledger/replay/wording.js";
import type { Unverified } from "../../runtime/read-verified.js";
import type { Access } from "../access.js";
import { labelled, type Option, select } from "../forms/controls.js";
import { type Content, type Markup, notice, prose, sessionUrl } from "./parts.js";
import { capitalised, figure } from "./text.js";

export const optionsOf = (names: readonly string[]) =>
  names.map((name): Option => [name, capitalised(words(name))]);

/** What is chosen is always offered, even a workflow that was removed, or a narrowed list would say "All". */
export function filter(label: string, name: string, options: readonly Option[], chosen: string | undefined) {
  const other: Option[] = chosen && !options.some(([value]) => value === chosen) ? [[chosen, chosen]] : [];
  return labelled(label, select(name, [["", "All"], ...options, ...other], chosen));
}

export function workflowFilter({ workflows }: Access, chosen: string | undefined): Markup {
  const options = workflows.map(({ name }): Option => [name, name]);
  return filter("Workflow", "workflow", options, chosen);
}

export function searchBox(q: string | undefined): Markup {
  return html`<label class="field search"><span>Search</span>
    <input type="search" name="q" value="${q}" maxlength="200" placeholder="A word, name or id" /></label>`;
}

export function dayFilters({ since, until }: { since?: string; until?: string }): Markup[] {
  return [
    labelled("From", html`<input type="date" name="since" value="${since}" />`),
    labelled("To", html`<input type="date" name="until" value="${until}" />`),
  ];
}

export function badFilter(why: string): Markup {
  const inWords = why
    .replace("`since` is after `until`", "the day in From is after the day in To")
    .replaceAll('"|"', '", "');
  return notice("bad", html`<p><b>Part of the filter was not applied:</b> ${prose(inWords)}.</p>`);
}

/** Stands in a list in place of what would have come from ledgers that cannot be trusted. */
export function unverifiedNotices(sessions: readonly Unverified[]): Content {
  return sessions.map(({ sessionId, problem }) =>
    notice(
      "bad",
      html`<p><b>The ledger of <a href="${sessionUrl(sessionId)}">${sessionId}</a> does not verify, so this list does not show
        what it says:</b> ${prose(problem)}. ${adviceOnBrokenLedger(sessionId)}</p>`,
    ),
  );
}

export const adviceOnBrokenLedger = (sessionId: string) =>
  html`Do not act on it. Ask whoever runs Baton to check it with <code>baton audit ${sessionId}</code>, and to restore any
  altered rows from a backup.`;

/** Who a session is for, as far as its caller has said. */
export function forWhom(context: JsonObject): Content {
  const fields = Object.entries(context).map(([name, value]) => {
    const label = words(name)
      .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
      .toLowerCase();
    return `${label} ${[value].flat().map(textOf).join(", ")}`;
  });
  return fields.length > 0 && html`<span class="clipped">For ${prose(fields.join("; "))}</span>`;
}

/** A filter as the query of an address. */
export function searchOf(filter: object): string {
  const given = Object.entries(filter).filter(([, each]) => each !== undefined);
  return new URLSearchParams(given.map(([name, each]): [string, string] => [name, String(each)])).toString();
}

/** A list's title, and beside it the form that narrows the list. */
export function heading(title: string, summary: Content, filters: Markup[]): Markup {
  return html`<header class="heading">
    <div><h1>${title}</h1><p class="quiet">${summary}</p></div>
    <form class="filters" role="search">${filters}<button>Show</button></form>
  </header>`;
}

/** Links to the pages before and after, under the same filters. */
export function pager(query: { limit: number; offset: number }, total: number): Content {
  const { limit, offset } = query;
  if (offset === 0 && total <= limit) return null;
  const link = (text: string, to: number) =>
    html`<a class="button" href="?${searchOf({ ...query, offset: to })}">${text}</a>`;
  const end = Math.min(offset + limit, total);
  return html`<nav class="pager" aria-label="Pages">
    <span class="quiet">${figure(offset + 1)} to ${figure(end)} of ${figure(total)}</span>
    ${offset > 0 && link("Previous", Math.max(offset - limit, 0))}
    ${end < total && link("Next", end)}
  </nav>`;
}
