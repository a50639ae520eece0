import type { DecisionType } from "../../contracts/decision.js";
import type { TracedArgument } from "../../contracts/effect.js";
import {
  type Escalation,
  labelOf,
  partiesTo,
  type ShownEffect,
  valueInWords,
} from "../../contracts/escalation.js";
import type { Source } from "../../contracts/fact.js";
import { textOf } from "../../contracts/json.js";
import { ownFieldsOf } from "../../ledger/decision-fields.js";
import { words } from "../../ledger/replay/wording.js";
import { renderFact } from "../../packets/render-facts.js";
import { asArgument } from "../decision-from-flags.js";
import { bold, commandLine, dim, inline, quoted, warning } from "../terminal.js";

const BASIS: Record<TracedArgument["basis"], string> = {
  confirmed: "confirmed",
  stated: "stated",
  hypothesis: "GUESSED",
  draft: "draft",
  computed: "NOT IN THE EVIDENCE",
};

/** The question first, then the exact effect, the evidence, the risks and the recommendation. */
export function showEscalation({
  id,
  question,
  effect,
  envelope,
  recommendation,
  reason,
  about,
  sides = [],
}: Escalation): string {
  const width = Math.max(0, ...(effect?.arguments.map((each) => titleOf(each).length) ?? []));
  const evidence = envelope.facts.map(
    (fact) => `    ${BASIS[fact.standing].padEnd(9)}  ${inline(renderFact(fact))}`,
  );
  return [
    `${bold(inline(question))}  ${dim(id)}`,
    effect ? showHeading(effect) : `  ${about ? "About" : "Goal"}: ${inline(about ?? envelope.goal)}`,
    ...(effect?.arguments.map((argument) => showArgument(argument, width)) ?? []),
    ...(reason === "approval" && effect?.twoApprovers ? [showApprovals(effect)] : []),
    ...sides.flatMap(({ role, says, ruling }) => [
      `  ${role} says: ${inline(says)}`,
      ...(ruling ? [dim(`    rule-for=${role}: ${inline(ruling)}`)] : []),
    ]),
    ...(evidence.length > 0 ? ["  Evidence", ...evidence] : []),
    ...(envelope.attachments ?? []).map(
      ({ id, name = id, mimeType, from }) =>
        `  Attached by the ${from}: ${inline(name)} (${mimeType}), which the console shows`,
    ),
    ...envelope.openRisks.map((risk) => warning(`  Risk: ${inline(risk)}`)),
    `  ${inline(recommendation)}`,
  ].join("\n");
}

/** An edit names an argument, so its name stands beside any label that is more than the name in capitals. */
function titleOf(named: { name: string; label?: string }): string {
  const label = labelOf(named);
  return inline(label.toLowerCase() === named.name.toLowerCase() ? label : `${label} (${named.name})`);
}

function showHeading(effect: ShownEffect): string {
  const atStake = effect.amountText ? `, at stake: ${effect.amountText}` : "";
  return `  ${effect.label ? `${inline(effect.label)}: ` : ""}${effect.name} (risk: ${words(effect.risk)}${atStake})`;
}

function showApprovals({ firstApprover }: ShownEffect): string {
  const given = firstApprover ? `${inline(firstApprover)} has given the first` : "Neither is given yet";
  return warning(`  It needs two people's approval. ${given}.`);
}

function showArgument(argument: TracedArgument, width: number): string {
  const { value, basis, sources } = argument;
  const label = `    ${titleOf(argument).padEnd(width)}`;
  if (basis === "draft") return `${label}\n${quoted(textOf(value), "    ")}`;
  const origin = inline([BASIS[basis], ...sources.slice(0, 2).map(showSource)].join(", "));
  const flagged = basis === "computed" || basis === "hypothesis";
  return `${label} = ${inline(valueInWords(argument))}  ${(flagged ? warning : dim)(`[${origin}]`)}`;
}

function showSource({ kind, id, quote, path }: Source): string {
  if (quote) return `"${quote}"`;
  return `${kind === "artifact" ? "tool result" : kind} ${id}${path ? `: ${path}` : ""}`;
}

export function howToDecide(escalation: Escalation): string {
  const { id, options } = escalation;
  const [first = "approve", ...others] = options;
  const or = others.length > 0 ? dim(`\n(or ${others.map(asArgument).join(", ")}: see decide --help)`) : "";
  const settings = settingsFor(first, escalation).map((setting) => ` --set ${setting}`);
  return `To decide: ${commandLine(`decide ${id} ${asArgument(first)}${settings.join("")} --as YOUR_NAME`)}${or}`;
}

function settingsFor(type: DecisionType, escalation: Escalation): string[] {
  const sides = partiesTo(escalation).map(({ role }) => role);
  if (type === "answer" && sides.length > 0) return [`rule-for=${sides.join("_OR_")}`];
  if (type === "answer")
    return [escalation.reason === "in_doubt" ? "happened=YES_OR_NO" : 'text="YOUR_RULING"'];
  return ownFieldsOf(type).flatMap(({ name, isRequired, placeholder }) =>
    isRequired ? `${name}="${placeholder}"` : [],
  );
}
