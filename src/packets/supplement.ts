import type { ArtifactRef } from "../contracts/artifact.js";
import type { Memory } from "../contracts/context-policy.js";
import type { Time } from "../contracts/time.js";
import { currentFacts } from "./facts.js";
import { renderFact } from "./render-facts.js";
import { countTokens } from "./tokens.js";

export function findSupplement(request: {
  memory: Memory;
  wanted: readonly string[];
  alreadySent: string;
  budget: number;
  now: Time;
}): { lines: string[]; artifactRefs: ArtifactRef[] } {
  const lines: string[] = [];
  for (const fact of currentFacts(request.memory.facts, request.now)) {
    if (!request.wanted.includes(fact.key) || request.alreadySent.includes(renderFact(fact))) continue;
    const line = `${fact.standing}: ${renderFact(fact)}`;
    if (countTokens([...lines, line].join("\n")) <= request.budget) lines.push(line);
  }
  return { lines, artifactRefs: [] };
}
