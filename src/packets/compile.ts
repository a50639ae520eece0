import { refTo } from "../contracts/artifact.js";
import {
  type Context,
  type ContextPolicy,
  type ContextRequest,
  OverBudgetError,
} from "../contracts/context-policy.js";
import { covers, type Fact } from "../contracts/fact.js";
import { currentFacts } from "./facts.js";
import { oneLine } from "./one-line.js";
import { renderFact } from "./render-facts.js";
import { countTokens } from "./tokens.js";

export const packetPolicy: ContextPolicy = { name: "packet", build: compilePacket };

const HEADINGS = {
  confirmed: "Confirmed facts",
  stated: "Stated by the user",
  hypothesis: "Guesses (unverified)",
};

export function compilePacket({ memory, needs, mustCarry, budget, now }: ContextRequest): Context {
  const current = currentFacts(memory.facts, now);
  const covered = (patterns: readonly string[]) =>
    current.filter(({ key }) => patterns.some((p) => covers(p, key)));
  const drafts = [
    ...new Map(memory.artifacts.filter((a) => a.kind === "draft").map((a) => [a.id, a])).values(),
  ];
  const render = (facts: Fact[], said: string[]) =>
    [
      ...Object.entries(HEADINGS).map(([standing, heading]) => ({
        heading,
        lines: facts.filter((fact) => fact.standing === standing).map(renderFact),
      })),
      {
        heading: "Drafts",
        lines: drafts.map(
          (d) => `${d.id}: ${d.name}, version ${d.version}, ${countTokens(d.content)} tokens`,
        ),
      },
      { heading: "Conversation (excerpts)", lines: said },
      ...mustCarry,
    ]
      .filter(({ lines }) => lines.length > 0)
      .flatMap(({ heading, lines }) => [`## ${heading}`, ...lines.map((line) => `- ${oneLine(line)}`)])
      .join("\n");

  let facts = covered(needs.required);
  const needed = countTokens(render(facts, []));
  if (needed > budget) throw new OverBudgetError(needed, budget);
  for (const fact of covered(needs.optional)) {
    if (!facts.includes(fact) && countTokens(render([...facts, fact], [])) <= budget)
      facts = [...facts, fact];
  }
  const said = [`user: ${memory.messages.findLast(({ role }) => role === "user")?.text ?? ""}`];
  const text = countTokens(render(facts, said)) <= budget ? render(facts, said) : render(facts, []);
  return { text, tokens: countTokens(text), facts, artifactRefs: drafts.map(refTo), verdicts: [] };
}
