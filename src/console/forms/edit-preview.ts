import { html } from "hono/html";
import { type Approver, beyondAuthority } from "../../contracts/approver.js";
import type { DecisionOf } from "../../contracts/decision.js";
import { digest, sameValue } from "../../contracts/digest.js";
import { InputError } from "../../contracts/errors.js";
import { amountShown, type Escalation, labelOf, type ShownEffect } from "../../contracts/escalation.js";
import type { Workflow } from "../../contracts/workflow.js";
import { changesIn, editedArguments } from "../../nodes/human/edit.js";
import { presentEdited } from "../../nodes/present-effect.js";
import { notDecided } from "../../runtime/refusals.js";
import { amountInWords, argumentInWords, changed } from "../views/evidence.js";
import { type Content, definitions } from "../views/parts.js";

/** What an edit would run. Its form approves only if it comes back with the `digest` of what it then holds. */
export interface EditPreview {
  digest: string;
  before: ShownEffect;
  after: ShownEffect;
  /** Why the edit is beyond the person's authority, if it is. */
  beyond: string | undefined;
}

export function previewEdit(
  edit: DecisionOf<"edit">,
  escalation: Escalation,
  workflow: Workflow,
  approver: Approver,
): EditPreview {
  const { args, fault } = editedArguments(edit, escalation, workflow);
  const before = escalation.effect;
  if (!args || !before) throw new InputError(notDecided(fault ?? "there is nothing to edit"));
  const changes = changesIn(edit, escalation, workflow);
  const after = presentEdited(before, workflow.effects.get(before.name), changes, edit.by);
  const beyond = beyondAuthority(approver, {
    workflow: workflow.name,
    amount: amountShown({ effect: after }),
  });
  return { digest: digest(args), before, after, beyond };
}

/** The card takes the focus, so that it is in sight and is read out, and a second Enter approves nothing. */
export function previewCard({ before, after, beyond }: EditPreview): Content {
  const rows = after.arguments.flatMap((argument) => {
    const was = before.arguments.find(({ name }) => name === argument.name);
    return sameValue(was?.value, argument.value)
      ? []
      : [[labelOf(argument), changed(was && argumentInWords(was), argumentInWords(argument))]];
  });
  const [from, to] = [before, after].map(amountInWords);
  return html`<section class="preview stack" aria-label="Your changes" tabindex="-1" autofocus>
    <h2>Check your changes. Nothing has run yet.</h2>
    ${definitions({ ...Object.fromEntries(rows), "At stake": from === to ? to : changed(from, to ?? "Unknown amount") })}
    ${before.firstApprover && html`<p>This voids the approval of ${before.firstApprover}.</p>`}
    ${after.twoApprovers && html`<p>As edited, it needs a second person's approval after yours.</p>`}
    ${beyond && html`<p><b>This is beyond your authority:</b> ${beyond}.</p>`}
  </section>`;
}
