import { attachmentsOf, whyOverLimit } from "../../contracts/attachment.js";
import type { ContextPolicy } from "../../contracts/context-policy.js";
import { digest, sameValue } from "../../contracts/digest.js";
import { isOpen, latestEffects } from "../../contracts/effect.js";
import { coveredBy, type Fact } from "../../contracts/fact.js";
import type { Update } from "../../contracts/session.js";
import type { Holder, TailMessage } from "../../contracts/tail.js";
import { blockedOn, type Task } from "../../contracts/task.js";
import type { Role } from "../../contracts/workflow.js";
import { packetPolicy } from "../../packets/compile.js";
import { stillHolds } from "../../packets/facts.js";
import { versionsOf } from "../gate.js";
import type { Handoff } from "../review/handoff.js";
import { missingFacts } from "../role/acknowledge.js";
import { openingOf } from "../role/render-envelope.js";
import { factsNow, type Step } from "../step.js";
import { heldMessages, spellOut, tokensOfAll } from "./messages.js";

/** A fresh packet loses least between two jobs, so there it comes once the tail has this share of its budget. */
const EARLY_SHARE = 0.5;

/** The holder, if this task can go on from its packet and its tail. Otherwise a fresh packet is due. */
export function holderFor(step: Step, role: Role, task: Task): Holder | undefined {
  const { holder, turn, facts } = step.session;
  if (holder?.role !== role.name || role.run || holder.terms !== termsOf(step, task)) return undefined;
  // Unless someone was waited for, a call is answered in the request that holds it. The turn's budgets bound that.
  if (holder.openCalls.length > 0 && turn.spent.hops > 0) return holder;

  const isCorrected = facts.slice(holder.start.facts).some((fact) => corrects(fact, facts));
  const isLacking = missingFacts(role, factsHeld(step, holder, role)).length > 0;
  const isFull = holder.tokens.tail > role.tailBudget * (isBetweenJobs(step, role) ? EARLY_SHARE : 1);
  // Providers limit the bytes of a request as well as its tokens.
  const isHeavy = whyOverLimit(attachmentsOf(heldMessages(step.session)));
  return hasTail(step, role) && !isHeavy && !isFull && !isCorrected && !isLacking ? holder : undefined;
}

/** Whether the holder's last call was an effect, and is over. What it looked up for that has then served its purpose. */
function isBetweenJobs({ session }: Step, { proposes }: Role): boolean {
  const calls = heldMessages(session).findLast(({ toolCalls }) => toolCalls)?.toolCalls ?? [];
  const isOver = session.holder?.openCalls.length === 0 && !latestEffects(session.effects).some(isOpen);
  return isOver && calls.some((call) => proposes.some(({ name }) => name === call.name));
}

/** A policy of a team's own sees every message before a model does, unless it says that it need not. */
export function allowsTail(policy: ContextPolicy): boolean {
  return policy.allowsTail ?? policy === packetPolicy;
}

export function hasTail({ policy }: Step, role: Role): boolean {
  return role.tailBudget > 0 && allowsTail(policy);
}

/** What a packet was compiled under. If any of it changes, the packet no longer holds. */
function termsOf({ workflow, session }: Step, { grant }: Task): string {
  return digest([versionsOf(workflow), grant, session.progress.constraints]).slice(0, 16);
}

/** Whether a person has said that an earlier value was wrong. */
function corrects({ source, supersedes, value }: Fact, facts: readonly Fact[]): boolean {
  if (source.kind === "artifact" || supersedes.length === 0) return false;
  return facts.some((fact) => supersedes.includes(fact.id) && !sameValue(fact.value, value));
}

/** The facts that the holder has been shown, or is about to be, and that still hold. */
export function factsHeld(step: Step, holder: Holder, { needs }: Role): Fact[] {
  const since = coveredBy(
    [...needs.required, ...needs.optional],
    step.session.facts.slice(holder.seen.facts),
  );
  return factsNow(step).filter((fact) => holder.factIds.includes(fact.id) || since.includes(fact));
}

export function seenNow({ session: { messages, facts, effects }, now }: Step): Holder["seen"] {
  return { messages: messages.length, facts: facts.length, effects: effects.length, at: now };
}

/**
 * Says who holds the conversation once a lone handoff has been reviewed. A role comes to hold it by speaking in
 * plain words or calling an effect, and holds it until it hands off or returns its result.
 */
export const updateHolder =
  (handoff: Handoff) =>
  (step: Step): Update => {
    const { session, workflow } = step;
    const { task, role, sent, delivery, packet, toolResults } = handoff;
    const { rounds = [], builtFrom, callIds = [] } = delivery;
    const hasFinished = role.returns && packet.outcome === "done" && !builtFrom;
    const givesUp = packet.goal !== undefined || packet.failure === "wrong_role";
    if (hasFinished || givesUp || !(builtFrom || session.holder)) return { holder: null };

    const { envelope, contextTokens, appended = [] } = sent;
    const holder = session.holder ?? {
      role: role.name,
      goal: task.goal,
      handoffId: envelope.handoffId,
      terms: termsOf(step, task),
      start: { tail: session.tail.length, facts: session.facts.length },
      tokens: { packet: contextTokens, tail: tokensOfAll(appended) },
    };
    const added: TailMessage[] = session.holder ? rounds : [...openingOf(sent), ...rounds];
    const tail = holder.tokens.tail + tokensOfAll(rounds.map((each) => spellOut(each, session)));
    const reviewed = session.tasks.find(({ handoffId }) => handoffId === envelope.handoffId);
    const effectIds = (reviewed && blockedOn("effects", reviewed)?.effectIds) ?? [];
    const opened = envelope.authoritySnapshot.read.filter((name) => !workflow.tools.has(name));
    const next: Holder = {
      ...holder,
      seen: seenNow(step),
      tokens: { ...holder.tokens, tail },
      factIds: factsNow(step)
        .filter((fact) => stillHolds(fact, handoff.seen))
        .map(({ id }) => id),
      readable: [...opened, ...toolResults.map(({ id }) => id)],
      openCalls: callIds.map((callId, index) => ({ callId, effectId: effectIds[index] ?? null })),
    };
    return { tail: added, holder: next };
  };
