import { html } from "hono/html";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { Workflow } from "../../contracts/workflow.js";
import { erasureIn } from "../../ledger/events.js";
import { type EffectAccount, effectsIn, withoutReplaced } from "../../ledger/replay/effects.js";
import { handoffsIn } from "../../ledger/replay/handoffs.js";
import { runsIn } from "../../ledger/replay/runs.js";
import { tell } from "../../ledger/replay/story.js";
import type { Audit } from "../../runtime/audit.js";
import { subjectOf } from "../../runtime/listing.js";
import type { SessionView } from "../../runtime/views.js";
import type { MaybeRetired } from "../lookup.js";
import { standInTag } from "./badges.js";
import { effectAccountCard } from "./effect-account.js";
import { citing } from "./evidence.js";
import { headingOf } from "./explain.js";
import type { Page } from "./layout.js";
import { adviceOnBrokenLedger, forWhom } from "./listing.js";
import { outcomeTags } from "./outcome-tags.js";
import {
  type Content,
  navigation,
  nothing,
  notice,
  prose,
  questionUrl,
  sessionUrl,
  stateTag,
  tag,
  time,
} from "./parts.js";
import { receipt } from "./receipt.js";
import { counted } from "./text.js";
import { timeline } from "./timeline.js";

export function sessionPage(
  session: MaybeRetired<SessionView>,
  audit: Audit,
  decided: string | undefined,
  workflow: Workflow | undefined,
): Page {
  const { events, problem } = audit;
  const effects = problem ? [] : withoutReplaced(effectsIn(events));
  const subject = subjectOf(effects, session.messages, workflow);
  const page = (verdict: Content, content: Content): Page => ({
    title: `Session ${session.sessionId}`,
    section: "Sessions",
    body: html`${sessionHeading(session, "Timeline", verdict, { effects, subject, definition: workflow })} ${content}`,
  });
  if (problem) {
    const why = html`<p><b>The ledger does not verify, so no timeline is drawn from it:</b> ${prose(problem)}.
      ${adviceOnBrokenLedger(session.sessionId)}</p>`;
    return page(tag("bad", "Ledger broken"), notice("bad", why));
  }

  const { unaccounted } = erasureIn(events);
  const verdict =
    unaccounted.length > 0
      ? tag("bad", "Ledger partly erased")
      : tag("plain", `Ledger verified: ${counted(events.length, "event")}`);
  return page(
    [verdict, standInTag(events)],
    [
      erasureNotice(unaccounted),
      decided && receipt(session, events, decided),
      story(session, events, workflow),
    ],
  );
}

function erasureNotice(unaccounted: readonly number[]): Content {
  if (unaccounted.length === 0) return null;
  return notice(
    "bad",
    html`<p><b>Nothing in the ledger accounts for the erasure of event ${unaccounted.join(", ")}.</b>
      The chain verifies without what was erased, so this page may leave things out.</p>`,
  );
}

export function sessionHeading(
  session: MaybeRetired<SessionView>,
  current: "Timeline" | "Conversation",
  more?: Content,
  {
    effects = [],
    subject,
    definition,
  }: { effects?: EffectAccount[]; subject?: string | null; definition?: Workflow } = {},
) {
  const { sessionId, workflow, status, dropped, retired, createdAt } = session;
  const tabs = { Timeline: sessionUrl(sessionId), Conversation: `${sessionUrl(sessionId)}/history` };
  return html`<header class="heading">
    <div>
      <h1>Session ${sessionId}</h1>
      ${subject && html`<p class="lead">${prose(subject)}</p>`}
      <p class="meta">
        ${outcomeTags(status, effects, definition)} ${dropped && stateTag(dropped)} ${retired && tag("warn", "Workflow removed")} ${more}
        ${forWhom(session.context)}
        <span>${workflow} · started ${time(createdAt)}</span>
      </p>
    </div>
    ${navigation("This session", tabs, current)}
  </header>`;
}

function story(
  { sessionId, pending, retired, messages }: MaybeRetired<SessionView>,
  events: readonly LedgerEvent[],
  workflow?: Workflow,
): Content {
  const handoffs = handoffsIn(events);
  const effects = effectsIn(events, handoffs);
  const runs = runsIn(events, handoffs);
  const cite = citing(sessionId, events);
  return [
    pending.map((escalation) =>
      notice(
        "warn",
        html`<p><b>Waiting:</b> ${prose(headingOf(escalation))}</p><a class="button" href="${questionUrl(escalation.id)}">${retired ? "Read" : "Decide"}</a>`,
      ),
    ),
    runs.length > 0
      ? runs.map((run) => timeline(run, { sessionId, messages }, cite, workflow))
      : nothing("Nothing has run yet."),
    effects.length > 0 &&
      html`<h2>Effects</h2>${effects.map((effect) => effectAccountCard(effect, workflow))}`,
    html`<details class="card">
      <summary>Every event of the ledger</summary>
      <ol class="events">${events.map((event) => html`<li>${time(event.at, event.at.slice(11, 19))} ${prose(tell(event))}</li>`)}</ol>
    </details>`,
  ];
}
