import { html } from "hono/html";
import { sameValue } from "../../contracts/digest.js";
import type { EffectStatus } from "../../contracts/effect.js";
import { argumentsShown, type Escalation, type ShownEffect } from "../../contracts/escalation.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { Workflow } from "../../contracts/workflow.js";
import { effectsIn } from "../../ledger/replay/effects.js";
import { presentEdited } from "../../nodes/present-effect.js";
import { type Cite, effectCard } from "./evidence.js";
import { type Content, prose } from "./parts.js";

const TITLES: Record<EffectStatus, string> = {
  pending: "What would run",
  approved: "What is about to run",
  done: "What ran",
  in_doubt: "What may have run",
  rejected: "What did not run",
  withdrawn: "What did not run",
  failed: "What did not run",
};

/** A question's effect as it now stands, which after an edit is no longer what was asked about. */
export function effectAsItStands(
  { reason }: Escalation,
  asked: ShownEffect,
  { events, workflow, cite }: { events: readonly LedgerEvent[]; workflow?: Workflow; cite: Cite },
): Content {
  const account = effectsIn(events).find(({ id }) => id === asked.id);
  if (!account || account.unknown.status || account.unknown.overrides)
    return effectCard("What was asked about", asked, cite);

  const shown = argumentsShown({ effect: asked });
  let effect = asked;
  // A question about an effect in doubt was asked after any edit.
  for (const { by, decision, changes } of reason === "approval" ? account.overrides : []) {
    const standing = changes.filter(
      ({ what, to }) => sameValue(to, account.args[what]) && !sameValue(to, shown[what]),
    );
    if (decision.type === "edit" && standing.length > 0)
      effect = presentEdited(effect, workflow?.effects.get(asked.name), standing, by);
  }
  const { status, outcome } = account;
  const told =
    outcome && status !== "in_doubt" && html`<p class="outcome"><b>Outcome:</b> ${prose(outcome)}</p>`;
  return effectCard(TITLES[status], effect, cite, { asked, foot: told });
}
