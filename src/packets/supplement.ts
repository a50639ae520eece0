import { type Artifact, type ArtifactRef, refTo } from "../contracts/artifact.js";
import type { Memory } from "../contracts/context-policy.js";
import { covers, type Fact } from "../contracts/fact.js";
import type { Time } from "../contracts/time.js";
import { type Excerpt, isQuestion } from "./excerpts.js";
import { fill } from "./fill.js";
import { interleave } from "./interleave.js";
import { takeApart } from "./material.js";
import { oneLine } from "./one-line.js";
import { repeatsArgument, type ToolRecord, type ToolResult } from "./records.js";
import { renderFact } from "./render-facts.js";
import { renderExcerpts } from "./render-packet.js";
import { renderCall, renderRecord, renderValue } from "./render-records.js";
import { countShared, isIdentifier, termsOf } from "./terms.js";
import { countTokens } from "./tokens.js";
import { termsOfFact } from "./topic.js";

export interface SupplementRequest {
  memory: Memory;
  /** What a role lacks: a few words each, or a fact's key. */
  wanted: readonly string[];
  /** The text of the packet that the role got. */
  alreadySent: string;
  budget: number;
  now: Time;
}

/** One line that could be sent, and the terms that it can be asked for by. */
interface Find {
  line: string;
  terms: ReadonlySet<string>;
  sent: boolean;
  /** Only the most trusted kind of match is sent: facts, then records and the user's words, then the assistant's. */
  trust: number;
  /** Whether these are the user's own words, which alone can tell what the user wants. */
  isFromUser: boolean;
  /** Whether it gives a value, and does not merely speak of one. */
  givesValue: boolean;
  key?: string;
  artifact?: Artifact;
}

const MAX_LINES_EACH = 4;
/** The share of a request's terms that a line must hold. A false hit wastes a round before the user is asked. */
const GOOD_MATCH = 0.75;
const FACT_KEY = /^\w+(\.\w+)*\.(\w+|\*)$/;
/** Words by which a role asks, which the answer need not repeat. */
const ASKING = termsOf("user customer request missing exact specific value id number 用户 客户");
/** An agreement is never found in what was said before it was asked for. */
const ASKS_CONSENT =
  /\b(?:confirmation|consent|approval|permission|go-ahead)\b(?! (?:number|code|id|email))|确认|同意/i;
const ASKS_CHOICE =
  /\b(?:which|whether|new|wants?|wish(?:es)?|prefer\w*|choice|chosen?|desired|reason|why)\b|哪|新|原因/i;
const STATES_VALUE = /\d|\b(?:is|are|was|were|because)\b|['’]s\b|[:：是]/i;
const HAS_NONE =
  /\b(?:(?:don['’]t|do not|can['’]t|cannot) (?:have|know|remember|recall|find)|forgot\w*|lost|not sure|no idea)\b|不知道|不记得|忘/i;
const STANDINGS = { confirmed: "confirmed", stated: "stated by the user", hypothesis: "guess (unverified)" };

/** Lines that answer what a role lacks and has not been sent. They cost at most `budget`, with their bullets. */
export function findSupplement(request: SupplementRequest): { lines: string[]; artifactRefs: ArtifactRef[] } {
  const { memory, wanted, alreadySent, budget, now } = request;
  const { live, stale } = takeApart(memory, now);
  // Reversed, so that among equal matches records come before talk, and the newest first.
  const finds = [
    ...live.turns
      .flatMap(({ excerpts }) => excerpts)
      .map((each) => fromExcerpt(each, each.parent && !stale.has(each.parent), alreadySent)),
    ...live.results.flatMap((result) =>
      result.records.map((record) => fromRecord(record, result, alreadySent)),
    ),
    // A role gets the caller's context only by naming it in its `needs`.
    ...live.facts.filter(({ key }) => covers("*", key)).map((fact) => fromFact(fact, memory, alreadySent)),
  ].reverse();

  const answers = wanted.map((each) => bestFor(each.trim(), finds));
  const cost = (some: Find[]) => countTokens(some.map(({ line }) => `- ${line}\n`).join(""));
  const taken = fill([...new Set(interleave(answers, MAX_LINES_EACH))], (some) => cost(some) <= budget);
  return {
    lines: [...new Set(taken.map(({ line }) => line))],
    artifactRefs: [...new Set(taken.flatMap(({ artifact }) => artifact ?? []))].map(refTo),
  };
}

function bestFor(wanted: string, finds: readonly Find[]): Find[] {
  const keyed = finds.filter(({ key }) => key !== undefined && covers(wanted, key));
  if (keyed.length > 0) return keyed.filter(({ sent }) => !sent);

  if (ASKS_CONSENT.test(wanted)) return [];

  const all = [...termsOf(FACT_KEY.test(wanted) ? wanted.replaceAll(".", " ") : wanted)];
  const telling = all.filter((term) => !ASKING.has(term));
  const terms = telling.length > 0 ? telling : all;
  const identifiers = terms.filter(isIdentifier);
  // "Order number" is not answered by a sentence that only speaks of an order.
  const needsValue = /\b(id|number)s?\b|[a-z]Ids?\b|_ids?\b|号/.test(wanted.replace(/\bID/g, "id"));
  const matches = finds
    .filter((find) => identifiers.every((term) => find.terms.has(term)))
    .filter((find) => find.isFromUser || !ASKS_CHOICE.test(wanted))
    // A choice between named things, as in "card or voucher", is answered by naming them.
    .filter((find) => find.givesValue || /\bor\b|还是/.test(wanted))
    .filter((find) => !needsValue || [...find.terms].some(isIdentifier))
    .map((find) => ({ find, share: countShared(terms, find.terms) / terms.length }));
  const best = matches.reduce((most, { share }) => Math.max(most, share), GOOD_MATCH);
  const good = matches.filter(({ share }) => share === best).map(({ find }) => find);
  const trusted = good.reduce((most, { trust }) => Math.max(most, trust), 0);
  return good.filter(({ trust, sent }) => trust === trusted && !sent);
}

function fromFact(fact: Fact, { artifacts }: Memory, alreadySent: string): Find {
  const line = renderFact(fact);
  return {
    line: `${STANDINGS[fact.standing]}: ${line}`,
    terms: termsOfFact(fact),
    sent: `${alreadySent}\n`.includes(` ${line}\n`),
    trust: fact.standing === "hypothesis" ? 0 : 2,
    isFromUser: fact.standing === "stated",
    givesValue: true,
    key: fact.key,
    artifact: artifacts.findLast(({ id }) => fact.source.kind === "artifact" && id === fact.source.id),
  };
}

function fromRecord(record: ToolRecord, result: ToolResult, alreadySent: string): Find {
  const { artifact, keys } = result;
  const names = record.fields.flatMap(([name, value]) => (value === null ? [] : name || artifact.name));
  return {
    line: `tool ${renderCall(result)} [${artifact.id}]: ${renderRecord(record)}`,
    terms: new Set([...record.terms, ...keys, ...termsOf([record.path, ...names].join(" "))]),
    sent: record.fields.every(([, value]) => alreadySent.includes(renderValue(value))),
    trust: 1,
    isFromUser: false,
    givesValue: record.fields.some((field) => field[1] !== null && !repeatsArgument(field, result.args)),
    artifact,
  };
}

function fromExcerpt(excerpt: Excerpt, withParent: boolean | undefined, alreadySent: string): Find {
  const said = withParent && excerpt.parent ? [excerpt.parent, excerpt] : [excerpt];
  // A question, or the assistant's request for a value, holds all the right words and no answer.
  const asks = isQuestion(excerpt) || (excerpt.role === "assistant" && excerpt.identifiers.length === 0);
  return {
    line: said.map((each) => renderExcerpts([each])).join(" / "),
    terms: new Set(asks || HAS_NONE.test(excerpt.text) ? [] : said.flatMap(({ terms }) => [...terms])),
    sent: alreadySent.includes(oneLine(excerpt.text)),
    trust: excerpt.role === "user" ? 1 : 0,
    isFromUser: excerpt.role === "user",
    givesValue: said.length > 1 || STATES_VALUE.test(excerpt.text),
  };
}
