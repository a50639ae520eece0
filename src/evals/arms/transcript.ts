import { type Artifact, latestDrafts, refTo } from "../../contracts/artifact.js";
import type { Context, ContextRequest, Memory } from "../../contracts/context-policy.js";
import { coveredBy } from "../../contracts/fact.js";
import type { Message } from "../../contracts/message.js";
import { currentFacts } from "../../packets/facts.js";
import { groupBy } from "../../packets/group-by.js";
import { renderHistory } from "../../packets/history.js";
import { oneLine } from "../../packets/one-line.js";
import { renderFact } from "../../packets/render-facts.js";
import { nameDraft } from "../../packets/render-packet.js";
import { countTokens } from "../../packets/tokens.js";

/** A message, with the artifact that holds it if it is a tool's result. */
export type Line = Message & { artifact?: Artifact };

/** A message and the results of its calls. Arms keep or drop these whole, so no result loses its call. */
export type Exchange = Line[];

/** The history as one shared chat would hold it: the messages, and the calls that roles made in between. */
export function exchangesIn({ messages, artifacts }: Memory): Exchange[] {
  const results = groupBy(
    artifacts.filter(({ kind }) => kind === "tool_result"),
    ({ position }) => position,
  );
  const exchanges: Exchange[] = [];
  for (let position = 0; position <= messages.length; position += 1) {
    const here = results.get(position) ?? [];
    exchanges.push(...here.filter(({ author }) => author !== null).map(fetched));

    const message = messages[position];
    if (!message || message.role === "system") continue;
    const line = { ...message, artifact: here.find(({ author }) => author === null) };
    const answered = message.role === "tool" && exchanges.at(-1);
    if (answered) answered.push(line);
    else exchanges.push([line]);
  }
  return exchanges;
}

function fetched(artifact: Artifact): Exchange {
  const { id, name, args, content } = artifact;
  return [
    { role: "assistant", text: "", toolCalls: [{ id, name, args }] },
    { role: "tool", text: content, artifact },
  ];
}

/**
 * A context that shows `past` where a packet would stand. So that a baseline gets a fair run, the ack sees the
 * same facts, and the receiver is still told what no history holds: results, effects, drafts, staff's answers.
 */
export function contextShowing(past: string | readonly Line[], request: ContextRequest): Context {
  const { memory, needs, mustCarry, now } = request;
  const facts = coveredBy([...needs.required, ...needs.optional], currentFacts(memory.facts, now));
  const unsaid = facts.filter(({ source }) => source.kind === "context" || source.kind === "decision");
  const drafts = latestDrafts(memory.artifacts);
  const sections = [
    { heading: "Confirmed by the caller or by staff", lines: unsaid.map(renderFact) },
    { heading: "Drafts", lines: drafts.map(nameDraft) },
    ...mustCarry,
  ].flatMap(({ heading, lines }) =>
    lines.length > 0 ? [`## ${heading}`, ...lines.map((line) => `- ${oneLine(line)}`)] : [],
  );

  const text = [typeof past === "string" ? past : renderHistory(past), ...sections].join("\n");
  const shown = typeof past === "string" ? [] : past.flatMap(({ artifact }) => artifact ?? []);
  const artifactRefs = [...shown, ...drafts].map(refTo);
  return { text, tokens: countTokens(text), facts, artifactRefs, verdicts: [] };
}
