import { html } from "hono/html";
import { isObject, type Json, textOf } from "../../contracts/json.js";
import type { SentMessage } from "../../contracts/tail.js";
import type { Workflow } from "../../contracts/workflow.js";
import type { HandoffAccount, RoleHandoff, Sent, StaffHandoff } from "../../ledger/replay/handoff-account.js";
import {
  contentOf,
  failedCheckInWords,
  interimInWords,
  privilegeInWords,
  returnInWords,
  senderOf,
  who,
  words,
} from "../../ledger/replay/wording.js";
import { decisionInWords, pastTenseOf, refusalInWords } from "./decision.js";
import { type Cite, factGroups } from "./evidence.js";
import { headingOf } from "./explain.js";
import type { Outcome } from "./outcome-tags.js";
import {
  bullets,
  type Content,
  definitions,
  type Markup,
  prose,
  questionUrl,
  sessionUrl,
  tag,
  time,
  value,
} from "./parts.js";
import { between, capitalised, counted, figure } from "./text.js";

const LONGEST_FINDING = 30;

/** A handoff in a line, which opens on what was sent, what was left out and what came back. */
export function handoffCard(
  handoff: HandoffAccount,
  outcome: Outcome,
  cite: Cite,
  workflow?: Workflow,
): Markup {
  const { id, from, to, sentAt, endedAt, erased } = handoff;
  const { gist, note, sections } =
    handoff.receiver === "role" ? toRole(handoff, cite, workflow) : toStaff(handoff);
  const continues = handoff.receiver === "role" && handoff.sent?.envelope.continues;
  const origin = continues ? html`went on from ${linkTo(continues)}` : html`from ${from}`;
  return html`<details class="card handoff" id="${id}">
    <summary>
      <span class="meta"><b>${to}</b> <span>${origin}</span> ${tag(outcome.tone, outcome.text)}</span>
      <span class="gist">${erased ? "Its content was erased." : gist && prose(gist)}</span>
      ${handoff.receiver === "role" && findingsOf(handoff)}
      <small>${[note, endedAt && between(sentAt, endedAt)].filter(Boolean).join(" · ")}</small>
    </summary>
    ${Object.entries(sections).map(([title, content]) => content && html`<section><h3>${title}</h3>${content}</section>`)}
  </details>`;
}

/** The short values of a role's result, such as a verdict, which its summary may not give. */
function findingsOf({ returned }: RoleHandoff): Content {
  const result = returned?.packet.result;
  const fields = Object.entries(isObject(result) ? result : {}).filter(
    ([, each]) => typeof each !== "object" && String(each).length <= LONGEST_FINDING,
  );
  const inWords = (each: Json) => (typeof each === "boolean" ? (each ? "yes" : "no") : textOf(each));
  const shown = fields.map(
    ([name, each]) => html`<span>${name}: <strong>${prose(inWords(each))}</strong></span> `,
  );
  return shown.length > 0 && html`<span class="meta">${shown}</span>`;
}

const linkTo = (handoffId: string) => html`<a href="#${handoffId}">${handoffId}</a>`;

function toRole(handoff: RoleHandoff, cite: Cite, workflow?: Workflow) {
  const { sent, returned, refusal, setback } = handoff;
  const continues = sent?.envelope.continues;
  const interim = returned && interimInWords(returned);
  const sections: Record<string, Content> = {
    Sent: sent && whatWasSent(handoff, sent, cite, workflow),
    "Left out": sent && !continues && whatWasLeftOut(sent),
    Rounds: transcript(returned?.rounds),
    Corrections: transcript(returned?.corrections),
    "Came back": (returned || refusal) && whatCameBack(handoff),
    "Why the run went on": handoff.wentOn && prose(handoff.wentOn),
  };
  return {
    gist:
      setback?.why ||
      (interim && capitalised(interim)) ||
      returned?.packet.summary ||
      (continues && returned?.packet.reply) ||
      sent?.envelope.goal,
    note:
      sent &&
      `${continues ? "Packet and tail" : "Packet"} ${counted(sent.contextTokens, "token")}, history ${figure(sent.historyTokens)}`,
    sections,
  };
}

function whatWasSent(
  { raisedPrivilege }: RoleHandoff,
  { envelope, appended }: Sent,
  cite: Cite,
  workflow?: Workflow,
) {
  return definitions({
    Goal: prose(envelope.goal),
    Why: html`${prose(envelope.why)} <span class="quiet">(${words(envelope.trigger)})</span>`,
    Facts: factGroups(envelope.facts, cite, workflow),
    Results: Object.keys(envelope.results).join(", "),
    Constraints: bullets(envelope.constraints.map(prose)),
    May: envelope.allowedActions.join(", "),
    "Raised privilege": raisedPrivilege && privilegeInWords(raisedPrivilege),
    "Done when": bullets(envelope.doneWhen),
    Packet: envelope.continues
      ? html`That of ${linkTo(envelope.continues)}, with all that has been appended and answered since`
      : envelope.context &&
        html`<details><summary>As the role read it</summary><pre>${envelope.context}</pre></details>`,
    Appended: transcript(appended),
  });
}

/** Messages to and from a role's model, each exactly as it was sent. */
function transcript(messages: readonly SentMessage[] = []): Content {
  // A browser drops the first line break in a `pre`, which must not be one of the text's own.
  const items = messages.map(
    (each) => html`<li><small>${senderOf(each)}</small><pre>${`\n${contentOf(each)}`}</pre></li>`,
  );
  return items.length > 0 && html`<ol class="transcript">${items}</ol>`;
}

function whatWasLeftOut({ envelope, leftOut, omitted = [] }: Sent): Content {
  const reasons = Object.entries(leftOut).map(([reason, count]) => {
    const examples = omitted.filter((each) => each.reason === reason).map(({ text }) => prose(text));
    const some = examples.length > 0 && examples.length < count && ", such as:";
    return [capitalised(reason), [counted(count, "item"), some, bullets(examples)]];
  });
  const total = Object.values(leftOut).reduce((sum, count) => sum + count, 0);
  if (total === 0) return "Nothing.";
  const all = `${sessionUrl(envelope.sessionId)}/left-out/${encodeURIComponent(envelope.handoffId)}`;
  return [
    definitions(Object.fromEntries(reasons)),
    total > omitted.length && html`<p><a href="${all}">List all ${figure(total)}</a></p>`,
  ];
}

function whatCameBack({ returned, refusal, review }: RoleHandoff): Content {
  const packet = returned?.packet;
  const reads = returned?.reads.map(
    ({ name, args, error }) => html`<code>${name} ${args}</code> ${error && prose(error)}`,
  );
  return definitions({
    Refused: refusal && prose(failedCheckInWords(refusal)),
    Outcome: returned && prose(capitalised(returnInWords(returned))),
    Result: packet && packet.result !== null && value(packet.result),
    Read: bullets(reads),
    Lacks: bullets(packet?.missing.map(prose)),
    Risks: packet && bullets([...packet.risks, ...packet.uncertainties].map(prose)),
    Proposes: bullets(packet?.effects.map(({ name, args }) => html`<code>${name} ${textOf(args)}</code>`)),
    Reply: packet?.reply && prose(packet.reply),
    Review: review && (review.passed ? "Passed" : ["Failed", bullets(review.problems.map(prose))]),
  });
}

function toStaff({ escalation, why, claims, refusals, decided, wentOn }: StaffHandoff) {
  const clarity = decided?.decision.clarity;
  const sections: Record<string, Content> = {
    Sent:
      escalation &&
      definitions({
        Question: html`<a href="${questionUrl(escalation.id)}">${prose(escalation.question)}</a>`,
        Why: why && prose(why),
        Recommended: prose(escalation.recommendation),
      }),
    "Came back":
      (decided || claims.length + refusals.length > 0) &&
      definitions({
        Claimed: bullets(claims.map((claim) => html`${who(claim)}, ${time(claim.at)}`)),
        Refused: bullets(refusals.map(refusalInWords)),
        Decision: decided && decisionInWords(decided, escalation),
        Clarity: clarity && `${clarity} of 5`,
      }),
    "Why the run went on": wentOn && prose(wentOn),
  };
  return {
    gist: escalation && headingOf(escalation),
    note: decided && `${who(decided)} ${pastTenseOf(decided.decision, escalation)}`,
    sections,
  };
}
