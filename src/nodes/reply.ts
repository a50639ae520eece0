import { END } from "@langchain/langgraph";
import { latestEffects } from "../contracts/effect.js";
import { reportsOfTurn, resultsOf, type Session } from "../contracts/session.js";
import { readOut } from "../models/read-out.js";
import { exactArguments } from "./approval.js";
import { awaitingUser, confirmationRequest } from "./confirmation.js";
import { phrasesFor } from "./phrases-for.js";
import type { Step } from "./step.js";

/** Speaks to the user. The roles' words go out as they are, and what waits for staff goes on waiting. */
export async function reply(step: Step): Promise<"human" | typeof END> {
  const { session, workflow } = step;
  const { turn } = session;
  const waits = session.pending.length > 0;
  const ready = readyReplies(session);
  const toConfirm = awaitingUser(session);
  const request = toConfirm.length > 0 ? confirmationRequest(step, toConfirm) : null;
  const words = [...ready.map(({ text }) => text), turn.ending?.reply].filter((text) => text?.trim());
  const notice = waits && (words.length === 0 || !turn.ending) ? phrasesFor(step).waiting : null;
  const text = [...new Set([...words, notice, request].filter(Boolean))].join("\n\n") || plainAccount(step);

  const id = step.uniqueId("reply", 16);
  await readOut(text, id, step.config);
  session.messages.push({ role: "assistant", text, id });
  session.progress.heard = session.messages.length;
  session.result = resultsOf(reportsOfTurn(session));

  turn.shown = null;
  if (request) {
    turn.shown = {
      effects: toConfirm.map((effect) => effect.id),
      messages: session.messages.length,
      at: step.now(),
    };
    const effects = toConfirm.map((effect) => ({
      id: effect.id,
      name: effect.name,
      args: exactArguments(effect, session, workflow),
    }));
    step.record("confirmation.asked", { effects });
  }
  const { status, why } = turn.ending ?? {
    status: "done",
    why: `It waits for ${waits ? "staff" : "the user"}.`,
  };
  step.record("turn.ended", { status: waits ? "waiting" : status, reply: text, why });

  turn.told = [...(turn.told ?? []), ...ready.map(({ handoffId }) => handoffId)];
  turn.replies = turn.replies.filter((each) => !ready.includes(each));
  Object.assign(turn, {
    reply: text,
    overlooks: [],
    ending: waits && status === "failed" ? turn.ending : null,
  });
  return waits ? "human" : END;
}

/** Whether the user should hear something before the session pauses for staff. */
export function hasNewsForUser(session: Session): boolean {
  const { told, ending } = session.turn;
  return told === null || Boolean(ending?.reply) || readyReplies(session).length > 0 || hasToConfirm(session);
}

/** Whether an effect awaits a user who has not been shown it. */
export function hasToConfirm(session: Session): boolean {
  return awaitingUser(session).some(({ id }) => !session.turn.shown?.effects.includes(id));
}

/** A role's words are held while its effect is open, and everybody's while the branches disagree. */
function readyReplies({ turn, effects, pending }: Session) {
  if (pending.some(({ id, reason }) => reason === "conflict" && !turn.overlooks.includes(id))) return [];
  const open = latestEffects(effects).filter(({ status }) => status === "pending" || status === "approved");
  return turn.replies.filter(({ handoffId }) => !open.some((effect) => effect.handoffId === handoffId));
}

/** What code can truthfully say when nobody left words for the user. */
function plainAccount(step: Step): string {
  const { turn, effects } = step.session;
  const phrases = phrasesFor(step);
  if (turn.ending?.status === "failed") return phrases.failed;
  const ofTurn = latestEffects(effects).filter((effect) => effect.turn === turn.number);
  const outcomes = new Map(ofTurn.map((effect) => [effect.proposalDigest, effect.status]));
  return [...outcomes.values()].every((status) => status === "done") ? phrases.handled : phrases.fellShort;
}
