import { html } from "hono/html";
import { DECISIONS } from "../../contracts/decision.js";
import type { Escalation } from "../../contracts/escalation.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { Workflow } from "../../contracts/workflow.js";
import { detailsOf } from "../../ledger/decision-fields.js";
import { closingOf } from "../../ledger/events.js";
import { effectsIn, withoutReplaced } from "../../ledger/replay/effects.js";
import { toStaff } from "../../ledger/replay/handoff-account.js";
import { handoffsIn } from "../../ledger/replay/handoffs.js";
import { runsIn } from "../../ledger/replay/runs.js";
import { tell } from "../../ledger/replay/story.js";
import { subjectOf } from "../../runtime/listing.js";
import type { SessionView } from "../../runtime/views.js";
import type { Access } from "../access.js";
import type { QuestionWithEvents } from "../lookup.js";
import { attachmentCards } from "./attachments.js";
import { deadlineTag, kindTags, limitTag, origin, standInTag } from "./badges.js";
import { claiming } from "./claim.js";
import { decideCard, type Posted } from "./decide-card.js";
import { decisionInWords } from "./decision.js";
import { effectAsItStands } from "./effect-as-it-stands.js";
import { citing, factGroups } from "./evidence.js";
import { adviceOn, explanation, headingOf } from "./explain.js";
import type { Page } from "./layout.js";
import { forWhom } from "./listing.js";
import { bullets, type Content, definitions, notice, prose, questionUrl, sessionUrl, time } from "./parts.js";
import { inPlainWords } from "./text.js";

const TOO_LATE = "This page was out of date, so what you just sent has changed nothing.";
const BEHIND = html`<p>A claim or a message still waits for a worker, so this page does not show it yet.</p>
  <a class="button" href="">Look again</a>`;

/** The question first, then the exact effect, the evidence, the risks, the recommendation, and the forms. */
export function questionPage(
  access: Access,
  { question, events }: QuestionWithEvents,
  { messages, context, status }: SessionView,
  posted?: Posted,
  inbox?: string,
): Page {
  const { escalation, sessionId, workflow, raisedAt, settled, lapsed } = question;
  const links = html`<a href="${sessionUrl(sessionId)}">Timeline</a>
    <a href="${sessionUrl(sessionId)}/history">Conversation</a>`;
  if (!escalation || !raisedAt) {
    const body = html`<h1>This question was erased</h1><p class="meta">${links}</p>`;
    return { title: "Erased", section: "Inbox", body };
  }

  const { envelope } = escalation;
  const definition = access.workflow(workflow);
  const isOpen = !settled && !lapsed;
  const now = access.now();
  // An approval and a conflict say for themselves what they are about.
  const needsSubject = escalation.reason === "stuck" || escalation.reason === "in_doubt";
  const subject = needsSubject && subjectOf(withoutReplaced(effectsIn(events)), messages, definition);
  const body = html`<header class="ask">
      <h1>${settled && html`<span class="quiet">Was asked:</span> `}<bdi>${headingOf(escalation)}</bdi></h1>
      ${subject && html`<p class="lead">${prose(subject)}</p>`}
      <div class="meta">
        ${kindTags(escalation)} ${isOpen && limitTag(escalation, workflow, access.approver)}
        ${!settled && deadlineTag(escalation, now)} ${standInTag(events)} ${forWhom(context)}
        ${origin(escalation, workflow, raisedAt, now)}
        <span class="meta">${links} ${isOpen && html`<a class="to-forms" href="#decide">Decide</a>`}</span>
        ${isOpen && claiming(question, access)}
      </div>
    </header>
    ${posted?.why && (isOpen ? notice("bad", html`<b>Not done.</b> ${prose(posted.why)}`) : notice("warn", TOO_LATE))}
    ${isOpen && status === "queued" && notice("info", BEHIND)}
    ${staleness(question, howSettled(escalation, events), inbox)}
    <div class="columns">
      <div class="stack">${subjectCards(escalation, events, definition)}</div>
      <div class="stack" id="decide">
        ${
          envelope.openRisks.length > 0 &&
          html`<section class="card warn"><h2>Risks</h2>${bullets(envelope.openRisks.map(prose))}</section>`
        }
        ${rulings(escalation, events)}
        <section class="card"><h2>Recommendation</h2><p>${adviceOn(escalation)}</p></section>
        ${isOpen && decideCard(access, workflow, escalation, posted)}
      </div>
    </div>`;
  return { title: headingOf(escalation), section: "Inbox", body };
}

function subjectCards(escalation: Escalation, events: readonly LedgerEvent[], workflow?: Workflow): Content {
  const { reason, effect, envelope, assignment, sides = [] } = escalation;
  const cite = citing(envelope.sessionId, events);
  const onSides = new Set(sides.flatMap(({ facts }) => facts.map(({ id }) => id)));
  const facts = envelope.facts.filter(({ id }) => !onSides.has(id));
  const situation = definitions({
    Role: assignment?.role,
    Goal: prose(envelope.goal),
    Why: prose(envelope.why),
    State: prose(envelope.currentState),
    Constraints: bullets(envelope.constraints.map(prose)),
  });
  return [
    explanation(escalation),
    effect && effectAsItStands(escalation, effect, { events, workflow, cite }),
    sides
      .toSorted((one, other) => Number(!one.ruling) - Number(!other.ruling))
      .map(
        (side) => html`<section class="card stack">
          <h2>${inPlainWords(side.role)} says</h2>
          <p class="lead">${prose(side.says)}</p>
          ${factGroups(side.facts, cite, workflow)}
        </section>`,
      ),
    facts.length > 0 &&
      html`<section class="card stack"><h2>Evidence</h2>${factGroups(facts, cite, workflow)}</section>`,
    attachmentCards(escalation, events),
    reason === "approval" &&
      html`<details class="card"><summary>Where the run stands</summary>${situation}</details>`,
  ];
}

/** What colleagues ruled in this run. A role's account of that may leave out their conditions. */
function rulings({ effect, envelope: { handoffId } }: Escalation, events: readonly LedgerEvent[]): Content {
  const run = runsIn(events).find(({ handoffs }) => handoffs.some(({ id }) => id === handoffId));
  const said = toStaff(run?.handoffs ?? []).flatMap(({ id, escalation, decided }) => {
    if (id === handoffId || !escalation || !decided) return [];
    const { decision } = decided;
    const isOnSameEffect = effect?.firstApprover && escalation.effect?.id === effect.id;
    const isRuling = DECISIONS[decision.type].effect === "withdrawn" && escalation.reason !== "in_doubt";
    return isRuling || isOnSameEffect || detailsOf(decision).length > 0
      ? html`<div><p class="quiet">${prose(headingOf(escalation))}</p>${decisionInWords(decided, escalation)}</div>`
      : [];
  });
  return said.length > 0 && html`<section class="card stack"><h2>Staff have said</h2>${said}</section>`;
}

/** Who decided a question, or why it was withdrawn, once the ledger has that. */
function howSettled(escalation: Escalation, events: readonly LedgerEvent[]): Content {
  const { decided } =
    toStaff(handoffsIn(events)).find(({ id }) => id === escalation.envelope.handoffId) ?? {};
  if (decided) return html`<div><b>This is settled.</b> ${decisionInWords(decided, escalation)}</div>`;
  const closing = closingOf(events, escalation.id);
  return closing && html`<p><b>This was closed, ${time(closing.at)}.</b> ${prose(tell(closing))}</p>`;
}

function staleness(
  { settled, lapsed, successor, retired }: QuestionWithEvents["question"],
  how: Content,
  inbox?: string,
): Content {
  if (settled) {
    const next =
      successor && html`<a class="button" href="${questionUrl(successor, inbox)}">Open the new question</a>`;
    return notice("info", [how ?? html`<p>${prose(settled)}</p>`, next]);
  }
  if (!lapsed) return null;
  if (retired) return notice("warn", html`<p><b>It cannot be decided:</b> ${prose(lapsed)}.</p>`);
  return notice(
    "warn",
    html`<p><b>It can no longer be decided as it was asked:</b> ${prose(lapsed)}.</p>
      <form method="post"><button name="type" value="renew">Have it asked afresh</button></form>`,
  );
}
