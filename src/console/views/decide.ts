import { html } from "hono/html";
import { beyondAuthority } from "../../contracts/approver.js";
import { DECISIONS, type DecisionType } from "../../contracts/decision.js";
import { amountShown, type Escalation } from "../../contracts/escalation.js";
import { findWorkflow } from "../../runtime/host.js";
import type { Access } from "../access.js";
import { labelled, type Option, radios, textarea } from "../forms/controls.js";
import { decisionFields } from "../forms/decision-fields.js";
import { formFor } from "../forms/decision-forms.js";
import { type Markup, notice } from "./parts.js";

/** A form that was posted and refused. */
export interface Refused {
  typed: URLSearchParams;
  why: string;
}

const RATINGS = ["1", "2", "3", "4", "5"].map((rating): Option => [rating, rating]);

/** One form for each option. Only one is open at a time, so that nobody edits in one and approves in another. */
export function decideCard(
  access: Access,
  workflow: string,
  escalation: Escalation,
  refused?: Refused,
): Markup {
  const { options, reason } = escalation;
  const fields = decisionFields(escalation, findWorkflow(access.workflows, workflow));
  // An edit is held to the limit by its own amount, which is not known yet.
  const barred = (action: DecisionType) => {
    const runsAsShown = reason === "approval" && DECISIONS[action].effect === "approved" && action !== "edit";
    const amount = runsAsShown ? amountShown(escalation) : undefined;
    return beyondAuthority(access.approver, { workflow, action, amount });
  };
  const posted = options.find((type) => type === refused?.typed.get("type"));
  // A question keeps the options that it was stored with, though its effect may have changed since.
  const offered = options.filter((type) => type !== "edit" || fields.args.length > 0);

  const choices = offered.map((type) => {
    const typed = (type === posted && refused?.typed) || new URLSearchParams();
    const {
      title,
      about,
      body,
      submit = title,
      requiresReason,
    } = formFor(type, { escalation, fields, typed });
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
          : labelled(
              "Reason (optional)",
              html`<input name="reason" value="${typed.get("reason")}" autocomplete="off" />`,
            )
      }
      <fieldset>
        <legend>How clear was the question? <span class="quiet">5 is clearest</span></legend>
        ${radios("clarity", RATINGS, typed.get("clarity"))}
      </fieldset>
      <button class="${DECISIONS[type].effect === "rejected" ? "danger" : "primary"}">${submit}</button>
    </form>`;
    return html`<details name="decision" ${type === (posted ?? likeliest(escalation)) && "open"}>
      <summary>${title}</summary>
      ${why ? notice("warn", `This is beyond your authority: ${why}.`) : form}
    </details>`;
  });
  return html`<section class="card decide" aria-label="Decide">${choices}</section>`;
}

/** The form that is open at first. A stuck task has no usual way out, unless it asks for a ruling. */
function likeliest({ reason, failure, options }: Escalation): DecisionType | undefined {
  if (reason !== "stuck") return options[0];
  return failure === "needs_judgement" ? "answer" : undefined;
}
