import { latestVersion, refTo } from "../../contracts/artifact.js";
import { digest, sameValue } from "../../contracts/digest.js";
import {
  awaitsOutcome,
  type Effect,
  isOpen,
  latestEffects,
  type TracedArgument,
} from "../../contracts/effect.js";
import { JsonObject, textOf } from "../../contracts/json.js";
import type { Proposal } from "../../contracts/return-packet.js";
import type { Update } from "../../contracts/session.js";
import type { Task } from "../../contracts/task.js";
import type { EffectDefinition } from "../../contracts/workflow.js";
import { effectsBeingRead, recordAnswer } from "../confirmation.js";
import {
  dropCallers,
  dropReplies,
  exactArguments,
  withDraftText,
  withdraw,
  withoutDraft,
} from "../effects.js";
import { type Run, warningOf } from "../forks.js";
import { gateOf, whyVoid } from "../gate.js";
import { after, changeTasks, inOrder, record, type Step, spend, uniqueId } from "../step.js";
import { keepReply } from "./accept.js";
import { askApproval, evidenceFor } from "./ask-approval.js";
import type { Handoff } from "./handoff.js";
import { traceArguments } from "./trace-arguments.js";

/** Turns a return's proposals into effects, and takes back the pending ones that it withdraws. */
export const propose = (handoff: Handoff, conflicts: readonly string[], otherRuns: Run[]) => (step: Step) => {
  const { packet, delivery, envelope } = handoff;
  const { handoffId } = envelope;
  const proposing = inOrder(
    step,
    ...packet.effects.map((proposal) => proposeOne(handoff, proposal, conflicts, otherRuns)),
  );
  const next = after(step, proposing);
  const effects = packet.effects.flatMap((proposal) => duplicateOf(next, proposal) ?? []);
  const effectIds = effects.map(({ id }) => id);
  const assume = ({ session: { turn } }: Step): Update => ({
    turn: {
      replies: turn.replies.map((each) =>
        each.handoffId === handoffId ? { ...each, assumes: effectIds } : each,
      ),
    },
  });
  const isCall = delivery.builtFrom === "calls";
  const goOn = {
    why: "The effects that it called have ended.",
    trigger: "first_try",
    person: null,
    attempt: 1,
    hasCalledEffects: true,
    wanted: [],
  } satisfies Partial<Task>;
  return inOrder(
    step,
    proposing,
    effects.length > 0 && assume,
    // Words beside a call may be a premature "done". They are given only above a request, which shows that it is not.
    isCall &&
      effects.some(({ status, gate }) => status === "pending" && gate === "user") &&
      keepReply(handoff),
    takeBack(handoff, effectIds),
    isCall &&
      changeTasks((task) => task.handoffId === handoffId, {
        ...goOn,
        status: { is: "blocked", on: "effects", effectIds },
      }),
    isCall && !effects.some(isOpen) && spend("repeats", 1),
  );
};

export const takeBack = (handoff: Handoff, butFor: readonly string[]) => (step: Step) => {
  const { role, packet, envelope } = handoff;
  const names = packet.withdraws.filter((name) => envelope.authoritySnapshot.decide.includes(name));
  const unwanted = latestEffects(step.session.effects).filter(
    ({ id, name, status }) => status === "pending" && names.includes(name) && !butFor.includes(id),
  );
  const withdrawals = unwanted.map((effect) => withdraw(effect, `${role.name} took it back`));
  return inOrder(step, ...withdrawals, dropCallers(unwanted.map(({ id }) => id)));
};

/** A proposal under its effect's schema, with a draft's text in place of its name. */
function resolve({ session, workflow }: Step, { name, args }: Proposal) {
  // Review has passed the proposal, so its effect is among those that the role may propose.
  const definition = workflow.effects.get(name) as EffectDefinition;
  const draft = definition.draft
    ? latestVersion(session.artifacts, textOf(args[definition.draft]))
    : undefined;
  const exact = JsonObject.parse(definition.schema.parse(withDraftText(args, definition.draft, draft)));
  return { definition, draft, exact, proposalDigest: digest([name, exact]) };
}

/** The effect that a proposal only repeats. One that has ended counts only in the turn in which it ended. */
function duplicateOf(step: Step, proposal: Proposal): Effect | undefined {
  const { session, workflow, now } = step;
  const { exact, proposalDigest } = resolve(step, proposal);
  const matches = (effect: Effect) =>
    effect.proposalDigest === proposalDigest ||
    (effect.name === proposal.name && sameValue(exactArguments(effect, step), exact));
  return latestEffects(session.effects).find((effect) => {
    if (!matches(effect)) return false;
    if (effect.status === "done" || effect.status === "rejected") return effect.turn === session.turn.number;
    return effect.status === "pending" ? !whyVoid(effect, session, workflow, now) : awaitsOutcome(effect);
  });
}

const proposeOne =
  (handoff: Handoff, proposal: Proposal, conflicts: readonly string[], otherRuns: Run[]) =>
  (step: Step): Update => {
    const { session } = step;
    const { envelope, role, readable } = handoff;
    const { handoffId, authoritySnapshot } = envelope;
    const { definition, draft, exact, proposalDigest } = resolve(step, proposal);
    const { name, draft: field } = definition;

    const earlier = duplicateOf(step, proposal);
    // The role has read the user's answer, and makes the very call that they were shown.
    if (earlier && earlier.role === role.name && effectsBeingRead(session).includes(earlier))
      return recordAnswer(earlier, true)(step);
    if (earlier) {
      // The role's words assume that its proposal runs, and the earlier one has not run as proposed.
      const isOverruled = earlier.status === "rejected" || !sameValue(exactArguments(earlier, step), exact);
      return isOverruled ? dropReplies(handoffId)(step) : {};
    }

    const plain = withoutDraft(exact, field);
    const { traced, cited } = traceArguments(step, plain, readable);
    const evidence = evidenceFor(step, handoff, plain, cited);
    const usualGate = gateOf(step, definition, exact);
    const runs = otherRuns.filter((run) => run.name === name);
    // Only staff may let it run a second time. A harmless repeat takes the first one's id, and so its outcome.
    const gate = usualGate === "user" && runs.length > 0 ? "staff" : usualGate;
    const same = gate === "none" ? runs.find(({ argsDigest }) => argsDigest === digest(exact)) : undefined;
    const warned = gate === "staff" ? runs : [];
    const effect: Effect = {
      id: same?.effectId ?? uniqueId(step, "e", 24, session.effects.length),
      name,
      args: field && draft ? { ...exact, [field]: draft.id } : exact,
      proposalDigest,
      gate,
      status: gate === "none" ? "approved" : "pending",
      outcome: null,
      turn: session.turn.number,
      handoffId,
      role: role.name,
      approvedBy: null,
      restsOn: {
        policyVersion: authoritySnapshot.policyVersion,
        workflowVersion: authoritySnapshot.workflowVersion,
        facts: evidence.filter((fact) => fact.standing !== "hypothesis").map((fact) => fact.id),
        draft: draft ? refTo(draft) : null,
        ...(warned.length > 0 && { otherRuns: warned.map(({ effectId }) => effectId) }),
      },
    };
    const drafted: TracedArgument[] =
      field && draft
        ? [
            {
              name: field,
              value: draft.content,
              basis: "draft",
              sources: [{ kind: "artifact", id: draft.id }],
            },
          ]
        : [];
    const shown = {
      definition,
      arguments: [...traced, ...drafted],
      evidence,
      conflicts,
      warnings: warned.map((run) => warningOf(run, exact)),
      reason: proposal.reason,
    };
    return inOrder(
      step,
      { effects: [effect] },
      record("effect.proposed", { effect }, { handoffId, actor: role.name }),
      gate === "staff" && askApproval(step, handoff, effect, shown),
    );
  };
