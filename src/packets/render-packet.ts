import type { Artifact } from "../contracts/artifact.js";
import type { Section } from "../contracts/context-policy.js";
import { type Fact, Standing } from "../contracts/fact.js";
import type { Excerpt } from "./excerpts.js";
import type { Item, Material } from "./material.js";
import { oneLine } from "./one-line.js";
import type { ToolRecord } from "./records.js";
import { renderFact } from "./render-facts.js";
import { renderResult } from "./render-records.js";
import { countTokens } from "./tokens.js";

const FACT_HEADINGS: Record<Standing, string> = {
  confirmed: "Confirmed facts",
  stated: "Stated by the user",
  hypothesis: "Guesses (unverified)",
};

const SPEAKERS = { user: "user", assistant: "assistant (unverified)" };

/**
 * Gives the lines of the packet that carries some of `candidates`. Baton's own characters start each line, so outside
 * text can forge no heading or fact.
 */
export function packetRenderer(
  { facts, results, turns }: Material,
  candidates: ReadonlySet<Item>,
  sections: readonly Section[],
) {
  const isCandidate = (item: Item) => candidates.has(item);
  const calls = results
    .filter(({ head }) => isCandidate(head))
    .map((result) => ({
      head: result.head,
      render: unlessSame((shown: ToolRecord[]) => renderResult(result, shown)),
      records: result.records.filter(isCandidate),
    }));
  const messages = turns
    .map(({ excerpts }) => excerpts.filter(isCandidate))
    .filter((turn) => turn.length > 0)
    .map((turn) => ({
      turn,
      render: unlessSame((shown: Excerpt[]) => `- ${renderExcerpts(shown)}`),
    }));
  const closing = sections.flatMap(({ heading, lines }) =>
    under(
      oneLine(heading),
      lines.map((line) => `- ${oneLine(line)}`),
    ),
  );

  return (carried: ReadonlySet<Item>): string[] => {
    const isCarried = (item: Item) => carried.has(item);
    const shownCalls = calls.filter(({ head }) => isCarried(head));
    const shownMessages = messages.filter(({ turn }) => turn.some(isCarried));
    return [
      ...renderFacts(facts.filter(isCarried)),
      ...under(
        "Tool results",
        shownCalls.flatMap(({ records, render }) => render(records.filter(isCarried))),
      ),
      ...under(
        "Conversation (excerpts)",
        shownMessages.map(({ turn, render }) => render(turn.filter(isCarried))),
      ),
      ...closing,
    ];
  };
}

function renderFacts(facts: readonly Fact[]): string[] {
  return Standing.options.flatMap((standing) =>
    under(
      FACT_HEADINGS[standing],
      facts.filter((fact) => fact.standing === standing).map((fact) => `- ${renderFact(fact)}`),
    ),
  );
}

/** Filling a packet tries some twenty that differ by an item or two, so most of each was rendered for the last. */
function unlessSame<Some, Text>(render: (items: Some[]) => Text): (items: Some[]) => Text {
  let last: { items: Some[]; text: Text } | undefined;
  return (items) => {
    const isSame = last?.items.length === items.length && last.items.every((item, at) => item === items[at]);
    if (!last || !isSame) last = { items, text: render(items) };
    return last.text;
  };
}

/** Sentences of one message after their speaker, with `…` where some between them are left out. */
export function renderExcerpts(excerpts: readonly Excerpt[]): string {
  const parts = excerpts.map(({ role, place, text }, index) => {
    const isBeforeGap = (excerpts[index + 1]?.place ?? 0) > place + 1;
    return `${index === 0 ? `${SPEAKERS[role]}: ` : ""}${isBeforeGap ? `${text.trimEnd()} … ` : text}`;
  });
  return oneLine(parts.join(""));
}

export function nameDraft({ id, version, content }: Artifact): string {
  return `${id}: version ${version}, ${countTokens(content)} tokens`;
}

function under(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [`## ${heading}`, ...lines] : [];
}
