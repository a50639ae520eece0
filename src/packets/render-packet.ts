import type { Artifact } from "../contracts/artifact.js";
import type { Section } from "../contracts/context-policy.js";
import { Standing } from "../contracts/fact.js";
import type { Excerpt } from "./excerpts.js";
import type { Item, Material } from "./material.js";
import { oneLine } from "./one-line.js";
import { renderFact } from "./render-facts.js";
import { renderResult } from "./render-records.js";
import { countTokens } from "./tokens.js";

const FACT_HEADINGS: Record<Standing, string> = {
  confirmed: "Confirmed facts",
  stated: "Stated by the user",
  hypothesis: "Guesses (unverified)",
};

const SPEAKERS = { user: "user", assistant: "assistant (unverified)" };

/** The text of a packet. Baton's own characters start each line, so outside text can forge no heading or fact. */
export function renderPacket(
  material: Material,
  carried: ReadonlySet<Item>,
  sections: readonly Section[],
): string {
  const isCarried = (item: Item) => carried.has(item);
  const facts = material.facts.filter(isCarried);
  const factLines = Standing.options.flatMap((standing) =>
    under(
      FACT_HEADINGS[standing],
      facts.filter((fact) => fact.standing === standing).map((fact) => `- ${renderFact(fact)}`),
    ),
  );
  const results = material.results
    .filter(({ head }) => isCarried(head))
    .flatMap((result) => renderResult(result, result.records.filter(isCarried)));
  const messages = material.turns
    .filter((turn) => turn.some(isCarried))
    .map((turn) => `- ${renderExcerpts(turn.filter(isCarried))}`);
  return [
    ...factLines,
    ...under("Tool results", results),
    ...under("Conversation (excerpts)", messages),
    ...sections.flatMap(({ heading, lines }) =>
      under(
        heading,
        lines.map((line) => `- ${oneLine(line)}`),
      ),
    ),
  ].join("\n");
}

/** Sentences of one message after their speaker, with `…` where some between them are left out. */
export function renderExcerpts(excerpts: readonly Excerpt[]): string {
  const parts = excerpts.map(({ role, place, text }, index) => {
    if (index === 0) return `${SPEAKERS[role]}: ${text}`;
    return excerpts[index - 1]?.place === place - 1 ? text : ` … ${text}`;
  });
  return oneLine(parts.join(""));
}

export function nameDraft({ id, version, content }: Artifact): string {
  return `${id}: version ${version}, ${countTokens(content)} tokens`;
}

function under(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [`## ${oneLine(heading)}`, ...lines] : [];
}
