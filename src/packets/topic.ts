import type { ContextRequest } from "../contracts/context-policy.js";
import type { Fact } from "../contracts/fact.js";
import { isObject, leavesOf } from "../contracts/json.js";
import { INPUT_LIMITS } from "../contracts/limits.js";
import { type Excerpt, isPleasantry, isQuestion, isYesOrNo, type Turn } from "./excerpts.js";
import type { Material } from "./material.js";
import type { ToolRecord } from "./records.js";
import { remembered } from "./remembered.js";
import { RECENT_TURNS, RULES } from "./rules.js";
import { countShared, isIdentifier, termsOf } from "./terms.js";

/** What a handoff is about. */
export interface Topic {
  /** A weight from 0 to 1 for each term. Those of the goal, the tools and the latest exchange have 1. */
  weights: Map<string, number>;
  /** The user's newest message, what it answers, and whatever was said since. */
  exchange: Set<Excerpt>;
  /** The message that the user's newest says yes or no to, if it does. */
  proposal: Excerpt[];
  /** For each term, how many messages from before the recent turns hold it. */
  uses: Map<string, number>;
  isBackground(term: string): boolean;
  /** The words of a record's fields that could fill a parameter of the receiver's tools. */
  argumentsIn(record: ToolRecord): string[];
}

/** The closeness of one term of the topic among two, or two among eight. A word shared by chance is below it. */
export const ON_TOPIC = 0.7;

export function findTopic({ facts, turns, results }: Material, { goal, tools }: ContextRequest): Topic {
  const older = turns.filter(({ age }) => age >= RECENT_TURNS);
  const uses = new Map<string, number>();
  for (const { terms } of older) for (const term of terms) uses.set(term, (uses.get(term) ?? 0) + 1);
  const often = Math.max(RULES.backgroundWords || Number.POSITIVE_INFINITY, older.length / 6);

  const parameters = tools.flatMap((tool) => parametersIn(tool.parameters, 0));
  const newest = turns.findLastIndex(({ role }) => role === "user");
  const answered = turns[newest]?.excerpts.some(isYesOrNo) ? turns[newest - 1] : undefined;
  const topic: Topic = {
    weights: new Map(),
    exchange: new Set(),
    proposal: answered?.role === "assistant" ? answered.excerpts.filter((each) => !isPleasantry(each)) : [],
    uses,
    isBackground: (term) => (uses.get(term) ?? 0) >= often && !isIdentifier(term),
    argumentsIn: argumentFinder(parameters.map(({ name }) => termsOf(name))),
  };
  const named = [goal, ...tools.map(({ name }) => name), ...parameters.flatMap(Object.values)];
  addTerms(topic, termsOf(named.join(" ")), 1);
  for (const fact of facts) addTerms(topic, termsOfFact(fact), RULES.knownWords);

  const hasBearings = results.length > 0 || turns.some(({ terms }) => countShared(terms, topic.weights) > 0);
  topic.exchange = new Set(latestExchange(turns, newest, hasBearings ? 0 : RULES.reachBack));
  for (const { terms } of topic.exchange) addTerms(topic, terms, 1);
  return topic;
}

export function addTerms({ weights, isBackground }: Topic, terms: Iterable<string>, weight: number): void {
  for (const term of terms) {
    if (weight > (weights.get(term) ?? 0) && !isBackground(term)) weights.set(term, weight);
  }
}

/** How much of a text is about the topic. An identifier counts twice, since it is never shared by chance. */
export function closeness(terms: ReadonlySet<string>, { weights }: Topic): number {
  let shared = 0;
  let words = 0;
  for (const term of terms) {
    const weight = weights.get(term);
    if (weight) shared += isIdentifier(term) ? 2 * weight : weight;
    // Of the overlapping pairs in Chinese, every other one straddles two words.
    words += term.charCodeAt(0) >= 0x3000 ? 0.5 : 1;
  }
  return shared / Math.sqrt(Math.max(words, 1));
}

export const termsOfFact = remembered(
  ({ key, subject, value }: Fact): ReadonlySet<string> =>
    termsOf([key.replaceAll(".", " "), subject ?? "", ...leavesOf(value)].join(" ")),
);

const REQUEST = /\b(?:please|let me know)\b|请/i;

function latestExchange(turns: readonly Turn[], newest: number, minTerms: number): Excerpt[] {
  const before = turns[newest - 1];
  const isAnswer =
    before?.role === "assistant" &&
    (before.excerpts.some((each) => isQuestion(each) || REQUEST.test(each.text)) ||
      turns[newest]?.excerpts.some(isYesOrNo));
  let start = Math.max(isAnswer ? newest - 1 : newest, 0);
  const termsFrom = (at: number) => new Set(turns.slice(at).flatMap(({ terms }) => [...terms])).size;
  while (start > Math.max(newest - 2 * RECENT_TURNS, 0) && termsFrom(start) < minTerms) start -= 1;
  return turns.slice(start).flatMap(({ excerpts }) => excerpts.filter((each) => !isPleasantry(each)));
}

/** The parameters in a tool's schema, nested ones included, each with the values that it may take. */
function parametersIn(schema: unknown, depth: number): { name: string; choices: string }[] {
  if (typeof schema !== "object" || schema === null || depth > INPUT_LIMITS.nesting) return [];
  const properties = isObject(schema) && isObject(schema.properties) ? schema.properties : {};
  const own = Object.entries(properties).map(([name, property]) => ({
    name,
    choices: isObject(property) ? leavesOf(property.enum).join(" ") : "",
  }));
  return [...own, ...Object.values(schema).flatMap((inner) => parametersIn(inner, depth + 1))];
}

/** A field fits a parameter by its name: `sku` fits `sku`, and the `id` of `lines` fits `new_line_ids`. */
function argumentFinder(parameters: readonly Set<string>[]): Topic["argumentsIn"] {
  if (parameters.length === 0) return () => [];
  const known = new Map<string, boolean>();
  const fits = (field: string) => {
    if (!known.has(field)) {
      const terms = termsOf(field);
      known.set(
        field,
        parameters.some((name) => name.size > 0 && countShared(name, terms) >= Math.min(name.size, 2)),
      );
    }
    return known.get(field);
  };
  return remembered(({ path, fields }: ToolRecord) =>
    fields.flatMap(([name, value]) =>
      typeof value !== "object" && fits(`${path} ${name}`) ? [...termsOf(String(value))] : [],
    ),
  );
}
