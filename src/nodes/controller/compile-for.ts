import { z } from "zod";
import type { Context, ContextRequest, Verdict } from "../../contracts/context-policy.js";
import type { Omitted } from "../../contracts/ledger-event.js";
import type { ToolSpec } from "../../contracts/message.js";
import type { Task } from "../../contracts/task.js";
import type { Role } from "../../contracts/workflow.js";
import { occurs } from "../../packets/occurs.js";
import { oneLine } from "../../packets/one-line.js";
import { findSupplement } from "../../packets/supplement.js";
import { roleSections } from "../briefing.js";
import type { Step } from "../step.js";

/** The share of a role's budget that a supplement may take. */
const SUPPLEMENT_SHARE = 0.4;
const FEW_EFFECTS = 3;

/** Has the context policy build a role's packet, with whatever the role has asked for on earlier attempts. */
export async function compileFor(step: Step, role: Role, { goal, wanted }: Task): Promise<Context> {
  const { session, workflow, policy, now } = step;
  const required = [...role.needs.required, ...wanted.filter((key) => workflow.facts.has(key))];
  const request: ContextRequest = {
    memory: session,
    receiver: role.name,
    goal,
    tools: likelyEffects(role, goal),
    needs: { ...role.needs, required },
    mustCarry: roleSections(role, session),
    budget: role.budget,
    now,
  };
  const context = await policy.build(request);
  const { lines, artifactRefs } = supplementFor(step, role, wanted, context.text);
  if (lines.length === 0) return context;

  const mustCarry = [...request.mustCarry, { heading: "What you asked for", lines }];
  const fuller = await policy.build({ ...request, mustCarry });
  const added = artifactRefs.filter(({ id }) => !fuller.artifactRefs.some((ref) => ref.id === id));
  return { ...fuller, artifactRefs: [...fuller.artifactRefs, ...added] };
}

/** What the session holds on `wanted` beyond `alreadySent`. The caller's context goes only by a role's needs. */
export function supplementFor(
  { session, now }: Pick<Step, "session" | "now">,
  role: Role,
  wanted: readonly string[],
  alreadySent: string,
) {
  if (wanted.length === 0) return { lines: [], artifactRefs: [] };
  const facts = session.facts.filter((fact) => fact.source.kind !== "context");
  const budget = Math.floor(role.budget * SUPPLEMENT_SHARE);
  return findSupplement({ memory: { ...session, facts }, wanted, alreadySent, budget, now });
}

/** The role's effects that the goal names, or else all of a few. Their parameters say which records matter. */
function likelyEffects({ proposes }: Role, goal: string): ToolSpec[] {
  const named = proposes.filter((effect) => occurs(effect.name, goal));
  // The parameters of many effects fit every record, and so single out none.
  const likely = named.length > 0 || proposes.length > FEW_EFFECTS ? named : proposes;
  return likely.map(({ name, description, schema }) => ({
    name,
    description,
    parameters: z.toJSONSchema(schema),
  }));
}

const OMITTED_SHOWN = { items: 8, characters: 80 };

/** What a receiver would most likely miss comes first. */
const REASONS: Verdict["reason"][] = ["no room", "expired", "superseded", "not needed", "unrelated"];

/** What the ledger keeps of all that stayed out of a packet. It is bounded, since the history is not. */
export function leftOutOf({ verdicts }: Context): { leftOut: Record<string, number>; omitted: Omitted[] } {
  const out = verdicts.filter(({ included }) => !included);
  const leftOut: Record<string, number> = {};
  for (const { reason } of out) leftOut[reason] = (leftOut[reason] ?? 0) + 1;

  const { items, characters } = OMITTED_SHOWN;
  const shorten = (text: string) =>
    text.length > characters ? `${text.slice(0, characters).toWellFormed()}…` : text;
  const omitted = REASONS.flatMap((wanted) => out.filter(({ reason }) => reason === wanted))
    .slice(0, items)
    .map(({ kind, text, reason }) => ({ kind, reason, text: shorten(oneLine(text)) }));
  return { leftOut, omitted };
}
