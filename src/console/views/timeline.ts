import { html } from "hono/html";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { messageId } from "../../contracts/message.js";
import type { Workflow } from "../../contracts/workflow.js";
import { attribute } from "../../ledger/attribution/attribution.js";
import { CAUSE_LABELS } from "../../ledger/attribution/causes.js";
import type { EventOf } from "../../ledger/events.js";
import { effectsIn, withoutReplaced } from "../../ledger/replay/effects.js";
import type { HandoffAccount } from "../../ledger/replay/handoff-account.js";
import type { Run } from "../../ledger/replay/runs.js";
import { tell } from "../../ledger/replay/story.js";
import { words } from "../../ledger/replay/wording.js";
import type { SessionView } from "../../runtime/views.js";
import type { Cite } from "./evidence.js";
import { handoffCard } from "./handoff.js";
import { effectLabel } from "./labels.js";
import { handoffOutcome, outcomeTags } from "./outcome-tags.js";
import { type Content, type Markup, notice, prose, sessionUrl, time, toneOf } from "./parts.js";
import { counted } from "./text.js";

/** One run from top to bottom, with the handoffs that ran in parallel side by side. */
export function timeline(
  run: Run,
  session: Pick<SessionView, "sessionId" | "messages">,
  cite: Cite,
  workflow?: Workflow,
): Markup {
  const fault = attribute(run);
  const effects = effectsIn(run.events, run.handoffs);
  const outcomeOf = (handoff: HandoffAccount) => handoffOutcome(handoff, run, effects, workflow);
  const steps = run.events.map((event) => {
    if (event.type === "turn.started") return userSaid(event, session);
    const group = groupSentAt(event, run.handoffs);
    if (group.length === 0) return milestone(event, workflow);
    const tones = group.map((handoff) => outcomeOf(handoff).tone);
    return html`<li class="${tones.find((tone) => tone !== "plain") ?? "plain"}">
      ${group.length > 1 && html`<small>${group.length} in parallel</small>`}
      <div class="parallel">${group.map((handoff) => handoffCard(handoff, outcomeOf(handoff), cite, workflow))}</div>
    </li>`;
  });
  return html`<section class="stack">
    <header class="meta"><h2>Turn ${run.turn}</h2>${outcomeTags(run.status, withoutReplaced(effects), workflow)} ${time(run.startedAt)}</header>
    ${
      fault &&
      notice(
        "warn",
        html`<p><b>First fault: ${CAUSE_LABELS[fault.cause].toLowerCase()}.</b> ${prose(fault.evidence)}</p>
          ${fault.handoffId && html`<a class="button" href="#${fault.handoffId}">See the handoff</a>`}`,
      )
    }
    <ol class="timeline">${steps}</ol>
  </section>`;
}

/** The message that began a turn. The ledger names its request, and the conversation has its words. */
function userSaid(
  { payload }: EventOf<"turn.started">,
  { sessionId, messages }: Pick<SessionView, "sessionId" | "messages">,
): Content {
  const request = payload?.request;
  const index = request ? messages.findIndex(({ requestId }) => requestId === request.id) : -1;
  const message = messages[index];
  if (!message) return null;
  const earlier =
    payload.turn === 1 &&
    index > 0 &&
    html`, after <a href="${sessionUrl(sessionId)}/history#${messageId(0)}">${counted(index, "earlier message")}</a>`;
  return html`<li class="milestone info">The user said${earlier} <blockquote>${prose(message.text)}</blockquote></li>`;
}

/** The handoffs that were sent together, if this event sent the first of them. */
function groupSentAt({ sequence }: LedgerEvent, handoffs: readonly HandoffAccount[]): HandoffAccount[] {
  const first = handoffs.find((handoff) => handoff.sequence === sequence);
  if (first?.receiver !== "role") return first ? [first] : [];
  const group = handoffs.filter(({ id }) => id === first.id || first.parallel.includes(id));
  return group[0] === first ? group : [];
}

/** What happened between handoffs, where a reader would miss it. */
function milestone(event: LedgerEvent, workflow?: Workflow): Content {
  const step = (state: string, content: Content) =>
    html`<li class="milestone ${toneOf(state)}">${content}</li>`;
  if (event.payload === null) return null;
  switch (event.type) {
    case "effect.settled": {
      const { name, status, outcome } = event.payload.effect;
      return step(
        status,
        html`<b>${effectLabel(name, workflow)}: ${words(status)}.</b> ${outcome && prose(outcome)}`,
      );
    }
    case "turn.ended": {
      const { status, reply } = event.payload;
      const told = html`<blockquote>${prose(reply)}</blockquote>`;
      // A question's card stands where it was asked, and so shows its decision before these earlier words.
      if (status === "waiting") return step("", html`While it waited, the user was told ${told}`);
      return step(status === "failed" ? status : "", html`The user was told ${told}`);
    }
    case "route.failed":
      return step("failed", prose(tell(event)));
    case "intake.read":
    case "confirmation.asked":
    case "confirmation.answered":
    case "session.cancelled":
      return step("", prose(tell(event)));
    default:
      return null;
  }
}
