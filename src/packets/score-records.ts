import type { ContextRequest } from "../contracts/context-policy.js";
import { groupBy } from "./group-by.js";
import { matchRecords } from "./match-records.js";
import type { Material } from "./material.js";
import { repeatsArgument, resultsIn, type ToolRecord, type ToolResult } from "./records.js";
import { anyOf, BYTES_PER_TOKEN, MIN_SCORE, RULES } from "./rules.js";
import { isId } from "./terms.js";
import type { Topic } from "./topic.js";

type Scores = Map<ToolRecord, number>;

/** A list of up to this many rows is a short one. */
const SHORT_LIST = 4;
/** Past this length, a row counts for no less, since it may be the one that the user is about to choose. */
const LONG_LIST = 24;
/** However long a turn has gone on, only this many of its results count as just fetched. */
const LATEST_RESULTS = 8;
/** Below 1, this leaves a lifted list that nothing points to somewhat behind one that the talk is about. */
const LIFT = 0.8;

/** A score for each record that bears on the request. */
export function scoreRecords(material: Material, request: ContextRequest, topic: Topic): Scores {
  const { tools } = request;
  const matches = matchRecords(material, request.goal, topic);
  const refined = refinedSearches(material.results);
  for (const { records } of refined) {
    for (const record of records) matches.set(record, (matches.get(record) ?? 0) * (1 - RULES.refinedSearch));
  }
  const fits = (record: ToolRecord) => topic.argumentsIn(record).length > 0;
  const scores: Scores = new Map();
  const fitting: ToolRecord[] = [];

  for (const [result, chance] of chancesOf(material, request, topic, matches, refined)) {
    if (chance === 0 && tools.length === 0) continue;
    const { artifact, head, records } = result;
    const done = tools.some(({ name }) => name === artifact.name) ? RULES.alreadyDone : 0;
    const saysMore = head.fields.some((field) => !repeatsArgument(field, result.args));
    if (done) scores.set(head, done);
    else if (records.length === 1) scores.set(head, Math.max(chance, fits(head) ? MIN_SCORE : 0));
    else if (saysMore) scores.set(head, chance * RULES.ownFields);

    for (const rows of groupBy(records.slice(1), ({ list }) => list).values()) {
      const whole = RULES.shortList * Math.min(1, SHORT_LIST / Math.min(rows.length, LONG_LIST));
      const least = rows.reduce((low, row) => Math.min(low, matches.get(row) ?? 0), rows.length > 1 ? 1 : 0);
      const listed = whole * (1 - RULES.choiceMade * (highest(rows, matches) - least));
      for (const row of rows) {
        const described = ((matches.get(row) ?? 0) * (1 + chance)) / 2;
        let score = anyOf(described, listed * chance) * (1 - unusable(row, tools.length > 0));
        // A row that could fill a parameter keeps a small chance in any result, so that it can be lifted below.
        if (fits(row)) score = anyOf(described, listed * anyOf(chance, MIN_SCORE / 2));
        else if (row.isDetail) score = Math.max(chance * RULES.ownFields, described / 2);
        scores.set(row, score * (1 - done));
        if (fits(row) && !done) fitting.push(row);
      }
    }
  }

  for (const rows of RULES.bestForParameter ? groupBy(fitting, ({ list }) => list).values() : []) {
    const best = highest(rows, scores);
    for (const row of rows) {
      const score = scores.get(row) ?? 0;
      const lead = score === best && best >= MIN_SCORE ? RULES.bestForParameter : 1;
      scores.set(row, (score / best ** LIFT) * lead);
    }
  }
  return new Map([...scores].filter(([, score]) => score >= MIN_SCORE));
}

/** What a row that fits no parameter loses. */
function unusable(row: ToolRecord, areToolsKnown: boolean): number {
  if (areToolsKnown) return RULES.fitsNoParameter;
  return row.identifiers.some(isId) ? 0 : RULES.noIdentifier;
}

/** How likely each result is to matter, from 0 to 1. */
function chancesOf(
  { results, turns }: Material,
  { receiver, memory, budget }: ContextRequest,
  { proposal }: Topic,
  matches: Scores,
  refined: Set<ToolResult>,
) {
  const asked = turns.filter(({ role }) => role === "user");
  const lastOfOthers = results.findLastIndex(({ artifact: { author } }) => author && author !== receiver);
  const isCurt = (asked.at(-1)?.terms.size ?? 0) <= 2;

  const scored = results.map((result, at) => {
    const age = asked.length - 1 - asked.findLastIndex(({ position }) => position < result.artifact.position);
    const described = highest(result.records, matches);
    const isLone = result.records.length === 1;
    const isShown = age === 1 && isLone && (described > 0 || isCurt);
    const fetched = isShown || (age === 0 && at >= results.length - LATEST_RESULTS) ? RULES.justFetched : 0;
    const kept =
      (at > lastOfOthers ? 1 : 1 - RULES.otherRolesWork) *
      (refined.has(result) ? 1 - RULES.refinedSearch : 1);
    const isAnId = isLone && result.head.fields.length === 1 && result.head.identifiers.some(isId);
    const chance = anyOf(described, fetched * kept, isAnId ? RULES.foundId : 0);
    return { result, age, chance };
  });

  // How much each identifier matters, by the records that hold it and were not themselves looked up by it.
  const leads = new Map<string, number>();
  for (const { result, chance } of scored.filter((each) => each.chance > 0)) {
    for (const record of result.records) {
      const weight = record.parent && !record.isDetail ? (matches.get(record) ?? 0) : chance;
      for (const id of weight > 0 ? record.identifiers : []) {
        if (weight > (leads.get(id) ?? 0) && !result.keys.includes(id)) leads.set(id, weight);
      }
    }
  }

  const passed = passedOver(resultsIn(memory.artifacts), asked.at(-1)?.position ?? 0);
  const proposed = new Set(proposal.flatMap(({ identifiers }) => identifiers));
  const room = budget - Buffer.byteLength(proposal.map(({ text }) => text).join("")) / BYTES_PER_TOKEN;
  const chances = new Map<ToolResult, number>();
  for (const peers of groupBy(scored, ({ result }) => result.artifact.name).values()) {
    for (const each of peers) {
      const lead = highest(each.result.keys, leads);
      // Much is looked up by a customer's id. Only a result that offers further ids is worth following it to.
      if (lead > 0 && each.result.records.some((record) => record.parent && record.identifiers.some(isId))) {
        each.chance = anyOf(each.chance, RULES.lookedUpByRecord * lead);
      }
      if (passed.has(each.result)) each.chance *= 1 - RULES.passedOver;
    }
    const named = peers.flatMap(({ result }) => (result.keys.some((key) => proposed.has(key)) ? result : []));
    const spared = RULES.allProposed > 0 && named.length * RULES.allProposed <= room ? named : [];
    // Among equals the newer turn leads. Results of one turn keep their order, in which they will be worked through.
    peers.sort((a, b) => b.chance - a.chance || a.age - b.age);
    for (const [place, { result, chance }] of peers.entries()) {
      chances.set(result, chance / (1 + (spared.includes(result) ? 0 : place * RULES.manyResults)));
    }
  }
  return chances;
}

/** If the latest call came after `asked` and took up another tool's result, that tool's results before it. */
function passedOver(results: readonly ToolResult[], asked: number): Set<ToolResult> {
  const latest = results.at(-1);
  if (!latest || latest.artifact.position < asked) return new Set();
  const reached = results.findLastIndex(
    ({ artifact, keys }) =>
      artifact.name !== latest.artifact.name && keys.some((key) => latest.keys.includes(key)),
  );
  const tool = results[reached]?.artifact.name;
  return new Set(results.filter(({ artifact }, at) => at < reached && artifact.name === tool));
}

/** The results whose tool was called again among the latest calls, with at least half of the arguments kept. */
function refinedSearches(results: readonly ToolResult[]): Set<ToolResult> {
  const refines = (later: ToolResult, { artifact, args }: ToolResult) =>
    later.artifact.name === artifact.name &&
    args.filter((arg) => repeatsArgument(arg, later.args)).length * 2 >= args.length;
  const recent = results.length - LATEST_RESULTS;
  return new Set(
    results.filter(
      (result, at) =>
        result.args.length > 1 &&
        results.slice(Math.max(at + 1, recent)).some((later) => refines(later, result)),
    ),
  );
}

function highest<Key>(keys: readonly Key[], values: ReadonlyMap<Key, number>): number {
  return keys.reduce((most, key) => Math.max(most, values.get(key) ?? 0), 0);
}
