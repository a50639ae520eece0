const LINE_END = /(?<=[\n\r\u0085\u2028\u2029])/;
/** A full stop ends no sentence after a list's number, an initial or a title such as "Dr.". */
const SENTENCE_END = /(?<=[!?] |(?<!^\s{0,8}\d{1,2}|\b[A-Za-z]|\b[A-Z][a-z]|\bMrs)\. |[。！？])(?=\S)/;
/** Up to 300 characters that end at a space or a comma, or else any 80: a piece always fits a small budget. */
const PIECE = /.{1,300}(?:$|(?<=[\s，；、]))|.{1,80}/gsu;

export function linesOf(text: string): string[] {
  return text.split(LINE_END);
}

/** The sentences of a line, long ones in pieces. Joined, they give the line back. */
export function sentencesOf(line: string): string[] {
  return line.split(SENTENCE_END).flatMap((sentence) => sentence.match(PIECE) ?? []);
}
