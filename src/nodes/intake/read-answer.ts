import type { Phrases } from "../../contracts/phrases.js";

/** Only the start of a message is read, since agreement that comes later than this is an afterthought. */
const CHARACTERS_READ = 2000;

/**
 * What a message says to a request for confirmation. It is a `yes` or a `no` only if it says nothing else. If it
 * `agrees`, a model has to read the rest. A firm "yes, …" agrees unless a clause opens with an objection. An "okay, …"
 * may be no more than a nod, so it agrees only if no objection and no word for no stands anywhere.
 */
export function readAnswer(text: string, phrases: Phrases): "yes" | "no" | "agrees" | undefined {
  const { yes, no, courtesies, agreements = [], objections = [] } = phrases;
  const isOnly = (answers: readonly string[], part: string) => {
    const { opensWith, rest } = readOpening(part, answers, courtesies);
    return opensWith && rest === "";
  };
  const start = text.slice(0, CHARACTERS_READ).normalize("NFKC");
  if (text.length < CHARACTERS_READ && isOnly(yes, start)) return "yes";
  if (text.length < CHARACTERS_READ && isOnly(no, start)) return "no";

  const clausesOf = (sentence: string) => sentence.split(/[,;、—–]| - /);
  const sentences = start.split(/(?<=[.!?。\n])/);
  const objects = (clause: string) => {
    const { rest } = readOpening(clause, yes, courtesies);
    return isOnly(no, rest) || readOpening(rest, objections, []).opensWith;
  };
  const statements = sentences.filter((sentence) => !sentence.endsWith("?")).flatMap(clausesOf);
  if (statements.some((clause) => readOpening(clause, agreements, courtesies).opensWith))
    return sentences.flatMap(clausesOf).some(objects) ? undefined : "agrees";

  const holds = (phrase: string) => ` ${wordsOf(start)}`.includes(` ${wordsOf(phrase)}`);
  const isClear = ![...no, ...objections].some(holds);
  return isClear && statements.some((clause) => isOnly(yes, clause)) ? "agrees" : undefined;
}

/** Takes `wanted` and `ignored` phrases off the start of a text, and says whether any was a wanted one. */
function readOpening(text: string, wanted: readonly string[], ignored: readonly string[]) {
  const longestFirst = [...wanted, ...ignored].toSorted((a, b) => b.length - a.length);
  let [rest, opensWith] = [wordsOf(text), false];
  while (true) {
    const phrase = longestFirst.find((each) => wordsOf(each) !== "" && rest.startsWith(wordsOf(each)));
    if (!phrase) return { opensWith, rest };
    opensWith ||= wanted.includes(phrase);
    rest = rest.slice(wordsOf(phrase).length);
  }
}

/** Each word followed by one space. In Chinese, each character counts as a word. */
function wordsOf(text: string): string {
  const plain = text.normalize("NFKC").toLowerCase().replaceAll("’", "'");
  const words = plain.match(/\p{Script=Han}|[^\s\p{Script=Han},.:!。、"“”]+/gu) ?? [];
  return words.map((word) => `${word} `).join("");
}
