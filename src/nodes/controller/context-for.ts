import { z } from "zod";
import type { Assignment } from "../../contracts/assignment.js";
import type { Context, ContextRequest } from "../../contracts/context-policy.js";
import type { ToolSpec } from "../../contracts/message.js";
import type { Role } from "../../contracts/workflow.js";
import { occurs } from "../../packets/occurs.js";
import { findSupplement } from "../../packets/supplement.js";
import type { Step } from "../step.js";
import { roleSections } from "./sections.js";

/** The share of a role's budget that a supplement may take. */
const SUPPLEMENT_SHARE = 0.4;
const FEW_EFFECTS = 3;

/** Has the context policy build a role's packet, with whatever the role has asked for on earlier tries. */
export async function contextFor(step: Step, role: Role, { goal, wanted }: Assignment): Promise<Context> {
  const { session, workflow, parts } = step;
  const request: ContextRequest = {
    memory: session,
    receiver: role.name,
    goal,
    tools: likelyEffects(role, goal),
    needs: {
      ...role.needs,
      required: [...role.needs.required, ...wanted.filter((key) => workflow.facts.has(key))],
    },
    mustCarry: roleSections(role, session),
    budget: role.budget,
    now: step.now(),
  };
  const context = await parts.policy.build(request);
  const { lines, artifactRefs } = supplementFor(step, role, wanted, context.text);
  if (lines.length === 0) return context;

  const mustCarry = [...request.mustCarry, { heading: "What you asked for", lines }];
  const fuller = await parts.policy.build({ ...request, mustCarry });
  const added = artifactRefs.filter(({ id }) => !fuller.artifactRefs.some((ref) => ref.id === id));
  return { ...fuller, artifactRefs: [...fuller.artifactRefs, ...added] };
}

/** What the session holds on `wanted` beyond `alreadySent`. The caller's context goes only by a role's needs. */
export function supplementFor(step: Step, role: Role, wanted: readonly string[], alreadySent: string) {
  if (wanted.length === 0) return { lines: [], artifactRefs: [] };
  const facts = step.session.facts.filter((fact) => fact.source.kind !== "context");
  const budget = Math.floor(role.budget * SUPPLEMENT_SHARE);
  return findSupplement({ memory: { ...step.session, facts }, wanted, alreadySent, budget, now: step.now() });
}

/** The role's effects that the goal names, or else all of a few. Their parameters say which records matter. */
function likelyEffects({ proposes }: Role, goal: string): ToolSpec[] {
  const named = proposes.filter((effect) => occurs(effect.name, goal));
  // The parameters of many effects fit every record, and so single out none.
  return (named.length > 0 || proposes.length > FEW_EFFECTS ? named : proposes).map(
    ({ name, description, schema }) => ({
      name,
      description,
      parameters: z.toJSONSchema(schema),
    }),
  );
}
