import { html } from "hono/html";
import { sameValue } from "../../contracts/digest.js";
import type { TracedArgument } from "../../contracts/effect.js";
import { amountShown, labelOf, type ShownEffect } from "../../contracts/escalation.js";
import { type Fact, type Source, Standing } from "../../contracts/fact.js";
import type { Json } from "../../contracts/json.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { Workflow } from "../../contracts/workflow.js";
import { readable } from "../../ledger/events.js";
import { factInWords, factLabel } from "./labels.js";
import { type Content, type Markup, prose, sessionUrl, tag, toneOf, value } from "./parts.js";
import { figure } from "./text.js";

const BASIS: Record<TracedArgument["basis"], string> = {
  confirmed: "Confirmed",
  stated: "Stated",
  hypothesis: "Guessed",
  draft: "Draft",
  computed: "Not in the evidence",
};

const MEANING: Record<Standing, string> = {
  confirmed: "by a tool, the caller or staff",
  stated: "by the user, and not checked",
  hypothesis: "by a model, with no evidence",
};

const SOURCES_SHOWN = 3;
const LONGEST_IN_A_COLUMN = 120;

/** Says where a value came from. */
export type Cite = (source: Source) => Markup;

export function citing(sessionId: string, events: readonly LedgerEvent[]): Cite {
  const artifacts = [
    ...readable(events, "review.passed").flatMap(({ payload }) => payload.artifacts),
    ...readable(events, "handoff.sent").flatMap(({ payload }) => payload.envelope.artifactRefs),
  ];
  const names = new Map(artifacts.map(({ id, name }) => [id, name]));

  return ({ kind, id, quote, path }) => {
    const origin = {
      message: html`<a href="${sessionUrl(sessionId)}/history#${id}">message ${id.replace(/^m/, "")}</a>`,
      artifact: names.get(id) ?? `tool result ${id}`,
      context: "the caller's context",
      decision: `${id} (staff)`,
      model: `the model of ${id}`,
    }[kind];
    return html`<span class="source">${quote && html`<q><bdi>${quote}</bdi></q> `}${origin}${path && ` › ${path}`}</span>`;
  };
}

const isLetter = (basis: TracedArgument["basis"], given: Json) =>
  basis === "draft" ||
  (typeof given === "string" && (given.includes("\n") || given.length > LONGEST_IN_A_COLUMN));

export const argumentInWords = ({ value: given, text }: TracedArgument) =>
  text ? prose(text) : value(given);

/** What is at stake, or nothing if the effect has no amount and risks no money. */
export function amountInWords(effect: ShownEffect | null): string | undefined {
  const amount = amountShown({ effect });
  if (amount === undefined) return undefined;
  return effect?.amountText ?? (Number.isNaN(amount) ? "Unknown amount" : figure(amount));
}

export const changed = (from: Content, to: Content) =>
  html`${from && html`<del>${from}</del> → `}<ins>${to}</ins>`;

/** The effect exactly as it would run, each argument beside its evidence, and beside what was `asked` if that differs. */
export function effectCard(
  title: string,
  effect: ShownEffect,
  cite: Cite,
  { asked = effect, foot }: { asked?: ShownEffect; foot?: Content } = {},
): Markup {
  const rows = effect.arguments.map((argument) => {
    const { name, value: given, basis, sources } = argument;
    const was = asked.arguments.find((each) => each.name === name);
    const shown = argumentInWords(argument);
    return html`<tr ${isLetter(basis, given) && html`class="draft"`}>
      <th scope="row">${labelOf(argument)}</th>
      <td class="argument">${sameValue(was?.value, given) ? shown : changed(was && argumentInWords(was), shown)}</td>
      <td class="basis">
        ${tag(toneOf(basis), BASIS[basis])}
        <div>
          ${basis === "computed" && html`<span class="source">The role wrote it or worked it out.</span>`}
          ${basis !== "draft" && sources.slice(0, SOURCES_SHOWN).map(cite)}
        </div>
      </td>
    </tr>`;
  });
  const [before, amount] = [asked, effect].map(amountInWords);
  return html`<section class="card">
    <header>
      <h2>${title}</h2>
      ${effect.label ? html`<span>${effect.label}</span>` : html`<code>${effect.name}</code>`}
      ${amount && html`<span class="aside">At stake <b>${amount === before ? amount : changed(before, amount)}</b></span>`}
    </header>
    ${rows.length > 0 ? html`<table class="effect">${rows}</table>` : html`<p class="quiet">It takes no arguments.</p>`}
    ${foot}
  </section>`;
}

/** Facts under their standing, so that a guess never reads as a record. */
export function factGroups(facts: readonly Fact[], cite: Cite, workflow?: Workflow): Content {
  return Standing.options.map((standing) => {
    const own = facts.filter((fact) => fact.standing === standing);
    return (
      own.length > 0 &&
      html`<div class="standing ${toneOf(standing)}">
        <p><b>${BASIS[standing]}</b> <span class="quiet">${MEANING[standing]}</span></p>
        <ul>${own.map((fact) => factRow(fact, cite, workflow))}</ul>
      </div>`
    );
  });
}

function factRow(fact: Fact, cite: Cite, workflow?: Workflow): Markup {
  const { key, subject, source } = fact;
  return html`<li>
    <span title="${key}">${factLabel(key, workflow)} ${subject !== null && html`<bdi class="quiet">${subject}</bdi>`}</span>
    <div><b>${prose(factInWords(fact, workflow))}</b> ${cite({ ...source, path: undefined })}</div>
  </li>`;
}
