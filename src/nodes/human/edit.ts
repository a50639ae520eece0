import { conform } from "../../contracts/conform.js";
import type { DecisionOf } from "../../contracts/decision.js";
import { sameValue } from "../../contracts/digest.js";
import { describeIssues } from "../../contracts/errors.js";
import { argumentsShown, type Escalation } from "../../contracts/escalation.js";
import { isObject, type JsonObject, parseJson } from "../../contracts/json.js";
import { contextOf } from "../../contracts/sign-in.js";
import type { Workflow } from "../../contracts/workflow.js";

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

/**
 * An edit also approves, so one that fails the effect's precondition would use up the question. This tries it first,
 * while it can still be corrected, and returns the objection.
 */
export async function tryEdit(
  edit: DecisionOf<"edit">,
  escalation: Escalation,
  workflow: Workflow,
  session: { sessionId: string; context: JsonObject },
): Promise<string | undefined> {
  const { effect } = escalation;
  const { args } = editedArguments(edit, escalation, workflow);
  if (!effect || !args) return undefined;
  try {
    const call = {
      idempotencyKey: effect.id,
      sessionId: session.sessionId,
      context: contextOf(session.context, workflow),
    };
    const objection = await workflow.effects.get(effect.name)?.precondition?.(args, call);
    return objection && `${effect.name} would not run as edited, since ${objection}`;
  } catch {
    // A console may be unable to reach what its workers can, and the check before the effect runs still stands.
    return undefined;
  }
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
