const LINE_END = /(?<=[\n\r\u0085\u2028\u2029])/;
/** Words whose full stop ends no sentence. Any initial or pair such as "Dr." and "St." is one too. */
const ABBREVIATIONS =
  `Mrs Prof Rev Sgt Capt Ave Blvd Apt Ste Dept Inc Ltd Corp Fig Ref Tel Jan Feb Mar Apr Jun Jul Aug
  Sep Sept Oct Nov Dec dr mr mrs ms prof approx incl excl apt ext ref vs`.split(/\s+/);
const ABBREVIATION = String.raw`\b(?:[A-Za-z]|(?!No|Ok|Hi)[A-Z][a-z]|${ABBREVIATIONS.join("|")})`;
/** Nor does a full stop end a sentence after a list's number, or in "no. 5". */
const SENTENCE_END = new RegExp(
  String.raw`(?<=[!?] |(?<!^\s{0,8}\d{1,2}|${ABBREVIATION})\. |[。！？])(?<!\b[Nn]o\. (?=\d))(?=\S)`,
);
/** Up to 300 characters that end at a space or a comma, or else any 80: a piece always fits a small budget. */
const PIECE = /.{1,300}(?:$|(?<=[\s，；、]))|.{1,80}/gsu;

export function linesOf(text: string): string[] {
  return text.split(LINE_END);
}

/** The sentences of a line, long ones in pieces. Joined, they give the line back. */
export function sentencesOf(line: string): string[] {
  return line.split(SENTENCE_END).flatMap((sentence) => sentence.match(PIECE) ?? []);
}
