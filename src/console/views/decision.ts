import { html } from "hono/html";
import { DECISIONS, type Decision } from "../../contracts/decision.js";
import type { Escalation } from "../../contracts/escalation.js";
import { textOf } from "../../contracts/json.js";
import { detailsOf } from "../../ledger/decision-fields.js";
import type { Decided, RefusedDecision } from "../../ledger/replay/handoff-account.js";
import { bearingOf, who, words } from "../../ledger/replay/wording.js";
import { changed } from "./evidence.js";
import { bullets, type Markup, prose, time } from "./parts.js";

/** What a person did, in the words of the button that they pressed. With no effect, nothing is approved or rejected. */
export function pastTenseOf(decision: Decision, escalation: Escalation | null | undefined): string {
  const { type } = decision;
  const ruling = type === "answer" && escalation?.sides?.find(({ role }) => role === decision.side)?.ruling;
  if (ruling) return `ruled “${ruling}”`;
  if (escalation?.effect === null && type === "approve") return "had it tried again";
  if (escalation?.effect === null && type === "reject") return "gave up";
  return DECISIONS[type].pastTense;
}

export function decisionInWords({ changes, ...act }: Decided, escalation?: Escalation | null): Markup {
  const { decision } = act;
  const labelled = (name: string) =>
    escalation?.effect?.arguments.find((each) => each.name === name)?.label ?? name;
  const edits = changes.map(
    ({ what, from, to }) =>
      html`${labelled(what)}: ${changed(from !== null && prose(textOf(from)), prose(textOf(to)))}`,
  );
  const said = [decision.type === "answer" && decision.text, decision.reason].flatMap((text) => text || []);
  return html`<p>${who(act)} ${pastTenseOf(decision, escalation)}, ${time(act.at)}</p>
    ${bullets([...edits, ...bearingOf(act), ...detailsOf(decision).map(prose), ...said.map((text) => html`<q>${prose(text)}</q>`)])}`;
}

export function refusalInWords({ decision, why, ...act }: RefusedDecision): Markup {
  return prose(`${who(act)} tried to ${words(decision.type)}: ${why}`);
}
