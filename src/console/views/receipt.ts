import { html } from "hono/html";
import { DECISIONS } from "../../contracts/decision.js";
import { labelOf } from "../../contracts/escalation.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { closingOf, readable } from "../../ledger/events.js";
import { effectsIn } from "../../ledger/replay/effects.js";
import { tell } from "../../ledger/replay/story.js";
import { raisingOf } from "../../runtime/question.js";
import type { SessionView } from "../../runtime/views.js";
import { pastTenseOf } from "./decision.js";
import { EFFECT_STATUSES } from "./outcome-tags.js";
import { type Content, notice, prose, type Tone, toneOf } from "./parts.js";

export const isUnderWay = ({ status }: SessionView) => status === "queued" || status === "running";

/** What someone who has just decided is told. An effect can be approved and still not take hold. */
export function receipt(
  session: SessionView,
  events: readonly LedgerEvent[],
  id: string,
  onward = html`<a class="button" href="/">Back to the inbox</a>`,
): Content {
  const say = (tone: Tone, content: Content) => notice(tone, html`<p>${content}</p>${onward}`);
  const closing = closingOf(events, id);
  if (!closing) {
    if (isUnderWay(session)) return say("info", "Your decision is stored, and waits for a worker.");
    // A worker can refuse a decision that the console has stored, such as an edit that fails the precondition there.
    const refusals = readable(events, "decision.refused").map(({ payload }) => payload);
    const why = refusals.findLast(({ decision }) => decision.escalationId === id)?.why;
    return why && say("bad", html`<b>Not done, and the question still waits:</b> ${prose(why)}.`);
  }
  if (closing.type !== "decision.made") return say("warn", prose(tell(closing)));

  const { decision, approval } = closing.payload;
  const escalation = raisingOf(events, id)?.payload.escalation;
  const decided = html`<b>${closing.actor} ${pastTenseOf(decision, escalation)}.</b> `;
  const effect = effectsIn(events).find((each) => each.id === escalation?.effect?.id);
  if (approval === "first" && effect?.status === "pending")
    return say("info", [decided, "Nothing has run yet: it waits for a second person's approval."]);
  if (!effect && decision.type === "take_over" && decision.result !== undefined)
    return say("info", [decided, "The answer is recorded. By itself it orders, pays and sends nothing."]);
  if (!effect) return say("info", decided);
  const { status, outcome } = effect;
  const name = labelOf(escalation?.effect ?? effect);
  if (escalation?.reason === "approval" && DECISIONS[decision.type].effect !== "approved")
    return say("warn", [decided, `${name} did not run.`]);
  return say(toneOf(status), [
    decided,
    html`${name}: ${EFFECT_STATUSES[status]}. ${outcome && prose(outcome)}`,
  ]);
}
