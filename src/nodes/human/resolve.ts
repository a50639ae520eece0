import { END } from "@langchain/langgraph";
import { latestEffects } from "../../contracts/effect.js";
import { newTurn } from "../../contracts/turn.js";
import { settle } from "../effects.js";
import { withdrawEscalation } from "../escalate.js";
import { after, inOrder, type NodeResult, type Step } from "../step.js";

const WHY = "staff marked the thread as resolved";

/**
 * A front end's "Mark as resolved". It withdraws all that waits, so that nothing runs and the next message starts
 * afresh. Only an effect in doubt still needs its answer.
 */
export async function resolve(step: Step): Promise<NodeResult> {
  const { pending, effects, turn } = step.session;
  const update = inOrder(
    step,
    ...pending.filter(({ reason }) => reason !== "in_doubt").map((each) => withdrawEscalation(each, WHY)),
    ...latestEffects(effects)
      .filter(({ status }) => status === "pending")
      .map((effect) => settle(effect, "withdrawn", WHY)),
    { tasks: [], turn: { ...newTurn(turn.number), isRouted: true, isAnswered: true } },
  );
  return { ...(await rest(after(step, update))), update };
}

/** Ends a run that has nothing to do. What waits for staff goes on waiting. */
export async function rest({ session }: Step): Promise<NodeResult> {
  return { update: {}, goto: session.pending.length > 0 ? "human" : END };
}
