import { sameValue } from "../../contracts/digest.js";
import { messageOf } from "../../contracts/errors.js";
import { textOf } from "../../contracts/json.js";
import { resultsOf } from "../../contracts/session.js";
import { clip } from "../../packets/clip.js";
import { sameTopic } from "../../packets/facts.js";
import { escalate } from "../escalate.js";
import type { Step } from "../step.js";
import type { Returned } from "./returned.js";

/** Puts any disagreement between parallel branches before a person, with each side's evidence. */
export function raiseConflicts(step: Step, branches: readonly Returned[]): string[] {
  if (branches.length < 2) return [];
  const { conflicts, topics } = conflictingFindings(branches);
  conflicts.push(...conflictingResults(step, branches));
  if (conflicts.length === 0) return [];

  // The user must not be told both sides.
  for (const { envelope } of branches) step.dropReply(envelope.handoffId);

  const disputed = step.session.facts.filter((fact) => topics.some((topic) => sameTopic(fact, topic)));
  // Sides take turns, so that a cut to the evidence cannot fall on one of them alone.
  const longest = Math.max(...branches.map(({ facts }) => facts.length));
  const byTurns = Array.from({ length: longest }, (_, index) =>
    branches.flatMap(({ facts }) => facts[index] ?? []),
  );
  const sides = branches.map(
    ({ role, packet }) => `${role.name}: ${clip(packet.summary || textOf(packet.result), 50)}`,
  );
  escalate(step, {
    reason: "conflict",
    question: `The branches disagree: ${conflicts.join("; ")}. Which holds?`,
    recommendation: "Answer with your ruling, or take over.",
    assignment: null,
    from: "review",
    why: sides.join(" | "),
    evidence: [...new Set([...disputed.slice(-6), ...byTurns.flat()])],
  });
  return conflicts.map((conflict) => `The branches disagree: ${conflict}.`);
}

function conflictingFindings(branches: readonly Returned[]) {
  const clashes = branches.flatMap((one, index) =>
    branches.slice(index + 1).flatMap((other) =>
      one.findings.flatMap((mine) => {
        const theirs = other.findings.filter((finding) => sameTopic(mine, finding));
        const agreed = theirs.some((finding) => sameValue(finding.value, mine.value));
        return theirs[0] && !agreed ? { one, other, mine, theirs: theirs[0] } : [];
      }),
    ),
  );
  const conflicts = clashes.map(({ one, other, mine, theirs }) => {
    const topic = mine.subject ? `${mine.key} of ${mine.subject}` : mine.key;
    const [a, b] = [mine, theirs].map(({ value }) => clip(textOf(value), 30));
    return `${topic} is ${a} for ${one.role.name} and ${b} for ${other.role.name}`;
  });
  return { conflicts, topics: clashes.map(({ mine }) => mine) };
}

function conflictingResults({ workflow, session }: Step, branches: readonly Returned[]): string[] {
  const ids = branches.map(({ envelope }) => envelope.handoffId);
  try {
    const conflict = workflow.conflict?.(
      resultsOf(session.reports.filter(({ handoffId }) => ids.includes(handoffId))),
    );
    return conflict ? [conflict.replace(/\.$/, "")] : [];
  } catch (error) {
    return [`they could not be compared (${messageOf(error)})`];
  }
}
