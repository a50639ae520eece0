import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { ReturnPacket, type RoleReturn } from "../../contracts/return-packet.js";
import { readable } from "../../ledger/events.js";
import { words } from "../../ledger/replay/wording.js";
import type { SessionView } from "../../runtime/views.js";

const ACCEPTED = { ack: { accepted: true } };

/** A session's state in A2A's terms, and the parts that tell of it. Nothing of staff's questions is among them. */
export function statusOf({ reply, result, ...view }: SessionView, events: readonly LedgerEvent[]) {
  // A cancelled session is listed as waiting while an effect is in doubt, but its task is over.
  const status = events.some(({ type }) => type === "session.cancelled") ? "cancelled" : view.status;
  const said = reply ? [{ text: reply }] : [];
  if (status === "queued") return { state: "TASK_STATE_SUBMITTED", parts: [{ data: ACCEPTED }] };
  if (status === "running") return { state: "TASK_STATE_WORKING", parts: [{ data: ACCEPTED }] };
  // A wait for staff is no request for input, since no message of the caller's can settle it.
  if (status === "waiting")
    return { state: "TASK_STATE_WORKING", parts: [...said, { data: { ...ACCEPTED, waitsForStaff: true } }] };

  const ended = (state: string, happened: string, packet: RoleReturn, parts = said) => {
    const returnPacket = ReturnPacket.parse({ ...packet, summary: `${happened} ${accountOf(events)}` });
    return { state, parts: [...parts, { data: { ...ACCEPTED, returnPacket } }] };
  };
  const turn = latestTurn(events);
  if (status === "cancelled")
    return ended(
      "TASK_STATE_CANCELED",
      "It was cancelled.",
      { outcome: "failed", failure: "needs_judgement" },
      [],
    );
  if (asksToConfirm(events) || readable(turn, "setback.routed").at(-1)?.payload.remedy === "ask_user")
    return ended("TASK_STATE_INPUT_REQUIRED", "It asks the user.", { outcome: "needs_input", reply });
  if (readable(turn, "decision.made").at(-1)?.payload.decision.type === "reject")
    return ended("TASK_STATE_REJECTED", "Its staff said no.", {
      outcome: "failed",
      failure: "not_authorised",
    });
  return status === "failed"
    ? ended("TASK_STATE_FAILED", "It failed.", { outcome: "failed", failure: "role_error" })
    : ended("TASK_STATE_COMPLETED", "It is done.", { result, reply });
}

export function asksToConfirm(events: readonly LedgerEvent[]): boolean {
  return latestTurn(events).some(({ type }) => type === "confirmation.asked");
}

function latestTurn(events: readonly LedgerEvent[]): LedgerEvent[] {
  return events.slice(events.findLastIndex(({ type }) => type === "turn.started"));
}

/** Names the handoffs, by which the caller's ledger leads to this one, and says how each effect ended. */
function accountOf(events: readonly LedgerEvent[]): string {
  const handoffs = readable(events, "handoff.sent").map(({ handoffId }) => handoffId);
  const effects = new Map(
    readable(events, "effect.settled").map(({ payload: { effect } }) => [effect.id, effect]),
  );
  const outcomes = [...effects.values()].map(({ name, status }) => `${name} ${words(status)}`);
  return `Effects: ${outcomes.join(", ") || "none"}. Handoffs: ${handoffs.join(", ") || "none"}.`;
}
