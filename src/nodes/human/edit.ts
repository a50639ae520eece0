import { conform } from "../../contracts/conform.js";
import type { Decision, DecisionOf } from "../../contracts/decision.js";
import { sameValue } from "../../contracts/digest.js";
import { describeIssues } from "../../contracts/errors.js";
import { argumentsShown, type Escalation } from "../../contracts/escalation.js";
import { isObject, type JsonObject, parseJson } from "../../contracts/json.js";
import type { Change } from "../../contracts/ledger-event.js";
import { effectById } from "../../contracts/session.js";
import type { Workflow } from "../../contracts/workflow.js";
import { callOf } from "../effects.js";
import type { Step } from "../step.js";
import { inTime } from "../time-limit.js";

/** The arguments that would run after an edit, or why the edit cannot be taken. */
export function editedArguments(
  { args: changes }: DecisionOf<"edit">,
  escalation: Escalation,
  workflow: Workflow,
): { args: JsonObject; fault?: undefined } | { args?: undefined; fault: string } {
  const name = escalation.effect?.name ?? "";
  const definition = workflow.effects.get(name);
  if (Object.keys(changes).length === 0) return { fault: "an edit must change at least one argument" };
  if (!definition) return { fault: `the workflow no longer has ${name}` };

  const { schema, editable } = definition;
  const shown = argumentsShown(escalation);
  const { data: args, error } = conform(schema, { ...shown, ...changes });
  if (error) return { fault: `the edit breaks the schema of ${name} (${describeIssues(error)})` };
  const [dropped] = droppedKeys(changes, args);
  if (dropped) return { fault: `${name} has no argument ${dropped}` };

  // It compares what would run, since a front end may send its whole form and a schema may fill in other arguments.
  const unedited = conform(schema, shown).data ?? shown;
  const fixed = Object.keys({ ...unedited, ...args }).filter(
    (key) => editable && !editable.includes(key) && !sameValue(args[key], unedited[key]),
  );
  if (fixed.length === 0) return { args };
  return {
    fault: `an edit of ${name} may change ${editable?.join(", ") || "nothing"}, and not ${fixed.join(", ")}. For that, reject it and say what to ask for instead`,
  };
}

/** The arguments that a decision changes. Only an edit changes any. */
export function changesIn(decision: Decision, escalation: Escalation, workflow: Workflow): Change[] {
  if (decision.type !== "edit") return [];
  const shown = argumentsShown(escalation);
  return Object.entries(editedArguments(decision, escalation, workflow).args ?? {})
    .map(([what, to]) => ({ what, from: shown[what] ?? null, to }))
    .filter(({ from, to }) => !sameValue(from, to));
}

/**
 * An edit also approves, so one that fails the effect's precondition would use up the question. This tries it first,
 * while it can still be corrected, and returns the objection. It throws what the precondition throws.
 */
export async function tryEdit(
  decision: Decision,
  escalation: Escalation,
  step: Step,
): Promise<string | undefined> {
  const effect = effectById(step.session, escalation.effect?.id);
  if (decision.type !== "edit" || !effect) return undefined;
  const { args } = editedArguments(decision, escalation, step.workflow);
  const definition = step.workflow.effects.get(effect.name);
  const check = (signal: AbortSignal) =>
    args && definition?.precondition?.(args, callOf(effect, step, signal));
  const objection = await inTime(step.workflow, check, step.config.signal);
  return objection && `${effect.name} would not run as edited, since ${objection}`;
}

/** A schema drops the keys that it does not know, at any depth, and a mistyped key must not pass for no change. */
function droppedKeys(given: unknown, kept: unknown, within = ""): string[] {
  if (!hasKeys(kept)) return [];
  // `conform` reads text as JSON where the schema wants an object or a list.
  const decoded = typeof given === "string" ? parseJson(given) : given;
  const known = new Map(Object.entries(kept));
  return Object.entries(hasKeys(decoded) ? decoded : {}).flatMap(([key, value]) => {
    if (known.has(key)) return droppedKeys(value, known.get(key), `${within}${key}.`);
    const others = [...known.keys()].map((each) => within + each);
    return isObject(kept) ? `"${within}${key}". It has ${others.join(", ") || "none"}` : [];
  });
}

const hasKeys = (value: unknown) => isObject(value) || Array.isArray(value);
