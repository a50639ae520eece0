import type { Material } from "./material.js";
import type { ToolRecord, ToolResult } from "./records.js";
import { remembered } from "./remembered.js";
import { MIN_SCORE, RECENT_TURNS, RULES, recency } from "./rules.js";
import { countShared, isId, isIdentifier, termsOf } from "./terms.js";
import { closeness, ON_TOPIC, type Topic, termsOfFact } from "./topic.js";

/** A sentence, a fact or the goal, and how much it counts, from 0 to 1. */
interface Mention {
  terms: ReadonlySet<string>;
  weight: number;
  /** An aside is off the topic, and names no id or exact amount. It counts only for tools on the topic. */
  isAside?: boolean;
}

/** An identifier is worth this many words. */
const IDENTIFIER_WORTH = 3;
/** One shared word may be chance. This many are not. */
const SURE_MATCH = 2;
/** Rows that share a term each get more than an even part of it, since "both lamps" means each of them. */
const SHARING = 0.7;
/** This many mentions are read, and a term with more holders is skipped, which bounds the work in a long session. */
const WORK_LIMIT = 200;

/**
 * How well the talk, the user's facts and the goal describe each record, from 0 to 1. Each term of a mention goes
 * to the records of a list that match the whole mention best. So "the black one with the adapter" points to one
 * row, and "black" alone is spread over many.
 */
export function matchRecords(material: Material, goal: string, topic: Topic): Map<ToolRecord, number> {
  const matches = new Map<ToolRecord, number>();
  if (material.results.length === 0) return matches;
  const asked = material.turns
    .flatMap(({ role, excerpts }) => (role === "user" ? excerpts : []))
    .filter(({ terms }) => closeness(terms, topic) >= ON_TOPIC);
  const wordsOnTopic = new Set([...topic.weights.keys(), ...asked.flatMap(({ terms }) => [...terms])]);
  const side = new Set(
    material.results
      .filter((result) => isSideLookUp(result, wordsOnTopic))
      .map(({ artifact }) => artifact.id),
  );
  const holdersOf = holderFinder(material.results, side, topic);

  for (const { terms, weight, isAside } of mentionsIn(material, goal, topic)) {
    const held = [...terms].filter((term) => holdersOf(term).length > 0);
    if (RULES.bareNumbers > 0 && held.every((term) => /^\d{1,2}$/.test(term))) continue;
    const fit = new Map<ToolRecord, number>();
    for (const term of held) for (const record of holdersOf(term)) add(fit, record, worthOf(term));

    const evidence = new Map<ToolRecord, number>();
    for (const term of held) {
      // A record that fits half as well as another gets a sixteenth as much.
      const pull = (record: ToolRecord) => (fit.get(record) ?? 0) ** 4;
      const totals = new Map<string, number>();
      for (const record of holdersOf(term)) add(totals, record.list, pull(record));
      for (const record of holdersOf(term)) {
        // A term of the call helps to choose among results, but says nothing for one row against another.
        if (record.parent && !record.terms.has(term)) continue;
        add(evidence, record, worthOf(term) * (pull(record) / (totals.get(record.list) ?? 1)) ** SHARING);
      }
    }
    // Mentions add up as squares, so that many vague ones do not outweigh one exact one.
    for (const [record, sum] of evidence) {
      if (side.has(record.source) && (isAside || (fit.get(record) ?? 0) < SURE_MATCH)) continue;
      const match = weight * Math.min(1, sum / SURE_MATCH) ** 2;
      matches.set(record, Math.min(1, Math.hypot(matches.get(record) ?? 0, match)));
    }
  }
  return matches;
}

function mentionsIn({ facts, turns }: Material, goal: string, topic: Topic): Mention[] {
  const said = turns.flatMap((turn) =>
    turn.excerpts.flatMap(({ role, age, terms, identifiers, parent }) => {
      const weight = recency(age) * (role === "assistant" && parent ? 1 - RULES.listedOnly : 1);
      // However long ago the user named a record for this topic, it is worth spare room.
      const least = role === "user" && identifiers.some(isId) ? 2 * MIN_SCORE : 0;
      if (closeness(terms, topic) >= ON_TOPIC) return { terms, weight: Math.max(weight, least) };
      if (age >= RECENT_TURNS) return [];
      // An amount can recur by chance, so it counts only in a message that touches the topic.
      const isExact = [...terms].some(isIdentifier) && countShared(turn.terms, topic.weights) > 0;
      return { terms, weight, isAside: !isExact && !identifiers.some(isId) };
    }),
  );
  // A confirmed fact comes from a result, and would only point back at it.
  const stated = facts.filter(({ standing }) => standing === "stated");
  return [
    ...said,
    ...stated.map((fact) => ({ terms: termsOfFact(fact), weight: RULES.knownWords })),
    { terms: termsOf(goal), weight: 1 },
  ].slice(-WORK_LIMIT);
}

/** Whether the name of a result's tool shares no word with the topic, or with what the user has said on it. */
function isSideLookUp(result: ToolResult, wordsOnTopic: ReadonlySet<string>): boolean {
  return RULES.sideLookUp > 0 && countShared(indexOf(result).toolTerms, wordsOnTopic) === 0;
}

/** Gives the records that hold a term, among all of `results`. */
function holderFinder(
  results: readonly ToolResult[],
  side: Set<string>,
  topic: Topic,
): (term: string) => ToolRecord[] {
  const indexes = results.map((result) => {
    const ignored = side.has(result.artifact.id)
      ? result.keys.filter((key) => topic.weights.get(key) !== 1)
      : [];
    return { holders: indexOf(result).holders, ignored };
  });
  const known = new Map<string, ToolRecord[]>();
  return (term) => {
    let all = known.get(term);
    if (all) return all;
    const searched = topic.isBackground(term) ? [] : indexes;
    all = searched.flatMap(({ holders, ignored }) =>
      ignored.includes(term) ? [] : (holders.get(term) ?? []),
    );
    known.set(term, all.length > WORK_LIMIT ? all.filter(({ parent }) => !parent) : all);
    return known.get(term) ?? [];
  };
}

/** The records of a result by term. Each of them holds the terms of the call and of the head too. */
const indexOf = remembered(({ artifact, records, head, argumentTerms }: ToolResult) => {
  const shared = new Set([...head.terms, ...argumentTerms]);
  const holders = new Map([...shared].map((term) => [term, records]));
  for (const record of records) {
    for (const term of record.terms) {
      if (!holders.has(term)) holders.set(term, [record]);
      else if (!shared.has(term)) holders.get(term)?.push(record);
    }
  }
  return { holders, toolTerms: termsOf(artifact.name) };
});

function worthOf(term: string): number {
  return isIdentifier(term) ? IDENTIFIER_WORTH : 1;
}

function add<Key>(sums: Map<Key, number>, key: Key, amount: number): void {
  sums.set(key, (sums.get(key) ?? 0) + amount);
}
