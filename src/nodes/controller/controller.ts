import { Send } from "@langchain/langgraph";
import { latestEffects } from "../../contracts/effect.js";
import type { Session } from "../../contracts/session.js";
import { withdrawIfVoid } from "../approval.js";
import { hasNewsForUser, hasToConfirm } from "../reply.js";
import type { Step } from "../step.js";
import { chooseNext } from "./choose-next.js";
import { dispatch } from "./dispatch.js";
import { remedy } from "./remedy.js";

/** Decides where the run goes. Everything that code can settle comes before a model is asked. */
export async function controller(step: Step): Promise<Send[] | "human" | "execute" | "reply"> {
  const { session } = step;
  const { turn } = session;
  const hasNewMessage = turn.after === "message" && turn.queue.length === 0;
  for (const setback of turn.setbacks.splice(0)) remedy(step, setback);
  session.open = [];
  for (const effect of latestEffects(session.effects)) {
    if (effect.status === "pending") withdrawIfVoid(step, effect);
  }

  // What is approved or harmless runs at once, whatever else still waits.
  if (latestEffects(session.effects).some(({ status }) => status === "approved")) return "execute";

  // A new message is routed first, so that no work left over from before it can keep it from being heard.
  if (hasNewMessage) {
    turn.after = "message";
    await chooseNext(step);
  }

  // A pass that does not return fills the queue, ends the turn or raises a question, and so the next returns.
  while (true) {
    const dispatches = await dispatch(step);
    if (dispatches.length > 0) return dispatches.map((each) => new Send(each.envelope.handoffTo, each));
    if (awaitsPerson(session)) return hasNewsForUser(session) ? "reply" : "human";
    if (turn.ending || hasToConfirm(session)) return "reply";

    if (session.pending.length === 0) turn.parked.push(...session.progress.deferred.splice(0));
    if (turn.parked.length > 0) turn.queue = turn.parked.splice(0);
    else await chooseNext(step);
  }
}

function awaitsPerson({ pending, turn }: Session): boolean {
  return pending.some((escalation) => !turn.overlooks.includes(escalation.id));
}
