import { latestVersion, refTo } from "../../contracts/artifact.js";
import { digest, sameValue } from "../../contracts/digest.js";
import { type Effect, latestEffects, type TracedArgument } from "../../contracts/effect.js";
import { covers, type Fact } from "../../contracts/fact.js";
import { type Json, JsonObject, leavesOf, textOf } from "../../contracts/json.js";
import type { Proposal } from "../../contracts/return-packet.js";
import type { EffectDefinition } from "../../contracts/workflow.js";
import { currentFacts, sameTopic, stillHolds } from "../../packets/facts.js";
import { exactArguments, withDraftText } from "../approval.js";
import { escalate } from "../escalate.js";
import type { Step } from "../step.js";
import type { Returned } from "./returned.js";
import { traceArguments } from "./trace-arguments.js";

/** Turns a return's proposals into effects. Whether one waits for a person follows from its declaration alone. */
export function propose(step: Step, returned: Returned, conflicts: readonly string[]): void {
  for (const proposal of returned.packet.effects) {
    const definition = step.workflow.effects.get(proposal.name);
    if (definition) proposeOne(step, returned, proposal, definition, conflicts);
  }
}

function proposeOne(
  step: Step,
  returned: Returned,
  proposal: Proposal,
  definition: EffectDefinition,
  conflicts: readonly string[],
): void {
  const { session, workflow } = step;
  const { name, risk, draft: field } = definition;
  const { handoffId, authoritySnapshot } = returned.envelope;
  const draft = field ? latestVersion(session.artifacts, textOf(proposal.args[field])) : undefined;
  const exact = JsonObject.parse(definition.schema.parse(withDraftText(proposal.args, field, draft)));
  const proposalDigest = digest([name, exact]);

  const twins = latestEffects(session.effects).filter(
    (other) =>
      other.proposalDigest === proposalDigest ||
      (other.name === name && sameValue(exactArguments(other, session, workflow), exact)),
  );
  const standing = twins.find((twin) => stillStands(twin, session.turn.number));
  if (standing) {
    // The role's words assumed that this proposal would run. It is the earlier one that counts.
    if (standing.status !== "done" || !sameValue(exactArguments(standing, session, workflow), exact)) {
      step.dropReply(handoffId);
    }
    return;
  }

  const { [field ?? ""]: _, ...plain } = exact;
  const { traced, cited } = traceArguments(step, plain, returned.readable);
  const evidence = evidenceFor(step, returned, plain, cited);
  const effect: Effect = {
    id: step.uniqueId("e", 24),
    name,
    args: field && draft ? { ...exact, [field]: draft.id } : exact,
    proposalDigest,
    status: risk === "harmless" ? "approved" : "pending",
    outcome: null,
    turn: session.turn.number,
    handoffId,
    role: returned.role.name,
    approvedBy: null,
    restsOn: {
      policyVersion: authoritySnapshot.policyVersion,
      workflowVersion: authoritySnapshot.workflowVersion,
      facts: evidence.filter((fact) => fact.standing !== "hypothesis").map((fact) => fact.id),
      draft: draft ? refTo(draft) : null,
    },
  };
  session.effects.push(effect);
  step.record("effect.proposed", { effect }, { handoffId, actor: effect.role });
  if (risk === "harmless") return;

  const text: TracedArgument[] =
    field && draft
      ? [{ name: field, value: draft.content, basis: "draft", sources: [{ kind: "artifact", id: draft.id }] }]
      : [];
  escalate(step, {
    reason: "approval",
    question: definition.question?.(exact) ?? `Run ${name}?`,
    recommendation: `${effect.role} recommends approving: ${proposal.reason || returned.packet.summary || "no reason given"}`,
    assignment: returned.assignment,
    from: effect.role,
    why: `${name} is declared a risk of the kind "${risk.replace("_", " ")}".`,
    evidence,
    risks: [
      ...conflicts,
      ...twins
        .filter((twin) => twin.status !== "withdrawn")
        .slice(-1)
        .map(({ status }) => `The same ${name} was proposed before, and is ${status}.`),
      ...returned.packet.risks,
      ...returned.packet.uncertainties,
    ],
    effect: { id: effect.id, name, risk, arguments: [...traced, ...text] },
    draft: effect.restsOn.draft,
  });
}

/** Whether an earlier effect makes the same proposal needless. In a later turn, the user may want it again. */
function stillStands({ status, turn }: Effect, now: number): boolean {
  if (status === "done" || status === "rejected") return turn === now;
  return status !== "withdrawn" && status !== "failed";
}

/** What the arguments cite, what the role required, what it knew of their subjects, and all that disagrees. */
function evidenceFor(
  step: Step,
  { role, envelope, facts }: Returned,
  args: JsonObject,
  cited: Fact[],
): Fact[] {
  const current = currentFacts(step.session.facts, step.now());
  const seen = current.filter((fact) => stillHolds(fact, [...envelope.facts, ...facts]));
  const required = seen.filter((fact) => role.needs.required.some((need) => covers(need, fact.key)));
  // Where the arguments name no subject, as an email's do not, the required facts say what it is about.
  const about = (values: Json) => {
    const subjects = leavesOf(values).map(String);
    return seen.filter((fact) => fact.subject !== null && subjects.includes(fact.subject));
  };
  const named = about(args);
  const bearing = [...required, ...(named.length > 0 ? named : about(required.map((fact) => fact.value)))];
  const key = [...cited, ...bearing];
  return [...new Set([...key, ...current.filter((fact) => key.some((other) => sameTopic(fact, other)))])];
}
