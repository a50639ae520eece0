import { html } from "hono/html";
import type { TracedArgument } from "../../contracts/effect.js";
import { labelOf } from "../../contracts/escalation.js";
import type { Workflow } from "../../contracts/workflow.js";
import { UNKNOWN } from "../../ledger/events.js";
import type { EffectAccount } from "../../ledger/replay/effects.js";
import { approvalsInWords, privilegeInWords, responsibleInWords } from "../../ledger/replay/wording.js";
import { presentEffect } from "../../nodes/present-effect.js";
import { decisionInWords, refusalInWords } from "./decision.js";
import { argumentInWords } from "./evidence.js";
import { effectLabel } from "./labels.js";
import { bullets, type Content, definitions, prose, stateTag, tag } from "./parts.js";

/** What came of an effect, and who answers for it. */
export function effectAccountCard(effect: EffectAccount, workflow?: Workflow): Content {
  const { name, status, args, role, handoffId, outcome } = effect;
  const { responsible, overrides, refusals, raisedPrivilege, unknown } = effect;
  const traced = Object.entries(args).map(
    ([name, value]): TracedArgument => ({ name, value, basis: "computed", sources: [] }),
  );
  const shown = presentEffect(effect, workflow?.effects.get(name), traced).arguments;
  return html`<section class="card">
    <header><h3>${effectLabel(name, workflow)}</h3>${unknown.status ? tag("warn", UNKNOWN) : stateTag(status)}</header>
    ${definitions({
      Arguments: definitions(Object.fromEntries(shown.map((each) => [labelOf(each), argumentInWords(each)]))),
      "Proposed by": html`<a href="#${handoffId}">${role}</a>`,
      Responsible: unknown.responsible ? UNKNOWN : responsibleInWords(responsible),
      Approvals: bullets(approvalsInWords(effect)),
      Overrides: [...overrides.map((each) => decisionInWords(each)), unknown.overrides && UNKNOWN],
      Refused: bullets(refusals.map(refusalInWords)),
      "Raised privilege": raisedPrivilege
        ? privilegeInWords(raisedPrivilege)
        : unknown.raisedPrivilege && UNKNOWN,
      Outcome: outcome && prose(outcome),
    })}
  </section>`;
}
