import { html } from "hono/html";
import type { Verdict } from "../../contracts/context-policy.js";
import { groupBy } from "../../packets/group-by.js";
import type { Page } from "./layout.js";
import { bullets, nothing, prose, sessionUrl } from "./parts.js";
import { capitalised, counted, figure } from "./text.js";

const NOT_REBUILT =
  "The whole list cannot be made: the session was pruned or forgotten, or its packet no longer comes out as it was sent. " +
  "The timeline has the counts, and the first few items.";

/** All that stayed out of one handoff's packet, by reason. */
export function leftOutPage(sessionId: string, handoffId: string, verdicts: Verdict[] | undefined): Page {
  const title = `Left out of ${handoffId}`;
  const groups = [...groupBy(verdicts ?? [], ({ reason }) => reason)].map(
    ([reason, own]) => html`<section class="card">
      <h2>${capitalised(reason)}: ${figure(own.length)}</h2>${bullets(own.map(({ text }) => prose(text)))}
    </section>`,
  );
  const body = html`<header class="heading">
      <div>
        <h1>${title}</h1>
        ${verdicts && html`<p class="quiet">${counted(verdicts.length, "item")} that the session held, and this role was not sent</p>`}
      </div>
      <a class="button" href="${sessionUrl(sessionId)}#${handoffId}">Back to the timeline</a>
    </header>
    ${verdicts ? groups : nothing(NOT_REBUILT)}`;
  return { title, section: "Sessions", body };
}
