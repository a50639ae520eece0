import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { tell } from "../../ledger/replay/story.js";
import { interimInWords, words } from "../../ledger/replay/wording.js";
import { bold, dim, inline, warning } from "../terminal.js";

/** Prints each handoff as it happens, and whatever else changes the course of the run. */
export function showProgress(event: LedgerEvent): void {
  const line = describe(event);
  if (line) console.log(line);
}

function describe(event: LedgerEvent): string | undefined {
  const id = (event.handoffId ?? "").padEnd(4);
  switch (event.type) {
    case "turn.started":
      // Whoever stops a run halfway needs its id to resume it.
      return dim(`Session ${event.sessionId}, turn ${event.payload.turn}`);
    case "intake.read":
      return (event.payload.failure ? warning : dim)(inline(tell(event)));
    case "handoff.sent": {
      const { envelope, contextTokens, historyTokens } = event.payload;
      const { handoffFrom, handoffTo, trigger, goal, why, continues } = envelope;
      const again = trigger === "first_try" ? "" : ` (${words(trigger)})`;
      if (continues)
        return `${id}${bold(inline(`${handoffTo} goes on from ${continues}`))}${again}  packet and tail ${contextTokens} tokens, history ${historyTokens}`;
      return [
        `${id}${bold(inline(`${handoffFrom} → ${handoffTo}`))}${again}  packet ${contextTokens} tokens, history ${historyTokens}`,
        `    goal: ${inline(goal)}`,
        dim(`    why:  ${inline(why)}`),
      ].join("\n");
    }
    case "handoff.returned": {
      const { summary, outcome } = event.payload.packet;
      return `${id}${bold(`${event.actor} → review`)}  ${inline(interimInWords(event.payload) ?? (summary || outcome))}`;
    }
    case "escalation.raised":
      return `${id}${bold(`${event.payload.escalation.envelope.handoffFrom} → staff`)}  ${inline(event.payload.escalation.envelope.why)}`;
    case "setback.routed":
    case "escalation.withdrawn":
      return `${id}${warning(inline(tell(event)))}`;
    case "decision.made":
    case "effect.settled":
      return `${id}${inline(tell(event))}`;
    default:
      return undefined;
  }
}
