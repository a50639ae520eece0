import { leavesOf, parseJson } from "../contracts/json.js";
import { type Message, messageId } from "../contracts/message.js";
import { remembered } from "./remembered.js";
import { linesOf, sentencesOf } from "./sentences.js";
import { identifiersIn, termsOf } from "./terms.js";

/** One sentence that the user or the assistant said. */
export interface Excerpt {
  kind: "excerpt";
  /** The id of its message. */
  source: string;
  role: "user" | "assistant";
  /** Its message's place in the history, and its own among the message's sentences. */
  position: number;
  place: number;
  /** How many messages the user has sent since. */
  age: number;
  text: string;
  terms: Set<string>;
  identifiers: string[];
  /** What it cannot be understood without: the line that opens its list, or the question that it answers. */
  parent?: Excerpt;
}

/** One message of the user's or the assistant's. */
export interface Turn extends Pick<Excerpt, "role" | "position" | "age" | "terms"> {
  excerpts: Excerpt[];
}

const YES_OR_NO =
  /^[\W\d]*(?:(?:um|uh|oh|well)\W+)*(?:(?:yes|yeah|yep|sure|ok|okay|no|nope|not|don['’]t|do not|never mind|correct|agreed|confirm(?:ed)?|go ahead|please do|do it|sounds good|that works)\b|好|是|对[^不]|可以|行|嗯|确认|同意|不[用要行是对])/i;
/** How an assistant responds to an aside, repeating its words. */
const SMALL_TALK =
  /\b(?:sorry (?:to hear|about)|hope|enjoy|congratulations|glad|(?:sounds|how) lovely)\b|祝您|祝你|恭喜/i;
const POINTS_BACK =
  /\b(?:that|this|first|second|third|last|latter|former) (?:one|option)\b|[这那][家个几些]|其中|它/i;
const LIST_ITEM = /^\s*(?:[-*•]|\d{1,2}[.)])\s/;

export function isYesOrNo({ text }: Excerpt): boolean {
  return YES_OR_NO.test(text);
}

export function isQuestion({ text }: Excerpt): boolean {
  return /[?？]\s*$/.test(text);
}

export function isPleasantry(excerpt: Excerpt): boolean {
  const { role, terms, text } = excerpt;
  if (terms.size === 0) return role === "assistant" || !isYesOrNo(excerpt);
  return role === "assistant" && SMALL_TALK.test(text) && !/[\d?？]/.test(text);
}

/** The user's and the assistant's messages as sentences, oldest first. */
export function turnsIn(messages: readonly Message[]): Turn[] {
  let age = messages.filter(({ role }) => role === "user").length;
  const turns: Turn[] = [];
  for (const [position, message] of messages.entries()) {
    const { role } = message;
    if (role !== "user" && role !== "assistant") continue;
    if (role === "user") age -= 1;
    const source = messageId(position);
    const excerpts: Excerpt[] = [];
    for (const { text, terms, identifiers, under } of sentencesIn(message)) {
      const [place, parent] = [excerpts.length, under === undefined ? undefined : excerpts[under]];
      excerpts.push({
        kind: "excerpt",
        source,
        role,
        position,
        place,
        age,
        text,
        terms,
        identifiers,
        parent,
      });
    }
    if (excerpts.length === 0) continue;
    linkAnswers(excerpts, turns.at(-1)?.excerpts ?? []);
    turns.push({ role, position, age, terms: termsIn(message), excerpts });
  }
  return turns;
}

const termsIn = remembered(
  (message: Message) => new Set(sentencesIn(message).flatMap(({ terms }) => [...terms])),
);

/** Some assistants wrap what they say in JSON, and most set it in Markdown, which only costs tokens. */
function proseOf(text: string): string {
  const wrapped = text.trimStart().startsWith("{") ? parseJson(text) : undefined;
  const labelled = Object.entries(wrapped ?? {}).map(([key, value]) =>
    typeof value === "string" && value.includes(" ") ? value : `${key}: ${JSON.stringify(value)}`,
  );
  return (leavesOf(wrapped).length > 0 ? labelled.join("\n") : text).replace(/\*\*|^#+ /gm, "");
}

/** A message's sentences. One in a list is `under` the place of the line that opens that list. */
const sentencesIn = remembered(({ role, text }: Message) => {
  const sentences: (Pick<Excerpt, "text" | "terms" | "identifiers"> & { under?: number })[] = [];
  let openers: { depth: number; place: number }[] = [];
  for (const line of linesOf(role === "user" ? text : proseOf(text)).filter((each) => each.trim() !== "")) {
    const depth = depthOf(line);
    openers = openers.filter((opener) => opener.depth < depth);
    const under = openers.at(-1)?.place;
    for (const sentence of sentencesOf(line.trimStart())) {
      const terms = termsOf(sentence.replace(LIST_ITEM, ""));
      sentences.push({ text: sentence, terms, identifiers: identifiersIn(terms), under });
    }
    const last = sentences.at(-1);
    if (last && (depth > 0 || /[:：]\s*$/.test(last.text)))
      openers.push({ depth, place: sentences.length - 1 });
  }
  return sentences;
});

/** A line is under an earlier one that is indented less. At one indent, a bullet is under a numbered line. */
function depthOf(line: string): number {
  const marker = LIST_ITEM.test(line) ? (/^\s*\d/.test(line) ? 1 : 2) : 0;
  return 3 * line.search(/\S/) + marker;
}

/** Ties a "yes", a "that one", a bare value or a reply of one sentence to what was said before it. */
function linkAnswers(turn: Excerpt[], previous: Excerpt[]): void {
  const asked = previous.findLast(isQuestion);
  const question = asked ?? previous.at(-1);
  if (!question || question.role === turn[0]?.role) return;
  // "Shall I go ahead?" says as little as the answer does.
  if (question.terms.size === 0) {
    question.parent ??= previous.slice(0, question.place).findLast((each) => !isPleasantry(each));
  }

  const said = turn.filter((excerpt) => !isPleasantry(excerpt));
  const answers = (excerpt: Excerpt) => {
    const { role, terms, identifiers, age } = excerpt;
    if (role === "assistant") return said.length === 1 && asked !== undefined;
    if (POINTS_BACK.test(excerpt.text) && previous.length === 1) return true;
    if (isYesOrNo(excerpt)) return age === 0 || terms.size <= 2;
    return excerpt === said[0] && terms.size <= 2 && (said.length === 1 || identifiers.length > 0);
  };
  for (const excerpt of said.filter(answers)) excerpt.parent = question;
}
