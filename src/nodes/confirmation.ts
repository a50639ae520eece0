import { type Effect, latestEffects } from "../contracts/effect.js";
import { messageId } from "../contracts/message.js";
import { defaultPhrases, type Phrases } from "../contracts/phrases.js";
import type { Session, Update } from "../contracts/session.js";
import { blockedOn } from "../contracts/task.js";
import { isAsking, type Reply } from "../contracts/turn.js";
import { jsonLine, oneLine } from "../packets/one-line.js";
import { callOf, dropCallers, exactArguments, objectionTo, questionOn, settle } from "./effects.js";
import { readAnswer } from "./intake/read-answer.js";
import { inOrder, record, type Step, trustedContext } from "./step.js";
import { inTime } from "./time-limit.js";

export const NOT_CONFIRMED = "the user did not confirm it as it stood";

/** A single message may be only a number or an "ok", and so tell nothing of the user's language. */
const MESSAGES_FOR_LANGUAGE = 3;

export function phrasesFor({ session, workflow }: Step): Phrases {
  const recent = session.messages.filter(({ role }) => role === "user").slice(-MESSAGES_FOR_LANGUAGE);
  return { ...defaultPhrases(recent.map(({ text }) => text).join(" ")), ...workflow.phrases };
}

/** The effects to put to the user now. There are none while a role is asking, since one "yes" would answer both. */
export function effectsToConfirm({ effects, tasks }: Session): Effect[] {
  if (tasks.some((task) => blockedOn("user", task))) return [];
  return latestEffects(effects).filter(({ status, gate }) => status === "pending" && gate === "user");
}

/** Whether an effect awaits a user who has not been shown it. */
export function hasToConfirm(session: Session): boolean {
  return effectsToConfirm(session).some(({ id }) => !session.turn.confirmation?.effectIds.includes(id));
}

function effectsShown({ effects, turn }: Session): Effect[] {
  return latestEffects(effects).filter(
    ({ id, status }) => status === "pending" && turn.confirmation?.effectIds.includes(id),
  );
}

/** The effects that the user seems to have agreed to. Each runs if its role now makes the same call again. */
export function effectsBeingRead(session: Session): Effect[] {
  return session.turn.confirmation?.isBeingRead ? effectsShown(session) : [];
}

/** Fails a handoff's effects whose precondition objects already, so that its role hears why and the user is not asked. */
export const dropUnworkable = (handoffId: string) => async (step: Step) => {
  const failures = latestEffects(step.session.effects)
    .filter(
      (effect) => effect.handoffId === handoffId && effect.status === "pending" && effect.gate === "user",
    )
    .map(async (effect) => {
      const objection = await objectionTo(effect, step);
      return objection ? settle(effect, "failed", objection.why) : undefined;
    });
  return inOrder(step, ...(await Promise.all(failures)));
};

/** The request that ends a reply. Code writes it, so that what the user confirms is exactly what will run. */
export async function confirmationRequest(step: Step, effects: readonly Effect[]): Promise<string> {
  const requests = await Promise.all(effects.map((effect) => describe(step, effect)));
  return requests.length > 0 ? [...requests, phrasesFor(step).confirm].join("\n\n") : "";
}

async function describe(step: Step, effect: Effect): Promise<string> {
  const definition = step.workflow.effects.get(effect.name);
  const args = exactArguments(effect, step);
  try {
    const word = (signal: AbortSignal) => definition?.confirmation?.(args, callOf(effect, step, signal));
    const worded = await inTime(step.workflow, word, step.config.signal);
    if (worded) return worded;
  } catch {
    // The exact arguments can always be shown instead.
  }
  const lines = Object.entries(args).map(([name, value]) => {
    const isPlain = typeof value === "string" && oneLine(value) === value;
    return `- ${oneLine(name)}: ${isPlain ? value : jsonLine(value)}`;
  });
  return [definition ? oneLine(questionOn(definition, args)) : effect.name, ...lines].join("\n");
}

/** Remembers what the user has just been asked to confirm, after these replies. */
export function askToConfirm(step: Step, replies: readonly Reply[]): Update {
  const effects = effectsToConfirm(step.session);
  if (effects.length === 0) return { turn: { confirmation: null } };
  const effectIds = effects.map(({ id }) => id);
  const asksSomethingElse = ({ handoffId, text }: Reply) =>
    isAsking(text) && !effects.some((effect) => effect.handoffId === handoffId);
  const confirmation = {
    effectIds,
    at: step.now,
    answerAt: step.session.messages.length,
    isBeingRead: false,
    isAmbiguous: replies.some(asksSomethingElse),
  };
  const shown = effects.map((effect) => ({
    id: effect.id,
    name: effect.name,
    args: exactArguments(effect, step),
  }));
  return { turn: { confirmation }, ...record("confirmation.asked", { effects: shown }) };
}

/** How the user's latest message answers the request. One that was written before the request answers nothing. */
export function answerIn(step: Step) {
  const { messages, turn } = step.session;
  const { answerAt, at = "", isAmbiguous } = turn.confirmation ?? {};
  const message = messages.at(-1);
  const follows =
    answerAt === messages.length - 1 && message?.role === "user" && (message.sentAt ?? at) >= at;
  return follows && !isAmbiguous ? readAnswer(message.text, phrasesFor(step)) : undefined;
}

/** Settles what the user was asked to confirm, or leaves that to the role that proposed it. */
export function takeAnswer(step: Step): Update {
  const { turn, holder, messages } = step.session;
  const { confirmation } = turn;
  if (!confirmation) return {};
  const shown = effectsShown(step.session);
  const answer = answerIn(step);
  if (answer === "yes" || answer === "no") {
    return inOrder(
      step,
      ...shown.map((effect) => recordAnswer(effect, answer === "yes")),
      { turn: { confirmation: null, isRouted: true } },
      // The result of the holder's call will say all that the request and its answer do.
      holder && { holder: { ...holder, seen: { ...holder.seen, messages: messages.length } } },
    );
  }

  // Only a model can read a longer answer. Code that proposes the same again has not understood it.
  const toRead = shown.filter(({ role }) => answer === "agrees" && !step.workflow.roles.get(role)?.run);
  return inOrder(
    step,
    dropCallers(shown.map(({ id }) => id)),
    ...shown.map((effect) => !toRead.includes(effect) && settle(effect, "withdrawn", NOT_CONFIRMED)),
    { turn: { confirmation: toRead.length > 0 ? { ...confirmation, isBeingRead: true } : null } },
  );
}

/** Records the user's answer on one effect, which a yes approves and a no rejects. */
export const recordAnswer = (effect: Effect, confirmed: boolean) => (step: Step) => {
  const { messages, turn } = step.session;
  const index = turn.confirmation?.answerAt ?? messages.length - 1;
  const said = {
    words: messages[index]?.text ?? "",
    messageId: messageId(index),
    context: trustedContext(step),
  };
  return inOrder(
    step,
    record(
      "confirmation.answered",
      { effect, confirmed, ...said },
      { handoffId: effect.handoffId, actor: "user" },
    ),
    confirmed
      ? { effects: [{ ...effect, status: "approved", approvedBy: "the user" }] }
      : settle(effect, "rejected", "the user said no"),
  );
};
