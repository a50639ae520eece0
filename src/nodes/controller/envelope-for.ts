import type { Assignment } from "../../contracts/assignment.js";
import type { Authority } from "../../contracts/authority.js";
import type { Context } from "../../contracts/context-policy.js";
import type { Envelope } from "../../contracts/envelope.js";
import { resultsOf } from "../../contracts/session.js";
import { later } from "../../contracts/time.js";
import type { Role, Workflow } from "../../contracts/workflow.js";
import { envelopeHeader } from "../envelope-header.js";
import type { Step } from "../step.js";
import { reportsFor } from "./sections.js";

export function envelopeFor(step: Step, role: Role, assignment: Assignment, context: Context): Envelope {
  const { workflow, session } = step;
  const { goal, why, trigger, person } = assignment;
  const authority = authorityFor(role, assignment, context, workflow);
  const { read, decide, edit } = authority;
  return {
    ...envelopeHeader(step),
    handoffFrom: person ?? "controller",
    handoffTo: role.name,
    kind: person ? "human_to_agent" : "agent_to_agent",
    why,
    trigger,
    goal,
    context: context.text,
    facts: context.facts,
    results: resultsOf(reportsFor(role, session)),
    artifactRefs: context.artifactRefs,
    allowedActions: [
      ...read.filter((name) => workflow.tools.has(name)).map((name) => `call ${name}`),
      ...decide.map((name) => `propose ${name}`),
      ...edit.map((name) => `draft ${name}`),
    ],
    forbiddenActions: [...workflow.effects.keys()].map(
      (name) => `${decide.includes(name) ? "run" : "propose"} ${name}`,
    ),
    doneWhen: [...role.doneWhen],
    authoritySnapshot: authority,
    resumePolicy: trigger === "first_try" || trigger === "retry" ? "restart" : "continue",
    ackRequiredBefore: later(step.now(), workflow.limits.ackWithin),
    returnContract: `${workflow.name}@${workflow.version}/${role.name}`,
  };
}

/** Authority comes from the role's definition and a person's grant, and from nothing that anyone has said. */
function authorityFor(role: Role, { grant }: Assignment, context: Context, workflow: Workflow): Authority {
  const authority: Authority = {
    policyVersion: workflow.policy.version,
    workflowVersion: workflow.version,
    read: [...role.tools.map((tool) => tool.name), ...context.artifactRefs.map((ref) => ref.id)],
    decide: role.proposes.map((effect) => effect.name),
    execute: [],
    edit: [...role.drafts],
  };
  if (grant && !authority[grant.kind].includes(grant.name)) authority[grant.kind].push(grant.name);
  return authority;
}
