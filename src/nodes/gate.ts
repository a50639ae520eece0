import { latestVersion } from "../contracts/artifact.js";
import type { Effect } from "../contracts/effect.js";
import type { Authority } from "../contracts/envelope.js";
import type { Fact } from "../contracts/fact.js";
import type { JsonObject } from "../contracts/json.js";
import type { Session } from "../contracts/session.js";
import type { Time } from "../contracts/time.js";
import type { EffectDefinition, Workflow } from "../contracts/workflow.js";
import { currentFacts, stillHolds } from "../packets/facts.js";
import { amountOf } from "./effects.js";
import { factsNow, type Step, trustedContext } from "./step.js";

/** Who must agree to an effect. That follows from its declaration, never from a model. If its code fails, it is staff. */
export function gateOf(step: Step, definition: EffectDefinition, args: JsonObject): Effect["gate"] {
  if (step.session.pending.some(({ reason }) => reason === "conflict")) return "staff";
  if (needsTwoApprovers(definition, args)) return "staff";
  if (!definition.confirmedBy) return definition.risk === "harmless" ? "none" : "staff";
  const facts = factsNow(step).filter(({ standing }) => standing === "confirmed");
  try {
    const who = definition.confirmedBy(args, { facts, context: trustedContext(step) });
    return who === "user" ? "user" : "staff";
  } catch {
    return "staff";
  }
}

/** An amount that is unknown counts as above any sum. */
export function needsTwoApprovers(definition: EffectDefinition, args: JsonObject): boolean {
  const { twoApprovers = false } = definition;
  if (typeof twoApprovers === "boolean") return twoApprovers;
  return !(Math.abs(amountOf(definition, args) ?? Number.NaN) <= twoApprovers.above);
}

/** Why an approval of `effect` does not hold, or would not. It is empty while all that it rests on stands. */
export function whyVoid(effect: Effect, session: Session, workflow: Workflow, now: Time): string {
  const { name, restsOn } = effect;
  const { draft } = restsOn;
  const current = currentFacts(session.facts, now);
  const lapsed = evidenceOf(effect, session).filter((fact) => !stillHolds(fact, current));
  const isEdited = draft && latestVersion(session.artifacts, draft.id)?.version !== draft.version;
  return [
    ...outdatedVersions(restsOn, workflow),
    ...(workflow.effects.has(name) ? [] : [`the workflow no longer has ${name}`]),
    ...lapsed.map((fact) => `${fact.key} has changed or expired`),
    ...(isEdited ? [`the draft ${draft.id} has a newer version`] : []),
  ].join("; ");
}

/** When time alone will void an approval of `effect`, if ever. A later look that finds the same puts that off. */
export function evidenceExpiry(effect: Effect, session: Session, now: Time): Time | undefined {
  const current = currentFacts(session.facts, now);
  const ends = evidenceOf(effect, session).flatMap((fact) => {
    const expiries = current.filter((other) => stillHolds(fact, [other])).map(({ expiresAt }) => expiresAt);
    return expiries.includes(null) ? [] : (expiries.sort().at(-1) ?? now);
  });
  return ends.sort().at(0);
}

function evidenceOf({ restsOn }: Effect, { facts }: Session): Fact[] {
  return facts.filter(({ id }) => restsOn.facts.includes(id));
}

type Versions = Pick<Authority, "policyVersion" | "workflowVersion">;

export function versionsOf({ policy, version }: Workflow): Versions {
  return { policyVersion: policy.version, workflowVersion: version };
}

/** How the workflow has changed since an authority was granted. */
export function outdatedVersions(
  { policyVersion, workflowVersion }: Versions,
  { policy, version }: Workflow,
) {
  return [
    ...(policyVersion === policy.version ? [] : [`policy ${policyVersion} is now ${policy.version}`]),
    ...(workflowVersion === version ? [] : [`workflow version ${workflowVersion} is now ${version}`]),
  ];
}
