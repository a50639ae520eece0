import type { ContextRequest } from "../contracts/context-policy.js";
import type { Excerpt, Turn } from "./excerpts.js";
import type { Item, Material } from "./material.js";
import type { ToolRecord } from "./records.js";
import { renderFact } from "./render-facts.js";
import { renderRecord } from "./render-records.js";
import { BYTES_PER_TOKEN, RULES } from "./rules.js";
import { scoreExcerpts } from "./score-excerpts.js";
import { scoreRecords } from "./score-records.js";
import { standingNeeds } from "./standing-needs.js";
import { countShared, termsOf } from "./terms.js";
import { addTerms, closeness, findTopic, type Topic, termsOfFact } from "./topic.js";

/** The items that bear on the request, the most useful first. What is unrelated is not in the list. */
export function rank(material: Material, request: ContextRequest): Item[] {
  const { turns } = material;
  const topic = findTopic(material, request);
  const ofRecords = scoreRecords(material, request, topic);
  for (const { terms } of ofRecords.keys()) addTerms(topic, terms, RULES.knownWords);
  const ofExcerpts = scoreExcerpts(turns, topic);

  const asked = turns.findLast(({ role }) => role === "user")?.excerpts ?? [];
  const newest = bestFirst(asked, (each) => ofExcerpts.get(each) ?? 0);
  // Greetings and thanks wait for spare room, unless they are all that the message holds.
  const said = newest.filter((each) => topic.exchange.has(each));
  const facts = bestFirst(material.facts.toReversed(), (fact) => closeness(termsOfFact(fact), topic));

  const room = (share: number) => share * request.budget * BYTES_PER_TOKEN;
  const lead = [
    ...upTo(room(RULES.newestMessage), said.length > 0 ? said : newest),
    ...upTo(room(RULES.goalInUsersWords), askingFor(request.goal, turns, topic)),
    ...upTo(room(RULES.standingNeeds), standingNeeds(turns, topic)),
    ...upTo(room(RULES.facts), facts),
    ...(upTo(room(RULES.wholeProposal), topic.proposal).length < topic.proposal.length ? [] : topic.proposal),
  ];
  const rest = mostUsefulFirst([...ofExcerpts, ...ofRecords], lead, topic);
  return [...new Set([...lead, ...rest, ...newest.filter((each) => !said.includes(each)), ...facts])];
}

/** The user's sentences that the goal restates, newest first: it has at least three of their words, and half of them. */
function askingFor(goal: string, turns: readonly Turn[], { isBackground }: Topic): Excerpt[] {
  const wanted = new Set([...termsOf(goal)].filter((term) => !isBackground(term)));
  return turns
    .flatMap(({ role, excerpts }) => (role === "user" ? excerpts : []))
    .filter(({ terms }) => countShared(terms, wanted) >= Math.max(3, terms.size / 2))
    .reverse();
}

function bestFirst<Some>(items: readonly Some[], scoreOf: (item: Some) => number): Some[] {
  return items
    .map((item) => ({ item, score: scoreOf(item) }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}

/** The first of `items`, as long as some of `bytes` are left. */
function upTo(bytes: number, items: readonly Item[]): Item[] {
  let left = bytes;
  return items.filter((item) => {
    if (left <= 0) return false;
    left -= bytesOf(item);
    return true;
  });
}

function bytesOf(item: Item): number {
  if (!("kind" in item)) return Buffer.byteLength(renderFact(item));
  return Buffer.byteLength(item.kind === "record" ? renderRecord(item) : item.text);
}

/** Takes items one by one, each time the one that adds most to `lead` and to those taken before it. */
function mostUsefulFirst(
  scored: [Excerpt | ToolRecord, number][],
  lead: readonly Item[],
  topic: Topic,
): Item[] {
  const carried = new Set(lead.flatMap((item) => [...("kind" in item ? item.terms : termsOfFact(item))]));

  /** It only ever falls as more is carried. */
  function novelty(item: Excerpt | ToolRecord): number {
    const { identifiers } = item;
    const known = identifiers.length > 0 ? countShared(identifiers, carried) / identifiers.length : 0;
    if (item.kind === "excerpt") return identifiers.length > 0 && known < 1 ? 1 + RULES.newIdentifier : 1;
    const wanted = topic.argumentsIn(item);
    return (
      1 - RULES.nothingNew * (wanted.length > 0 ? Number(wanted.every((term) => carried.has(term))) : known)
    );
  }

  const queue = scored.map(([item, score]) => {
    const base = score / bytesOf(item) ** RULES.shorterFirst;
    return { item, base, worth: base * novelty(item) };
  });
  queue.reverse().sort((a, b) => a.worth - b.worth);

  const order: Item[] = [];
  for (let best = queue.pop(); best; best = queue.pop()) {
    const worth = best.base * novelty(best.item);
    if (worth < best.worth) {
      queue.splice(queue.findLastIndex((other) => other.worth <= worth) + 1, 0, { ...best, worth });
      continue;
    }
    order.push(best.item);
    for (const term of best.item.terms) carried.add(term);
  }
  return order;
}
