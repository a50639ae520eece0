import { type Effect, latestEffects, type TracedArgument } from "../../contracts/effect.js";
import { coveredBy, type Fact } from "../../contracts/fact.js";
import { type Json, type JsonObject, leavesOf } from "../../contracts/json.js";
import { latestUserText } from "../../contracts/session.js";
import type { EffectDefinition } from "../../contracts/workflow.js";
import { words } from "../../ledger/replay/wording.js";
import { clip } from "../../packets/clip.js";
import { sameTopic, stillHolds } from "../../packets/facts.js";
import { exactArguments, questionOn } from "../effects.js";
import { escalate } from "../escalate.js";
import { presentEffect } from "../present-effect.js";
import { factsNow, type Step } from "../step.js";
import type { Handoff } from "./handoff.js";

/**
 * The facts that a proposal rests on: those that its arguments cite, what the role required or was told of the
 * user's wishes, what it knew of the arguments' subjects, and all that disagrees with any of these.
 */
export function evidenceFor(step: Step, handoff: Handoff, args: JsonObject, cited: Fact[]): Fact[] {
  const current = factsNow(step);
  const seen = current.filter((fact) => stillHolds(fact, handoff.seen));
  const required = coveredBy(handoff.role.needs.required, seen);
  const stated = seen.filter((fact) => fact.standing === "stated");
  const about = (values: Json) => {
    const subjects = leavesOf(values).map(String);
    return seen.filter((fact) => fact.subject !== null && subjects.includes(fact.subject));
  };
  // Where the arguments name no subject, as an email's do not, the required facts say what it is about.
  const named = about(args);
  const records = named.length > 0 ? named : about(required.map((fact) => fact.value));

  const key = [...cited, ...required, ...records, ...stated];
  return [...new Set([...key, ...current.filter((fact) => key.some((other) => sameTopic(fact, other)))])];
}

interface Shown {
  definition: EffectDefinition;
  arguments: TracedArgument[];
  evidence: Fact[];
  conflicts: readonly string[];
  /** They stand in the question itself, which is all that some front ends show. */
  warnings: string[];
  reason: string;
}

export function askApproval(
  step: Step,
  { packet, task, envelope }: Handoff,
  effect: Effect,
  { definition, ...shown }: Shown,
) {
  const { name, role, restsOn } = effect;
  const { risk } = definition;
  const args = exactArguments(effect, step);
  // A second refund or a second email may be right, but whoever approves it should know of the first.
  const earlier = latestEffects(step.session.effects)
    .filter(
      (other) => other.name === name && other.status !== "withdrawn" && other.handoffId !== effect.handoffId,
    )
    .slice(-2)
    .map((other) => `An earlier ${name} is ${words(other.status)}: ${clip(JSON.stringify(other.args), 40)}`);
  const reason =
    shown.reason || packet.summary || `the user last wrote "${clip(latestUserText(step.session), 60)}"`;
  return escalate({
    reason: "approval",
    question: [questionOn(definition, args), ...shown.warnings].join(" "),
    recommendation: `${role} recommends approving: ${reason}`,
    task,
    from: role,
    why: `${name} needs approval (${words(risk)}).`,
    evidence: shown.evidence,
    risks: [...shown.conflicts, ...earlier, ...packet.risks, ...packet.uncertainties],
    effect: presentEffect(effect, definition, shown.arguments),
    draft: restsOn.draft,
    attachments: envelope.attachments,
  });
}
