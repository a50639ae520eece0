import { latestDrafts, refTo } from "../contracts/artifact.js";
import { attaching } from "../contracts/attachment.js";
import {
  type Context,
  type ContextPolicy,
  type ContextRequest,
  OverBudgetError,
  type Verdict,
} from "../contracts/context-policy.js";
import { sameValue } from "../contracts/digest.js";
import { coveredBy, type Fact } from "../contracts/fact.js";
import { attachmentsFor } from "./attachments.js";
import { currentFacts } from "./facts.js";
import { fill, lineCounter } from "./fill.js";
import { groupBy } from "./group-by.js";
import { ancestorsOf, type Item, takeApart } from "./material.js";
import { rank } from "./rank.js";
import type { ToolRecord, ToolResult } from "./records.js";
import { nameDraft, packetRenderer } from "./render-packet.js";
import { explain } from "./verdicts.js";

/** A long chat may name any number of orders. The latest must travel, and the older compete like the rest. */
const MUST_CARRY_PER_KEY = 8;

export const packetPolicy: ContextPolicy = {
  name: "packet",
  build: (request) => compilePacket(request.receiver === "controller" ? withoutTraces(request) : request),
};

/** What roles have looked up since the user last wrote reaches the controller as their facts and summaries. */
function withoutTraces(request: ContextRequest): ContextRequest {
  const { messages, artifacts } = request.memory;
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const kept = artifacts.filter(
    ({ kind, author, position }) => kind === "draft" || !author || position <= asked,
  );
  return { ...request, memory: { ...request.memory, artifacts: kept } };
}

/** Must-carry content whole, then whatever else bears on the request, best first, while the budget lasts. */
export function compilePacket(request: ContextRequest): Context {
  const { memory, needs, mustCarry, budget, now } = request;
  const { all, live, stale } = takeApart(memory, now);
  const byKey = groupBy(coveredBy(needs.required, currentFacts(memory.facts, now)), ({ key }) => key);
  const required = new Set<Item>([...byKey.values()].flatMap((each) => each.slice(-MUST_CARRY_PER_KEY)));
  const facts = coveredBy([...needs.required, ...needs.optional], live.facts);
  const drafts = latestDrafts(memory.artifacts);
  const sections = [{ heading: "Drafts", lines: drafts.map(nameDraft) }, ...mustCarry];

  const sides = groupBy(facts, topicOf);
  /** `items`, with the must-carry facts and with whatever each item cannot travel without. */
  const complete = (items: readonly Item[]) => {
    const carried = new Set([...required, ...items]);
    for (const item of [...carried]) {
      const companions =
        "kind" in item ? ancestorsOf(item) : (sides.get(topicOf(item))?.slice(-MUST_CARRY_PER_KEY) ?? []);
      for (const companion of companions) if (!stale.has(companion)) carried.add(companion);
    }
    return carried;
  };
  const saidByFacts = new Set<Item>(recordsSaidBy(facts, live.results));
  const ranked = rank({ ...live, facts }, request).filter((item) => !saidByFacts.has(item));

  const render = packetRenderer(all, complete(ranked), sections);
  const count = lineCounter(memory.messages.at(-1) ?? memory);
  const cost = (items: readonly Item[]) => count(render(complete(items)));
  const needed = cost([]);
  if (needed > budget) throw new OverBudgetError(needed, budget);

  const carried = complete(fill(ranked, (items) => cost(items) <= budget));
  const lines = render(carried);

  const related = new Set(ranked);
  const reasonFor = (item: Item): Verdict["reason"] => {
    if (carried.has(item)) return required.has(item) ? "must-carry" : "relevant";
    if (related.has(item)) return "no room";
    return stale.get(item) ?? (!("kind" in item) || saidByFacts.has(item) ? "not needed" : "unrelated");
  };
  const carriedFacts = all.facts.filter((fact) => carried.has(fact));
  const cited = new Set(carriedFacts.flatMap(({ source }) => (source.kind === "artifact" ? source.id : [])));
  const drawnOn = all.results.filter(({ artifact, head }) => carried.has(head) || cited.has(artifact.id));
  const text = lines.join("\n");
  const sources = drawnOn.map(({ artifact }) => artifact);
  return {
    text,
    tokens: count(lines),
    facts: carriedFacts,
    artifactRefs: [...sources, ...drafts].map(refTo),
    ...attaching(attachmentsFor(memory, text, sources)),
    verdicts: explain(request, all, drafts, reasonFor),
  };
}

function topicOf({ key, subject }: Fact): string {
  return JSON.stringify([key, subject]);
}

/** The records that would only repeat the facts that were taken from them. */
function recordsSaidBy(facts: readonly Fact[], results: readonly ToolResult[]): ToolRecord[] {
  const bySource = groupBy(facts, ({ source }) => source.id);
  return results.flatMap(({ artifact, records }) => {
    const said = (bySource.get(artifact.id) ?? []).flatMap(({ subject, value }) => [subject, value].flat());
    const isSaid = (value: unknown) => said.some((each) => sameValue(each, value));
    if (said.length === 0) return [];
    return records.filter(
      ({ fields }) =>
        isSaid(Object.fromEntries(fields)) || fields.every(([, value]) => [value].flat().every(isSaid)),
    );
  });
}
