import type { Effect, TracedArgument } from "../contracts/effect.js";
import { argumentsShown, type ShownEffect } from "../contracts/escalation.js";
import type { Json, JsonObject } from "../contracts/json.js";
import { type EffectDefinition, editableOf } from "../contracts/workflow.js";
import { amountOf } from "./effects.js";
import { needsTwoApprovers } from "./gate.js";

/** An effect as staff are shown it. A question stores this, so every front end and the ledger have the same words. */
export function presentEffect(
  { id, name }: Pick<Effect, "id" | "name">,
  definition: EffectDefinition | undefined,
  traced: TracedArgument[],
): ShownEffect {
  if (!definition) return { id, name, risk: "record_write", arguments: traced };
  const args = argumentsShown({ effect: { arguments: traced } });
  const amount = amountOf(definition, args);
  const amountText = Number.isFinite(amount) && asMoney(amount, definition, args);
  const editable = editableOf(definition);
  return {
    id,
    name,
    ...(definition.label && { label: definition.label }),
    risk: definition.risk,
    arguments: traced.map((argument) => presentArgument(argument, definition, args)),
    ...(Number.isFinite(amount) && { amount }),
    ...(amountText && { amountText }),
    ...(editable && { editable }),
    ...(needsTwoApprovers(definition, args) && { twoApprovers: true }),
  };
}

/** The same effect with the arguments that a person has changed, which now rest on that person's word. */
export function presentEdited(
  effect: ShownEffect,
  definition: EffectDefinition | undefined,
  changes: readonly { what: string; to: Json }[],
  by: string,
): ShownEffect {
  const traced = new Map(effect.arguments.map((argument) => [argument.name, argument]));
  for (const { what: name, to: value } of changes) {
    const basis = traced.get(name)?.basis === "draft" ? "draft" : "confirmed";
    traced.set(name, { name, value, basis, sources: [{ kind: "decision", id: by }] });
  }
  return presentEffect(effect, definition, [...traced.values()]);
}

function presentArgument(
  { name, value, basis, sources }: TracedArgument,
  definition: EffectDefinition,
  args: JsonObject,
): TracedArgument {
  const { label, format } = definition.display?.[name] ?? {};
  const text =
    format === "money" ? asMoney(value, definition, args) : format && orNothing(() => format(value, args));
  return { name, ...(label && { label }), value, ...(text && { text: String(text) }), basis, sources };
}

/** It does not round to the currency's smallest unit, so that 12.345 never reads as 12.35. */
export const inCurrency = (value: number, currency: string) =>
  value.toLocaleString("en", { style: "currency", currency, maximumFractionDigits: 10 });

export function asMoney(value: Json | undefined, definition: EffectDefinition, args: JsonObject) {
  if (typeof value !== "number" || !definition.currency) return undefined;
  const { currency: given } = definition;
  return orNothing(() => inCurrency(value, typeof given === "string" ? given : given(args)));
}

/** The exact value can always be shown instead. */
function orNothing(write: () => string): string | undefined {
  try {
    return write();
  } catch {
    return undefined;
  }
}
