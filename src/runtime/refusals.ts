import type { Claiming, Decision } from "../contracts/decision.js";
import { InputError, RefusedError } from "../contracts/errors.js";
import { INPUT_LIMITS } from "../contracts/limits.js";
import { faultIn } from "../nodes/human/decide.js";
import { lapsesIn, lapseThatVoids } from "../nodes/human/lapses.js";
import { stepOf } from "../nodes/step.js";
import type { Host } from "./host.js";
import { whySettled } from "./question.js";

// A request is checked when it is stored and again when it is taken, and both refuse it in the same words.

export function notDecided(why: string): string {
  return `Nothing was decided: ${why}.`;
}

export function wasCancelled(sessionId: string): string {
  return `Session ${sessionId} was cancelled.`;
}

/** Why a session cannot take a message that would bring it to these sizes, or nothing if it can. */
export function whyFull(sessionId: string, messages: number, characters = 0): string | undefined {
  const { messagesInConversation, charactersInConversation } = INPUT_LIMITS;
  const limit =
    (messages > messagesInConversation && `${messagesInConversation} messages`) ||
    (characters > charactersInConversation && `${charactersInConversation} characters`);
  if (!limit) return undefined;
  return `Session ${sessionId} cannot take this message, since a conversation is limited to ${limit}. The session is unchanged, and its questions can still be decided. Send the message to a new session.`;
}

export function neverStarted(sessionId: string): string {
  return `Session ${sessionId} stopped before it stored anything. Start it again.`;
}

/** The question was settled first by someone else, or has lapsed or been withdrawn. */
export class QuestionClosedError extends RefusedError {
  constructor(
    message: string,
    readonly sessionId: string,
  ) {
    super(message);
  }
}

/** Finds the question that a decision or a claim names. It throws if the answer is sure to be refused. */
export async function checkAnswer(host: Host, answer: Decision | Claiming) {
  const { escalationId: id } = answer;
  const stored = await host.findByQuestion(id);
  const thread = host.threadOf(stored);
  const session = await thread.peek();
  const escalation = session?.pending.find((each) => each.id === id);
  if (!session || !escalation) {
    // The event that closed it may be checkpointed and not yet copied.
    const events = await host.storage.ledger.read(stored.id);
    const uncopied = session?.ledger.tail.filter(({ sequence }) => sequence > events.length) ?? [];
    throw new QuestionClosedError(whySettled([...events, ...uncopied], id), stored.id);
  }

  const lapse = lapseThatVoids(escalation, await lapsesIn(session, thread.parts, host.now()));
  if (lapse) throw new QuestionClosedError(`${id} can no longer be decided: ${lapse.why}.`, stored.id);

  const { workflow } = thread.parts;
  const fault = faultIn(answer, session, workflow);
  if (fault) throw new InputError(notDecided(fault));
  const step = stepOf(session, thread.parts, { configurable: { thread_id: stored.id } });
  return { stored, escalation, workflow, step };
}
