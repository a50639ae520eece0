import type { Phrases } from "../../contracts/phrases.js";

/** Only the start of a message is read, since agreement that comes later than this is an afterthought. */
const CHARACTERS_READ = 2000;

/**
 * What a message says to a request for confirmation. It is a `yes` or a `no` only if it says nothing else. It
 * `agrees` if some clause opens with a yes and none objects, and then a model has to read the rest.
 */
export function readAnswer(text: string, phrases: Phrases): "yes" | "no" | "agrees" | undefined {
  const { yes, no, courtesies, objections = [] } = phrases;
  const isOnly = (answers: readonly string[], part: string) => {
    const { opensWith, rest } = readOpening(part, answers, courtesies);
    return opensWith && rest === "";
  };
  const start = text.slice(0, CHARACTERS_READ).normalize("NFKC");
  if (text.length < CHARACTERS_READ && isOnly(yes, start)) return "yes";
  if (text.length < CHARACTERS_READ && isOnly(no, start)) return "no";

  const clausesOf = (sentence: string) => sentence.split(/[,;:、—–]| - /);
  const sentences = start.split(/(?<=[.!?。\n])/);
  const objects = (clause: string) => {
    const { rest } = readOpening(clause, yes, courtesies);
    return isOnly(no, rest) || readOpening(rest, objections, []).opensWith;
  };
  const statements = sentences.filter((sentence) => !sentence.endsWith("?")).flatMap(clausesOf);
  const agrees = statements.some((clause) => readOpening(clause, yes, courtesies).opensWith);
  return agrees && !sentences.flatMap(clausesOf).some(objects) ? "agrees" : undefined;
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
  const words = plain.match(/\p{Script=Han}|[^\s\p{Script=Han},.!。、"“”]+/gu) ?? [];
  return words.map((word) => `${word} `).join("");
}
