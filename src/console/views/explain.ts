import { html } from "hono/html";
import { type Escalation, labelOf, partiesTo } from "../../contracts/escalation.js";
import type { FailureType } from "../../contracts/return-packet.js";
import { bullets, type Content, definitions, prose } from "./parts.js";
import { inPlainWords } from "./text.js";

// A question's own text is exact, and written for whoever built the workflow. These words are for whoever decides.

const TRY_AGAIN = "Trying again may be enough. If it stops again, tell whoever runs this system.";
const NEEDS_MENDING = "Whoever runs this system has to mend that. Then try again, or take over now.";

/** What each type of failure means, and what staff can do about it. */
const FAILURES: Record<FailureType, [what: string, advice: string]> = {
  missing_information: ["lacks some information", "Answer with what is missing."],
  needs_judgement: ["needs a person's judgement", "Answer with what should be done."],
  not_authorised: ["tried something that it may not do", "Take over. Allow it only if the work needs it."],
  wrong_role: ["was given work that is not its own", "Take over, and choose the step that comes next."],
  tool_failure: ["could not get an answer from another system", TRY_AGAIN],
  model_failure: ["got no usable answer from the AI model", TRY_AGAIN],
  model_refusal: ["was refused by the AI model", "Read the conversation, and take over or give up."],
  model_setup: ["cannot use the AI model as it is set up", NEEDS_MENDING],
  role_error: ["broke down", TRY_AGAIN],
  broken_contract: ["did work that failed its checks", "Answer with what to do differently, or take over."],
  stale_handoff: ["took too long", TRY_AGAIN],
  effects_unsettled: ["waits for an earlier action to end", "Settle that action's question, and try again."],
  over_budget: ["was given more than it can read", NEEDS_MENDING],
};

export function headingOf(escalation: Escalation): string {
  const { reason, question, failure, assignment, effect } = escalation;
  if (reason === "in_doubt" && effect) return `${labelOf(effect)}: did it go through?`;
  if (reason === "stuck") {
    const step = assignment ? `The “${inPlainWords(assignment.role)}” step` : "The assistant";
    return `${step} ${failure ? FAILURES[failure][0] : "has stopped before finishing"}`;
  }
  const parties = partiesTo(escalation).map(({ role }) => inPlainWords(role));
  return parties.length > 1 ? `${new Intl.ListFormat("en").format(parties)} disagree` : question;
}

export function adviceOn({ reason, failure, effect, recommendation }: Escalation): Content {
  if (reason === "in_doubt")
    return html`Look in the system that it acts on, by the details on this page or by the reference
      <code class="reference">${effect?.id}</code>. Answer only once you know.`;
  if (reason !== "stuck") return prose(recommendation);
  return failure ? FAILURES[failure][1] : "Try again to let it work on, take over to steer it, or give up.";
}

/** What has led to a question that is no plain approval. */
export function explanation({ reason, question, about, envelope }: Escalation): Content {
  const card = (title: string, content: Content) =>
    html`<section class="card stack"><h2>${title}</h2>${content}</section>`;
  if (reason === "conflict") {
    return card("What this is about", [
      html`<p class="lead">${prose(about ?? envelope.goal)}</p>`,
      html`<p class="quiet">${prose(question)}</p>`,
    ]);
  }
  if (reason === "in_doubt") {
    return card("What happened", [
      html`<p class="lead">This was started, and no word came back that it had worked. It may have gone through all
        the same, so it is not tried again.</p>`,
      definitions({ "What is known": prose(envelope.why) }),
    ]);
  }
  return (
    reason === "stuck" &&
    card("What happened", [
      html`<p class="lead">The assistant works on a request in steps, and cannot go on without a person.</p>`,
      definitions({
        "Its job": prose(envelope.goal),
        "What it reports": prose(envelope.why),
        "Staff's rules": bullets(envelope.constraints.map(prose)),
      }),
    ])
  );
}
