import type { Artifact } from "../contracts/artifact.js";
import { Json, parseJson, textOf } from "../contracts/json.js";
import { later } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";
import type { Observation } from "./facts.js";

/** The facts that a tool's result confirms, by the workflow's `from` declarations. No model is involved. */
export function factsFromTool(artifact: Artifact, vocabulary: Workflow["facts"]): Observation[] {
  const declared = [...vocabulary].filter(([, { from }]) => from?.name === artifact.name);
  if (artifact.kind !== "tool_result" || declared.length === 0) return [];
  const result = parseJson(artifact.content);
  const args = parseJson(artifact.args);

  return declared.flatMap(([key, { schema, path = key.replace(/.*\./, ""), subject, ttl }]) => {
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

function valueAt(root: Json | undefined, path: string): Json | undefined {
  return path
    .split(".")
    .reduce(
      (value, key) =>
        value && typeof value === "object" ? new Map(Object.entries(value)).get(key) : undefined,
      root,
    );
}
