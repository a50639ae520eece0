import { type Artifact, latestVersion } from "../contracts/artifact.js";
import type { Effect } from "../contracts/effect.js";
import { describeIssues } from "../contracts/errors.js";
import type { Fact } from "../contracts/fact.js";
import { isObject, Json, leavesOf, parseJson, textOf } from "../contracts/json.js";
import { later } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";
import type { Observation } from "./facts.js";

/** The facts that a tool's result confirms, by the workflow's `from` declarations. No model is involved. */
export function factsFromTool(artifact: Artifact, vocabulary: Workflow["facts"]): Observation[] {
  const declared = [...vocabulary].filter(([, { from }]) => from?.name === artifact.name);
  if (artifact.kind !== "tool_result" || declared.length === 0) return [];
  const result = parseJson(artifact.content);
  const args = parseJson(artifact.args);

  return declared.flatMap(([key, { schema, path = lastPartOf(key), subject, ttl }]) => {
    const value = Json.safeParse(schema.safeParse(valueAt(result, path)).data).data;
    const about = subject ? (valueAt(result, subject) ?? valueAt(args, subject)) : null;
    if (value === undefined || about === undefined) return [];
    return {
      key,
      subject: about === null ? null : textOf(about),
      value,
      standing: "confirmed",
      source: { kind: "artifact", id: artifact.id, path },
      observedAt: artifact.observedAt,
      expiresAt: ttl ? later(artifact.observedAt, ttl) : null,
    };
  });
}

/**
 * The facts that a tool confirmed of whatever an effect has just acted on, as guesses. Nothing says which of them it
 * has changed, so none stays confirmed until it is looked up again.
 */
export function factsOutdatedBy(effect: Effect, current: readonly Fact[], artifacts: readonly Artifact[]) {
  const actedOn = new Set(leavesOf(effect.args).map(String));
  const isActedOn = ({ id, subject, source }: Fact) => {
    if (subject !== null) return actedOn.has(subject);
    const lookedUpBy = leavesOf(parseJson(latestVersion(artifacts, source.id)?.args ?? ""));
    return effect.restsOn.facts.includes(id) || lookedUpBy.some((leaf) => actedOn.has(String(leaf)));
  };
  return current
    .filter((fact) => fact.standing === "confirmed" && fact.source.kind === "artifact" && isActedOn(fact))
    .map(
      ({ id: _, supersedes: __, ...fact }): Observation => ({
        ...fact,
        standing: "hypothesis",
        outdatedBy: effect.name,
      }),
    );
}

/** Why the latest result of a fact's tool did not confirm it, which is most often a slip in its definition. */
export function whyUnconfirmed(key: string, vocabulary: Workflow["facts"], artifacts: readonly Artifact[]) {
  const definition = vocabulary.get(key);
  const artifact = artifacts.findLast(
    ({ kind, name }) => kind === "tool_result" && name === definition?.from?.name,
  );
  if (!definition || !artifact || factsFromTool(artifact, vocabulary).some((fact) => fact.key === key))
    return undefined;

  const { schema, path = lastPartOf(key), subject } = definition;
  const result = parseJson(artifact.content);
  const value = valueAt(result, path);
  const fields = isObject(result) ? `, only ${Object.keys(result).slice(0, 12).join(", ")}` : "";
  if (value === undefined) return `${artifact.name} returned no "${path}"${fields}`;
  const { error } = schema.safeParse(value);
  return error
    ? `the "${path}" from ${artifact.name} breaks the fact's schema (${describeIssues(error)})`
    : `neither the arguments nor the result of ${artifact.name} has its subject, "${subject}"`;
}

function lastPartOf(key: string): string {
  return key.replace(/.*\./, "");
}

function valueAt(root: Json | undefined, path: string): Json | undefined {
  return path
    .split(".")
    .reduce(
      (value, key) =>
        value && typeof value === "object" ? new Map(Object.entries(value)).get(key) : undefined,
      root,
    );
}
