import type { DecisionType, Reason } from "../../contracts/decision.js";
import type { TracedArgument } from "../../contracts/effect.js";
import type { Escalation } from "../../contracts/escalation.js";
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
  sides = [],
}: Escalation): string {
  const width = Math.max(0, ...(effect?.arguments.map(({ name }) => name.length) ?? []));
  const evidence = envelope.facts.map(
    (fact) => `    ${BASIS[fact.standing].padEnd(9)}  ${inline(renderFact(fact))}`,
  );
  return [
    `${bold(inline(question))}  ${dim(id)}`,
    effect ? `  ${effect.name} (risk: ${words(effect.risk)})` : `  Goal: ${inline(envelope.goal)}`,
    ...(effect?.arguments.map((argument) => showArgument(argument, width)) ?? []),
    ...sides.map(({ role, says }) => `  ${role} says: ${inline(says)}`),
    ...(evidence.length > 0 ? ["  Evidence", ...evidence] : []),
    ...(envelope.attachments ?? []).map(
      ({ id, name = id, mimeType, from }) =>
        `  Attached by the ${from}: ${inline(name)} (${mimeType}), which the console shows`,
    ),
    ...envelope.openRisks.map((risk) => warning(`  Risk: ${inline(risk)}`)),
    `  ${inline(recommendation)}`,
  ].join("\n");
}

function showArgument({ name, value, basis, sources }: TracedArgument, width: number): string {
  const label = `    ${inline(name).padEnd(width)}`;
  if (basis === "draft") return `${label}\n${quoted(textOf(value), "    ")}`;
  const origin = inline([BASIS[basis], ...sources.slice(0, 2).map(showSource)].join(", "));
  const flagged = basis === "computed" || basis === "hypothesis";
  return `${label} = ${inline(textOf(value))}  ${(flagged ? warning : dim)(`[${origin}]`)}`;
}

function showSource({ kind, id, quote, path }: Source): string {
  if (quote) return `"${quote}"`;
  return `${kind === "artifact" ? "tool result" : kind} ${id}${path ? `: ${path}` : ""}`;
}

export function howToDecide({ id, reason, options }: Escalation): string {
  const [first = "approve", ...others] = options;
  const or = others.length > 0 ? dim(`\n(or ${others.map(asArgument).join(", ")}: see decide --help)`) : "";
  const settings = settingsFor(first, reason).map((setting) => ` --set ${setting}`);
  return `To decide: ${commandLine(`decide ${id} ${asArgument(first)}${settings.join("")} --as YOUR_NAME`)}${or}`;
}

function settingsFor(type: DecisionType, reason: Reason): string[] {
  if (type === "answer") return [reason === "in_doubt" ? "happened=YES_OR_NO" : 'text="YOUR_RULING"'];
  return ownFieldsOf(type).flatMap(({ name, isRequired, placeholder }) =>
    isRequired ? `${name}="${placeholder}"` : [],
  );
}
