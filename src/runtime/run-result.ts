import type { Escalation } from "../contracts/escalation.js";
import type { JsonObject } from "../contracts/json.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import { reportsOfTurn, resultsOf, type Session } from "../contracts/session.js";
import { modelName } from "../models/model-name.js";
import type { Models } from "../models/models.js";

/** Where a session stands once it has stopped running. */
export interface RunResult {
  sessionId: string;
  status: "done" | "waiting" | "failed" | "cancelled";
  /** The reply or question that the user has just been given, if any. */
  reply: string | null;
  /** This turn's results, by role. */
  result: JsonObject;
  pending: Escalation[];
  /** The default model's name: `stand-in` for the offline stand-in, and `null` if there is none. */
  model: string | null;
}

export function runResultOf(
  sessionId: string,
  session: Session,
  events: readonly LedgerEvent[],
  models: Models,
): RunResult {
  // A run that first finishes an interrupted turn gives two replies.
  const replies = events.flatMap((event) => (event.type === "turn.ended" ? event.payload.reply : []));
  return {
    sessionId,
    status: statusOf(session),
    reply: replies.join("\n\n") || session.turn.reply,
    // The reports behind it are kept for the next turn, so the caller gets a copy.
    result: structuredClone(resultOf(session)),
    pending: session.pending,
    model: models.default ? modelName(models.default) : null,
  };
}

export function resultOf(session: Session): JsonObject {
  return session.ledger.phase === "cancelled" ? {} : resultsOf(reportsOfTurn(session));
}

export function statusOf({ pending, ledger: { phase } }: Session): RunResult["status"] {
  if (pending.length > 0 && phase !== "cancelled") return "waiting";
  return phase === "done" || phase === "cancelled" ? phase : "failed";
}
