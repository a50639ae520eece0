import { latestVersion, latestVersions, refTo } from "../../contracts/artifact.js";
import { attachmentsOf } from "../../contracts/attachment.js";
import type { Context } from "../../contracts/context-policy.js";
import { digest } from "../../contracts/digest.js";
import { type Effect, latestEffects } from "../../contracts/effect.js";
import type { Fact } from "../../contracts/fact.js";
import { messageId } from "../../contracts/message.js";
import { effectById, latestUserText, reportsOfTurn, type Session } from "../../contracts/session.js";
import type { Holder, TailMessage } from "../../contracts/tail.js";
import { blockedOn, type Task } from "../../contracts/task.js";
import type { Role } from "../../contracts/workflow.js";
import { words } from "../../ledger/replay/wording.js";
import { oneLine } from "../../packets/one-line.js";
import { renderFact } from "../../packets/render-facts.js";
import { effectsBeingRead } from "../confirmation.js";
import { supplementFor } from "../controller/compile-for.js";
import type { Sending } from "../controller/hand-off.js";
import { exactArguments, outcomeIdOf } from "../effects.js";
import type { Step } from "../step.js";
import { factsHeld, hasTail, seenNow } from "./holder.js";
import {
  heldMessages,
  isTooLarge,
  note,
  resultMessage,
  spellOut,
  textOfAll,
  tokensOfAll,
  userMessage,
} from "./messages.js";

/** Appends all that has happened since the holder last heard, so that its next request begins with its last. */
export function extendTail(step: Step, holder: Holder, role: Role, task: Task): Sending {
  const { session, now } = step;
  const held = heldMessages(session);
  const facts = factsHeld(step, holder, role);
  const alreadySent = task.wanted.length > 0 ? textOfAll(held.map((each) => spellOut(each, session))) : "";
  const supplement = supplementFor(step, role, task.wanted, alreadySent);

  const results = holder.openCalls.map(({ callId, effectId }): TailMessage => {
    const effect = effectById(session, effectId);
    const result = effect ? outcomeOf(effect, step) : { role: "tool" as const, text: `Not run. ${task.why}` };
    return { ...result, toolCallId: callId };
  });
  const talk = talkSince(holder, session, held);
  const changed = latestEffects(session.effects.slice(holder.seen.effects));
  const unreported = [...new Set([...changed, ...effectsBeingRead(session)])].filter(
    ({ id }) => !holder.openCalls.some(({ effectId }) => effectId === id),
  );
  const hasNewGoal = ![holder.goal, role.purpose].includes(task.goal) || results.length + talk.length === 0;
  // The user's answer, or the result of a call that review refused, already says why the task is sent.
  const isExplained =
    task.trigger === "first_try" ||
    (task.trigger === "supplement" && talk.length > 0) ||
    holder.openCalls.some(({ effectId }) => !effectId);
  const news = note([
    ...(holder.seen.at.slice(0, 10) === now.slice(0, 10) ? [] : [`Today is ${now.slice(0, 10)}.`]),
    ...unreported.map((effect) => effectLine(effect, step)),
    ...factLines(step, holder, facts),
    ...supplement.lines.map((line) => `You asked for: ${line}`),
    ...(hasNewGoal && unreported.length === 0 ? [`Goal: ${task.goal}`] : []),
    ...(isExplained ? [] : [`Why you get this now: ${task.why}`]),
  ]);

  const added = [...results, ...news, ...talk];
  const appended = added.map((each) => spellOut(each, session));
  const tokens = { ...holder.tokens, tail: holder.tokens.tail + tokensOfAll(appended) };
  const readable = [
    ...holder.readable,
    ...outcomeIds(changed, session),
    ...supplement.artifactRefs.map(({ id }) => id),
    ...longMessages(session, holder.seen.messages),
  ];
  const artifactRefs = latestVersions(session.artifacts.filter(({ id }) => readable.includes(id))).map(refTo);
  const factIds = facts.map(({ id }) => id);
  const named = attachmentsOf(session.messages).filter(({ id }) => supplement.lines.join().includes(id));
  const attachments = attachmentsOf([{ attachments: named }, ...held, ...added]);
  return {
    update: {
      tail: added,
      holder: { ...holder, seen: seenNow(step), tokens, factIds, readable, openCalls: [] },
    },
    context: {
      text: "",
      tokens: tokens.packet + tokens.tail,
      facts,
      artifactRefs,
      attachments,
      verdicts: [],
    },
    continues: holder.handoffId,
    appended,
    readable,
  };
}

/**
 * What follows a fresh packet, whose budget would cut it short: how the task's effects ended, and the message that
 * the role is to answer.
 */
export function openingFor(
  step: Step,
  role: Role,
  task: Task,
  context: Context,
): Pick<Sending, "appended" | "readable"> {
  const { session } = step;
  if (role.run) return { readable: [] };
  const ended = blockedOn("effects", task)?.effectIds.flatMap((id) => effectById(session, id) ?? []) ?? [];
  const effects = [...ended, ...effectsBeingRead(session).filter((effect) => effect.role === role.name)];

  const latest = session.messages.at(-1);
  const isFirstToRead = latest?.role === "user" && reportsOfTurn(session).every(({ declined }) => declined);
  const isCut = isFirstToRead && hasTail(step, role) && !context.text.includes(oneLine(latest.text));
  const id = messageId(session.messages.length - 1);
  const opening = [
    ...note(effects.map((effect) => effectLine(effect, step))),
    ...(isCut ? [userMessage(id, latest)] : []),
  ];
  return {
    appended: opening.length > 0 ? opening.map((each) => spellOut(each, session)) : undefined,
    readable: [
      ...outcomeIds(ended, session),
      ...(isCut ? longMessages(session, session.messages.length - 1) : []),
    ],
  };
}

/** The user's new messages, each after whatever they were told in words that were not the holder's own. */
function talkSince(holder: Holder, { messages }: Session, held: readonly TailMessage[]): TailMessage[] {
  const ownWords = held.findLast(({ role }) => role === "assistant")?.text ?? "";
  const end = messages.findLastIndex(({ role }) => role === "user") + 1;
  return messages.slice(holder.seen.messages, end).flatMap((message, offset) => {
    const { role, text } = message;
    if (role === "user") return userMessage(messageId(holder.seen.messages + offset), message);
    const others = role === "assistant" ? text.replace(ownWords, "").trim() : "";
    return note(others ? [`The user was told: ${others}`] : []);
  });
}

function outcomeIds(effects: readonly Effect[], session: Session): string[] {
  return effects.filter(({ status }) => status === "done").map((effect) => outcomeIdOf(effect, session));
}

/** The ids of the messages that go by reference, from a place in the history on. */
function longMessages({ messages }: Session, from: number): string[] {
  return messages
    .slice(from)
    .flatMap(({ text }, offset) => (isTooLarge(text) ? messageId(from + offset) : []));
}

const BEING_READ =
  "Not run yet. The user was asked to confirm it, and has answered. If they agree to it as it stands, make the same call again, and it runs at once. If they want a change, call with the change.";

/** What a call to an effect is answered. An outcome that needs no comment is given just as a tool's result is. */
function outcomeOf(effect: Effect, step: Step): TailMessage {
  const { session } = step;
  const { name, status, outcome, approvedBy, proposalDigest } = effect;
  const artifact = status === "done" && latestVersion(session.artifacts, outcomeIdOf(effect, session));
  if (!artifact) return { role: "tool", text: whyNoOutcome(effect, session) };

  const args = exactArguments(effect, step);
  const comments = [
    digest([name, args]) !== proposalDigest && `Staff changed the arguments to ${JSON.stringify(args)}. `,
    approvedBy ? "Agreed to, and done. " : outcome === "" && "Done.",
  ];
  return resultMessage(
    artifact,
    `${latestUserText(session)} ${artifact.args}`,
    comments.filter(Boolean).join(""),
  );
}

function whyNoOutcome(effect: Effect, session: Session): string {
  const { status, gate, outcome } = effect;
  if (effectsBeingRead(session).includes(effect)) return BEING_READ;
  if (status === "pending")
    return `Not run yet. It waits for ${gate === "user" ? "the user" : "staff"} to agree.`;
  return `${status === "done" || status === "in_doubt" ? "It is" : "Not run. It is"} ${words(status)}: ${outcome}`;
}

/** The same for an effect whose call has had its answer, or is in no tail. */
function effectLine(effect: Effect, step: Step): string {
  const { name, args, status, approvedBy } = effect;
  const { text } = spellOut(outcomeOf(effect, step), step.session);
  return `${name} ${JSON.stringify(args)}: ${status === "done" && !approvedBy ? "Done. " : ""}${text}`;
}

/** The facts that have come or gone by other means than the holder's own calls and the user's words. */
function factLines(step: Step, holder: Holder, held: readonly Fact[]): string[] {
  const isNews = ({ id, source, outdatedBy }: Fact) =>
    !holder.factIds.includes(id) && source.kind !== "message" && !outdatedBy;
  const hasExpired = ({ id, expiresAt }: Fact) =>
    holder.factIds.includes(id) && expiresAt && expiresAt <= step.now;
  return [
    ...held.filter(isNews).map((fact) => `Now ${fact.standing}: ${renderFact(fact)}`),
    ...step.session.facts.filter(hasExpired).map((fact) => `Expired, so check it again: ${renderFact(fact)}`),
  ];
}
