import { html } from "hono/html";
import { beyondAuthority } from "../../contracts/approver.js";
import { DECISIONS, type DecisionType } from "../../contracts/decision.js";
import { amountShown, type Escalation } from "../../contracts/escalation.js";
import { whyNotSecond } from "../../nodes/human/two-approvers.js";
import { findWorkflow } from "../../runtime/host.js";
import type { Access } from "../access.js";
import { labelled, type Option, radios, textarea } from "../forms/controls.js";
import { decisionFields } from "../forms/decision-fields.js";
import { formFor } from "../forms/decision-forms.js";
import type { EditPreview } from "../forms/edit-preview.js";
import { type Markup, notice } from "./parts.js";

/** A form that was posted and comes back, with why it was refused or with what its edit would run. */
export interface Posted {
  typed: URLSearchParams;
  why?: string;
  preview?: EditPreview;
}

const RATINGS = ["1", "2", "3", "4", "5"].map((rating): Option => [rating, rating]);

/** One form for each option. Only one is open at a time, so that nobody edits in one and approves in another. */
export function decideCard(
  access: Access,
  workflow: string,
  escalation: Escalation,
  posted?: Posted,
): Markup {
  const { options, reason } = escalation;
  const fields = decisionFields(escalation, findWorkflow(access.workflows, workflow));
  // An edit is held to the limit by its own amount, which is not known yet.
  const barred = (action: DecisionType) => {
    const runsAsShown = reason === "approval" && DECISIONS[action].effect === "approved" && action !== "edit";
    const amount = runsAsShown ? amountShown(escalation) : undefined;
    const beyond = beyondAuthority(access.approver, { workflow, action, amount });
    if (beyond) return `This is beyond your authority: ${beyond}.`;
    const isOwnSecond = runsAsShown && whyNotSecond(access.approver.name, escalation);
    return isOwnSecond && "You gave the first approval. The second must come from a colleague.";
  };
  const chosen = options.find((type) => type === posted?.typed.get("type"));
  // A question keeps the options that it was stored with, though its effect may have changed since.
  const offered = options.filter((type) => type !== "edit" || fields.args.length > 0);

  const choices = offered.map((type) => {
    const typed = (type === chosen && posted?.typed) || new URLSearchParams();
    const {
      title,
      about,
      body,
      submit = title,
      buttons,
      requiresReason,
    } = formFor(type, { escalation, fields, typed, preview: posted?.preview });
    const why = barred(type);
    const form = html`<form method="post" class="stack">
      <input type="hidden" name="type" value="${type}" />
      <p class="quiet">${about}</p>
      ${body}
      ${
        requiresReason
          ? labelled(
              "Reason",
              textarea("reason", typed.get("reason"), { isRequired: true }),
              "It may be passed on to the user",
            )
          : !buttons &&
            labelled(
              "Reason (optional)",
              html`<input name="reason" value="${typed.get("reason")}" autocomplete="off" />`,
            )
      }
      <fieldset>
        <legend>How clear was the question? <span class="quiet">5 is clearest</span></legend>
        ${radios("clarity", RATINGS, typed.get("clarity"))}
      </fieldset>
      ${buttons ?? html`<button class="${DECISIONS[type].effect === "rejected" ? "danger" : "primary"}">${submit}</button>`}
    </form>`;
    return html`<details name="decision" ${type === (chosen ?? likeliest(escalation)) && "open"}>
      <summary>${title}</summary>
      ${why ? notice("warn", why) : form}
    </details>`;
  });
  return html`<section class="card decide" aria-label="Decide">${choices}</section>`;
}

/** The form that is open at first. A stuck task has no usual way out, unless it asks for a ruling or for information. */
function likeliest({ reason, failure, options }: Escalation): DecisionType | undefined {
  if (reason !== "stuck") return options[0];
  return failure === "needs_judgement" || failure === "missing_information" ? "answer" : undefined;
}
