import { html } from "hono/html";
import { SessionStatus } from "../../runtime/queries.js";
import type { ListedSession } from "../../runtime/runtime.js";
import type { Page as Listed } from "../../runtime/storage/database.js";
import type { Access } from "../access.js";
import type { Option } from "../forms/controls.js";
import type { SessionFilter } from "../queries.js";
import type { Page } from "./layout.js";
import { dayFilters, filter, forWhom, heading, pager, searchBox, workflowFilter } from "./listing.js";
import { outcomeTags } from "./outcome-tags.js";
import { type Content, nothing, prose, sessionUrl, stateTag, time } from "./parts.js";
import { capitalised, counted, figure } from "./text.js";

const STATUSES = SessionStatus.options.map(
  (status): Option => [status, status === "done" ? "Ended" : capitalised(status)],
);

export function sessionsPage(
  access: Access,
  query: SessionFilter,
  { items, total }: Listed<ListedSession>,
): Page {
  const { q, workflow, status, since, until } = query;
  const filters = [
    searchBox(q),
    workflowFilter(access, workflow),
    filter("Status", "status", STATUSES, status),
    ...dayFilters(query),
  ];
  const isNarrowed = [q, workflow, status, since, until].some(Boolean);
  const body = html`${heading("Sessions", `${counted(total, "session")}, the latest to change first`, filters)}
  ${
    items.length > 0
      ? html`<ol class="card rows">${items.map((item) => row(item, access))}</ol>`
      : nothing(isNarrowed ? html`Nothing matches. <a href="/sessions">Show all</a>` : "No sessions.")
  }
  ${pager(query, total)}`;
  return { title: "Sessions", section: "Sessions", body };
}

function row(session: ListedSession, access: Access): Content {
  const { sessionId, workflow, status, dropped, updatedAt, subject, context, effects, decidedBy } = session;
  // The last effect with an amount is the one that the subject names.
  const { amount = null, amountText } = effects.findLast((effect) => effect.amount !== null) ?? {};
  return html`<li>
    <div class="what">
      <a class="whole" href="${sessionUrl(sessionId)}"><bdi>${subject ?? `Session ${sessionId}`}</bdi></a>
      <p class="meta">
        ${outcomeTags(status, effects, access.workflow(workflow))} ${dropped && stateTag(dropped)} ${forWhom(context)}
        ${decidedBy.length > 0 && html`<span>Decided by ${prose(decidedBy.join(", "))}</span>`}
      </p>
      <p class="meta"><span>${workflow} · ${sessionId} · ${time(updatedAt)}</span></p>
    </div>
    <div class="stake">${amount !== null && html`<b title="At stake">${amountText ?? figure(amount)}</b>`}</div>
  </li>`;
}
