import { digest } from "../contracts/digest.js";
import type { Fact } from "../contracts/fact.js";
import { leavesOf, textOf } from "../contracts/json.js";
import type { Time } from "../contracts/time.js";
import type { Excerpt } from "./excerpts.js";
import { currentFacts, statusAmong, stillHolds } from "./facts.js";
import type { Item, Material } from "./material.js";
import { occurs } from "./occurs.js";
import { oneLine } from "./one-line.js";
import type { ToolResult } from "./records.js";
import { remembered } from "./remembered.js";
import { isIdentifier } from "./terms.js";

export type Staleness = "superseded" | "expired";

/** The facts that no longer hold, and every sentence, record and fact that would bring one back. */
export function findStale({ facts, turns, results }: Material, now: Time): Map<Item, Staleness> {
  const statusOf = statusAmong(facts, now);
  const current = currentFacts(facts, now);
  const stale = new Map<Item, Staleness>();
  const lapsed: Lapsed[] = [];
  for (const fact of facts) {
    const why = statusOf(fact);
    if (why === "current") continue;
    stale.set(fact, why);
    if (fact.value !== null && !stillHolds(fact, current)) lapsed.push(describe(fact, why, current));
  }
  const corrected = lapsed.flatMap((each) => each.corrected);
  const isCorrected = (value: unknown) => corrected.some((old) => occurs(old, textOf(value)));

  for (const fact of current) if (isCorrected(fact.subject ?? "")) stale.set(fact, "superseded");

  const replaced = replacedResults(results);
  const lapsedSources = new Map(lapsed.map(({ fact, why }) => [fact.source.id, why]));
  for (const result of results) {
    const outdated = replaced.has(result) || result.args.some(([, value]) => isCorrected(value));
    const why = outdated ? "superseded" : lapsedSources.get(result.artifact.id);
    if (why) for (const record of result.records) stale.set(record, why);
  }

  if (lapsed.length === 0) return stale;
  // What the assistant went on to say about the wrong order was said about the wrong order too.
  for (const { excerpts } of turns.filter(({ role, age }) => role === "assistant" && age > 1)) {
    if (excerpts.some(({ text }) => isCorrected(text)))
      for (const each of excerpts) stale.set(each, "superseded");
  }
  for (const excerpt of turns.flatMap(({ excerpts }) => excerpts)) {
    // The user's newest words are carried even if they name the value that they correct.
    if (excerpt.role === "user" && excerpt.age === 0) continue;
    const inherited = excerpt.parent && excerpt.terms.size <= 2 ? stale.get(excerpt.parent) : undefined;
    const why = lapsed.find((each) => bringsBack(excerpt, each))?.why ?? inherited;
    if (why) stale.set(excerpt, why);
  }
  return stale;
}

interface Lapsed {
  fact: Fact;
  why: Staleness;
  /** Its values that no current fact has. */
  values: string[];
  /** Those of them that were wrong, not just old, and are too particular to turn up by chance. */
  corrected: string[];
}

function describe(fact: Fact, why: Staleness, current: readonly Fact[]): Lapsed {
  const wrong = why === "superseded" && fact.source.kind !== "artifact";
  // A look-up by the wrong number returns that number, which does not make it right.
  const holders = current.filter(({ source }) => !wrong || source.kind !== "artifact");
  const held = new Set(holders.flatMap(({ value }) => leavesOf(value)).map(String));
  const leaves = leavesOf(fact.value).filter((leaf) => typeof leaf !== "boolean");
  const values = leaves.map(String).filter((value) => !held.has(value) && Buffer.byteLength(value) >= 3);
  const particular = (value: string) => isIdentifier(value) || /[^!-~]/.test(value);
  return { fact, why, values, corrected: wrong ? values.filter(particular) : [] };
}

function bringsBack(excerpt: Excerpt, { fact, values, corrected }: Lapsed): boolean {
  const repeats = (value: string) => occurs(value, excerpt.text);
  if (excerpt.source === fact.source.id) {
    const quote = oneLine(fact.source.quote ?? "").toLowerCase();
    const sentence = oneLine(excerpt.text).toLowerCase();
    if (values.some(repeats) || (quote && (sentence.includes(quote) || quote.includes(sentence))))
      return true;
  }
  // An assistant only passes on what it was told, but its last proposal has to stay with the user's answer.
  return (excerpt.role === "assistant" && excerpt.age > 1 ? values : corrected).some(repeats);
}

/** The results that a later one replaces: of the same call, or of another tool that returns the same entity. */
function replacedResults(results: readonly ToolResult[]): Set<ToolResult> {
  const replaced = new Set<ToolResult>();
  const calls = new Set<string>();
  const entities = new Map<string, Map<string, Set<string>>>();
  for (const result of results.toReversed()) {
    const { artifact } = result;
    const { call, entity, shape } = identify(result);
    if (calls.has(call)) replaced.add(result);
    calls.add(call);

    // A bare "ok" or an error has too few fields to be a version of anything.
    if (entity === undefined || shape.size < 3) continue;
    const shapesByTool = entities.get(entity) ?? new Map<string, Set<string>>();
    for (const [tool, later] of shapesByTool) {
      if (tool !== artifact.name && [...shape].every((name) => later.has(name))) replaced.add(result);
    }
    entities.set(entity, shapesByTool.set(artifact.name, shape));
  }
  return replaced;
}

const identify = remembered(({ artifact, args, records }: ToolResult) => ({
  call: digest([artifact.name, Object.fromEntries(args)]),
  entity: args.map(([, value]) => textOf(value)).find(isIdentifier),
  shape: new Set(records.flatMap(({ path, fields }) => fields.map(([name]) => `${path}.${name}`))),
}));
