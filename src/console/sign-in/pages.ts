import { html } from "hono/html";
import type { Approver } from "../../contracts/approver.js";
import { words } from "../../ledger/replay/wording.js";
import type { Page } from "../views/layout.js";
import { definitions, notice } from "../views/parts.js";
import { figure } from "../views/text.js";

/** The field that carries a question's form through signing in. */
export const KEPT = "kept";

export function signInPage(form: {
  next: string;
  hasOperator: boolean;
  refusal?: string;
  kept?: string;
}): Page {
  const body = html`<section class="card narrow stack">
    <h1>Sign in</h1>
    ${form.kept && notice("warn", "Your sign-in has expired, so nothing was decided. Sign in again: what you typed is kept.")}
    ${form.refusal && notice("bad", form.refusal)}
    ${
      form.hasOperator &&
      html`<p>Open the link that <code>baton serve</code> printed. It works once, and each start prints a new one.</p>`
    }
    <form method="post" action="/sign-in" class="stack">
      <input type="hidden" name="next" value="${form.next}" />
      ${form.kept && html`<input type="hidden" name="${KEPT}" value="${form.kept}" />`}
      <label class="field">
        <span>Token</span>
        <input type="password" name="token" autocomplete="current-password" required autofocus />
      </label>
      <button class="primary">Sign in</button>
    </form>
  </section>`;
  return { title: "Sign in", body };
}

/** Only the operator is shown their token, since it stands in no configuration. */
export function accountPage({ name, limit, workflows, may }: Approver, operatorToken?: string): Page {
  const body = html`<section class="card narrow stack">
    <h1>${name}</h1>
    ${definitions({
      Limit: limit === undefined ? "None" : figure(limit),
      Workflows: workflows ? workflows.join(", ") || "None" : "All",
      May: may ? may.map(words).join(", ") || "Only read" : "Do anything",
      "API token": operatorToken && html`<code>${operatorToken}</code>`,
    })}
    ${
      operatorToken &&
      html`<p class="quiet">The token lasts until the server stops. To name people and give them limits, set <code>BATON_APPROVERS</code>.</p>`
    }
    <form method="post" action="/sign-out"><button>Sign out</button></form>
  </section>`;
  return { title: name, body };
}
