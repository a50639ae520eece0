import { html } from "hono/html";
import { CAUSE_LABELS, Cause } from "../../ledger/attribution/causes.js";
import type { Failure, Failures, RecurringFact } from "../../runtime/failures.js";
import type { Access } from "../access.js";
import type { Page } from "./layout.js";
import { heading, pager, unverifiedNotices, workflowFilter } from "./listing.js";
import { type Content, nothing, prose, sessionUrl, stateTag, table, tag, time } from "./parts.js";
import { counted } from "./text.js";

export function failuresPage(
  access: Access,
  query: { workflow?: string; limit: number; offset: number },
  review: Failures,
): Page {
  const { failures, total, unverified, causes, lacking, neverCited } = review;
  const summary = `${counted(total, "run")} that failed or needed rework, the latest first`;
  const tally = Cause.options.map(
    (cause) => causes[cause] > 0 && tag("plain", `${CAUSE_LABELS[cause]}: ${causes[cause]}`),
  );
  const body = html`${heading("Failures", summary, [workflowFilter(access, query.workflow)])}
  ${unverifiedNotices(unverified)}
  ${
    failures.length > 0
      ? html`<p class="meta">${total > failures.length && "On this page:"} ${tally}</p><ol class="card rows">${failures.map(row)}</ol>`
      : total + unverified.length === 0 && nothing("No run has failed or been reworked.")
  }
  ${pager(query, total)}
  ${facts("Facts that were lacking", lacking)} ${facts("Facts that were carried and never cited", neverCited)}`;
  return { title: "Failures", section: "Failures", body };
}

function row({ sessionId, workflow, at, status, cause, handoffId, role, evidence }: Failure): Content {
  return html`<li>
    <div class="what">
      <a class="whole" href="${sessionUrl(sessionId)}#${handoffId}">${CAUSE_LABELS[cause]}${role && `, at ${role}`}</a>
      <p>${prose(evidence)}</p>
      <p class="quiet">${workflow} · ${sessionId} · ${time(at)}</p>
    </div>
    <div class="stake">${status === "done" ? tag("plain", "Run ended") : stateTag(status)}</div>
  </li>`;
}

function facts(title: string, recurring: readonly RecurringFact[]): Content {
  const rows = recurring.map(({ fact, role, workflow, runs }) => [prose(fact), role, workflow, runs]);
  return (
    rows.length > 0 && html`<h2>${title}</h2>${table(title, ["Fact", "Role", "Workflow", "Runs"], rows)}`
  );
}
