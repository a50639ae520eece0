import { END } from "@langchain/langgraph";
import { latestEffects } from "../contracts/effect.js";
import { reportsOfTurn, resultsOf, type Session } from "../contracts/session.js";
import type { Step } from "./step.js";

/** Ends the turn. The roles' words go to the user as they are, and what still waits for staff goes on waiting. */
export function reply(step: Step): "human" | typeof END {
  const { session } = step;
  const { turn } = session;
  const { status, reply: closing, why } = turn.ending ?? { status: "done", reply: null, why: "" };
  const words = new Set([...turn.replies.map(({ text }) => text), closing].filter((text) => text?.trim()));
  const text = [...words].join("\n\n") || plainAccount(session);

  session.messages.push({ role: "assistant", text });
  session.result = resultsOf(reportsOfTurn(session));
  Object.assign(turn, { reply: text, replies: [], ending: null, overlooks: [], parked: [] });

  const waits = session.pending.length > 0;
  step.record("turn.ended", { status: waits ? "waiting" : status, reply: text, why });
  return waits ? "human" : END;
}

/** What code can truthfully say when nobody left words for the user. */
function plainAccount({ turn, effects, pending }: Session): string {
  if (turn.ending?.status === "failed") return "Sorry, this request could not be completed.";
  if (pending.length > 0) return "Your request is waiting for a member of staff.";
  const latest = new Map(
    latestEffects(effects)
      .filter((effect) => effect.turn === turn.number)
      .map((effect) => [effect.proposalDigest, effect.status]),
  );
  const fellShort = [...latest.values()].some((status) => status !== "done");
  return fellShort
    ? "Your request was looked at, but not all of it was carried out."
    : "Your request has been handled.";
}
