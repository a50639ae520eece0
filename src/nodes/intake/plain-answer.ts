import type { Phrases } from "../../contracts/phrases.js";

const LONGEST = 80;

/** Whether a message is a plain yes or no. One word more, or a question mark, and it is neither. */
export function plainAnswer(text: string, { yes, no, courtesies }: Phrases): "yes" | "no" | undefined {
  if (text.length > LONGEST) return undefined;
  if (isMadeOf(text, yes, courtesies)) return "yes";
  return isMadeOf(text, no, courtesies) ? "no" : undefined;
}

function isMadeOf(text: string, answers: readonly string[], courtesies: readonly string[]): boolean {
  const longestFirst = [...answers, ...courtesies].toSorted((a, b) => b.length - a.length);
  const found: string[] = [];
  let rest = wordsOf(text);
  while (rest.trim() !== "") {
    const phrase = longestFirst.find((each) => rest.startsWith(wordsOf(each)));
    if (!phrase) return false;
    found.push(phrase);
    rest = rest.slice(wordsOf(phrase).length);
  }
  return found.some((phrase) => answers.includes(phrase));
}

/** Each word followed by one space. In Chinese, each character counts as a word. */
function wordsOf(text: string): string {
  const plain = text.normalize("NFKC").toLowerCase().replaceAll("’", "'");
  const words = plain.match(/\p{Script=Han}|[^\s\p{Script=Han},.!。、"“”]+/gu) ?? [];
  return `${words.join(" ")} `;
}
