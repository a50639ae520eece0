import { END } from "@langchain/langgraph";
import { digest } from "../contracts/digest.js";
import { effectById, effectsOfTurn, reportsOfTurn, resultsOf, type Session } from "../contracts/session.js";
import { blockedOn } from "../contracts/task.js";
import type { Reply } from "../contracts/turn.js";
import { readOut, tokensOf, unsaidPart } from "../models/read-out.js";
import { askToConfirm, confirmationRequest, effectsToConfirm, phrasesFor } from "./confirmation.js";
import { inOrder, type NodeResult, record, type Step } from "./step.js";

/** Speaks to the user. The roles' words go out as they are, and what waits for staff goes on waiting. */
export async function reply(step: Step): Promise<NodeResult> {
  const { session } = step;
  const { turn, messages, pending } = session;
  const ready = readyReplies(session);
  const text = await compose(step, ready);
  const id = replyId(step);
  const streamed = ready.filter(({ status }) => status === "streamed").map((each) => each.text);
  await readOut(tokensOf(unsaidPart(text, streamed.join("\n\n"))), id, step.config);

  const waits = pending.length > 0;
  const { status = "done", why = `It waits for ${waits ? "staff" : "the user"}.` } = turn.ending ?? {};
  const replies = turn.replies.map(
    (each): Reply => (ready.includes(each) ? { ...each, status: "given" } : each),
  );
  const update = inOrder(
    step,
    {
      messages: [{ role: "assistant", text, id }],
      progress: { heard: messages.length + 1 },
      result: resultsOf(reportsOfTurn(session)),
      turn: { replies, reply: text, isAnswered: true, ending: null },
    },
    (replied) => askToConfirm(replied, ready),
    record("turn.ended", { status: waits ? "waiting" : status, reply: text, why }),
  );
  return { update, goto: waits ? "human" : END };
}

/** The id of the next message to the user. A role that streams its words does so under the same id. */
export function replyId({ sessionId, session }: Step): string {
  return `reply-${digest([sessionId, session.messages.length]).slice(0, 16)}`;
}

/** The words that the user has yet to be given, but for those that assume an effect that has not run. */
export function readyReplies(session: Session): Reply[] {
  return session.turn.replies.filter(
    ({ status, assumes }) =>
      status !== "given" && assumes.every((id) => effectById(session, id)?.status === "done"),
  );
}

async function compose(step: Step, ready: readonly Reply[]): Promise<string> {
  const { turn, pending } = step.session;
  const phrases = phrasesFor(step);
  const closing = turn.ending?.status === "failed" ? phrases.failed : turn.ending?.reply;
  const words = [...ready.map(({ text }) => text), closing].filter((text) => text?.trim());
  // An answer to a message that was sent during a pause is complete as it is.
  const isAnswer = words.length > 0 && turn.ending?.status === "done";
  const notice = pending.length > 0 && !isAnswer && phrases.waiting;
  const request = await confirmationRequest(step, effectsToConfirm(step.session));
  return [...new Set([...words, notice, request].filter(Boolean))].join("\n\n") || plainAccount(step);
}

/** What code can truthfully say when nobody left words for the user. */
function plainAccount(step: Step): string {
  const { session } = step;
  const questions = session.tasks.flatMap((task) => blockedOn("user", task)?.question ?? []);
  if (questions.length > 0) return questions.join("\n\n");

  const { fellShort, handled, unclear } = phrasesFor(step);
  const latest = new Map(effectsOfTurn(session).map((effect) => [effect.proposalDigest, effect.status]));
  if ([...latest.values()].some((status) => status !== "done")) return fellShort;
  return latest.size > 0 || reportsOfTurn(session).some(({ declined }) => !declined) ? handled : unclear;
}
