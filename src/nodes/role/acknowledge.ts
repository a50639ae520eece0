import { awaitsOutcome } from "../../contracts/effect.js";
import { type Ack, AckCheck, type Envelope, HANDOFF_VERSION } from "../../contracts/envelope.js";
import { covers, type Fact } from "../../contracts/fact.js";
import type { Time } from "../../contracts/time.js";
import type { Role, Workflow } from "../../contracts/workflow.js";
import { outdatedVersions } from "../gate.js";

/** The four checks that a receiver makes before it starts. The first to find something lacking refuses. */
export function acknowledge(envelope: Envelope, role: Role, workflow: Workflow, now: Time): Ack {
  const { authoritySnapshot, ackRequiredBefore, effects, handoffVersion, resumePolicy } = envelope;
  const lacking: Record<AckCheck, string[]> = {
    context_complete: missingFacts(role, envelope.facts),
    authority_valid: [
      ...outdatedVersions(authoritySnapshot, workflow),
      ...(ackRequiredBefore && ackRequiredBefore <= now ? [`the ack was due by ${ackRequiredBefore}`] : []),
    ],
    // A role that only reads cannot repeat an effect, so it need not wait for one.
    effects_frozen: effects
      .filter((effect) => authoritySnapshot.decide.length > 0 && awaitsOutcome(effect))
      .map(({ name }) => `the outcome of ${name}`),
    resume_policy_understood: [
      ...(handoffVersion === HANDOFF_VERSION ? [] : [`handoff version ${handoffVersion}`]),
      ...(role.resumes.includes(resumePolicy) ? [] : [`resume policy "${resumePolicy}"`]),
    ],
  };
  const check = AckCheck.options.find((each) => lacking[each].length > 0);
  return check ? { accepted: false, check, missing: lacking[check] } : { accepted: true };
}

/** The role's required facts that are not among `facts`. A guess does not count, but a tool's old answer does. */
export function missingFacts(role: Role, facts: readonly Fact[]): string[] {
  const known = facts.filter((fact) => fact.standing !== "hypothesis" || fact.outdatedBy);
  return role.needs.required.filter((need) => !known.some((fact) => covers(need, fact.key)));
}
