import leven from "leven";
import type { WorkflowDefinition } from "./define-workflow.js";
import type { JsonObject } from "./json.js";
import type { EffectDefinition, FactDefinition, RoleDefinition } from "./workflow.js";

type Definition = WorkflowDefinition<string, JsonObject, JsonObject>;

const WORKFLOW: (keyof Definition)[] = [
  "version",
  "context",
  "signIn",
  "policy",
  "facts",
  "route",
  "conflict",
  "limits",
  "phrases",
  "standIn",
];
const FACT: (keyof FactDefinition)[] = [
  "about",
  "ask",
  "from",
  "path",
  "subject",
  "ttl",
  "label",
  "currency",
];
const ROLE: (keyof RoleDefinition)[] = [
  "instructions",
  "model",
  "run",
  "onCancel",
  "needs",
  "tools",
  "proposes",
  "drafts",
  "returns",
  "doneWhen",
  "checks",
  "resumes",
  "budget",
  "tailBudget",
  "readsAttachments",
];
const NEEDS: (keyof NonNullable<RoleDefinition["needs"]>)[] = ["required", "optional", "results"];
const EFFECT: (keyof EffectDefinition)[] = [
  "context",
  "idempotent",
  "draft",
  "editable",
  "madeUp",
  "question",
  "amount",
  "twoApprovers",
  "label",
  "currency",
  "display",
  "confirmedBy",
  "confirmation",
  "precondition",
];

/**
 * Nothing type-checks what the command line loads, and an effect with a `precondtion` would run
 * unchecked. A key that is nearly an optional one may still be its author's own, so these are warnings and not faults.
 */
export function misspellingsIn(definition: Definition): string[] {
  const roles = Object.entries(definition.roles);
  const effects = new Set(roles.flatMap(([, role]) => role.proposes ?? []));
  return [
    ...misspelt("", definition, WORKFLOW),
    ...Object.entries(definition.facts ?? {}).flatMap(([key, fact]) => misspelt(`fact ${key}: `, fact, FACT)),
    ...roles.flatMap(([name, role]) => [
      ...misspelt(`role ${name}: `, role, ROLE),
      ...misspelt(`role ${name}, needs: `, role.needs ?? {}, NEEDS),
    ]),
    ...[...effects].flatMap((effect) => misspelt(`effect ${effect.name}: `, effect, EFFECT)),
  ];
}

function misspelt(place: string, given: object, known: readonly string[]): string[] {
  const unknown = Object.keys(given).filter((key) => !known.includes(key));
  return known.flatMap((meant) => {
    const slips = Math.min(Math.floor(meant.length / 3), 2);
    const near = unknown.find((key) => leven(key.toLowerCase(), meant.toLowerCase()) <= slips);
    return near && !(meant in given) ? `${place}\`${near}\` is not a field. Did you mean \`${meant}\`?` : [];
  });
}
