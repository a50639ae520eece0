/** Words that any conversation may hold, whatever it is about. A sentence of these alone is a pleasantry. */
const FILLER = new Set(
  `a about above actually after afternoon again ago ah ahead all already alright also am an and another any
  anything anyway apologies apologize appreciate are as ask assist assistance at back be because been
  before being best both but by bye can cannot certainly cheers confirm could course day dear definitely
  detail details did didn do does doesn don done each else even evening ever everything feel few fine for
  free from further get give glad go going good goodbye got great had happy has have having he hear hello
  help her here hey hi him his hold hope how however if in information into is isn it its just kind know
  let like ll look lot lovely make many may me might moment more morning much must my need next nice no
  nope not now of off oh ok okay on once one only or other our out over patience perfect please problem
  proceed provide question questions quite re really regards right see shall she should so some something
  soon sorry sounds still such sure take tell than thank thanks that the their them then there these they
  thing think this those though through time to today too understand up us ve very want was wasn way we
  welcome well were what when where whether which while who why will wish with won wonderful would yeah
  yep yes yet you your`.split(/\s+/),
);
const CHINESE_FILLER =
  /谢谢|感谢|再见|麻烦|请问|不客气|对不起|抱歉|可以|什么|多少|一下|没有|其他|问题|[这那哪一][家个些]|[的了啦吗呢吧啊呀哦嗯是我你您他她它们请好这那哪有在个和也都就还很帮]/u;

const UNSPACED = /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+)/u;
/** A word, or words joined as in `A-1047`, `19.90` and `ann@example.com`. */
const COMPOUND = /[\p{L}\p{M}\p{N}]+(?:[-_.:@][\p{L}\p{M}\p{N}]+){0,12}/gu;

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH = `(${MONTHS.join("|")})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?`;
const ORDINAL = String.raw`(\d\d?)(?:st|nd|rd|th)?`;
const DAY = new RegExp(
  String.raw`\b(?:\d{4}-(\d\d)-(\d\d)|${MONTH}\.? ${ORDINAL}\b|${ORDINAL} (?:of )?${MONTH}\b)`,
  "gi",
);

/** What a text is about: its identifiers whole, its words as stems, and Chinese as pairs of characters. */
export function termsOf(text: string): Set<string> {
  const runs = text.replace(/(?<=\d),(?=\d{3}\b)/g, "").split(UNSPACED);
  // Splitting on a capturing pattern leaves what it matched at the odd places.
  const terms = new Set(daysIn(text));
  for (const [place, run] of runs.entries()) {
    if (place % 2) for (const pair of pairsIn(run)) terms.add(pair);
    else
      for (const compound of run.match(COMPOUND) ?? []) for (const word of wordsIn(compound)) terms.add(word);
  }
  return terms;
}

/** People write "May 19th" where a record has 2031-05-19. Both give the term `5/19`. */
function daysIn(text: string): string[] {
  return [...text.matchAll(DAY)].map(([, month, day, nameFirst, dayAfter, dayFirst, nameAfter]) => {
    const name = (nameFirst ?? nameAfter ?? "").toLowerCase();
    return `${Number(month ?? MONTHS.indexOf(name) + 1)}/${Number(day ?? dayAfter ?? dayFirst)}`;
  });
}

/** Whether a term names one particular thing, as a code, an amount, a date or an email address does. */
export function isIdentifier(term: string): boolean {
  return term.length >= 6 ? /[\d@]/.test(term) : /\d\D*\d\D*\d/.test(term);
}

/** The identifiers among `terms` that a later call may have to repeat. Amounts, days and times of day are not. */
export function identifiersIn(terms: Iterable<string>): string[] {
  return [...terms].filter((term) => isIdentifier(term) && !/^\d+[./:]\d/.test(term) && !/t\d\d:/.test(term));
}

/** Whether an identifier could be a record's id. A short number or a date could not. */
export function isId(identifier: string): boolean {
  return !/^[\d-]{0,5}$|^\d{4}-\d\d-/.test(identifier);
}

export function countShared(terms: Iterable<string>, others: { has(term: string): boolean }): number {
  let shared = 0;
  for (const term of terms) if (others.has(term)) shared += 1;
  return shared;
}

/** Pairs need no dictionary, so they come out the same under every version of Node. */
function pairsIn(run: string): string[] {
  return run.split(CHINESE_FILLER).flatMap((phrase) => {
    const characters = [...phrase];
    return characters.slice(1).map((character, index) => characters[index] + character);
  });
}

function wordsIn(compound: string): string[] {
  const whole = compound.toLowerCase();
  if (/^[A-Za-z][a-z]*$/.test(compound)) return isTelling(whole) ? [stem(whole)] : [];
  if (/^\d+\.\d+$/.test(compound)) return [String(Number(compound))];
  if (whole.includes("@")) return [whole];
  const parts = compound.split(/[-_.:]|(?<=\p{Ll})(?=\p{Lu})/u).map((part) => part.toLowerCase());
  if (!isIdentifier(whole)) return parts.filter(isTelling).map(stem);
  // People name `gift_card_5512` as "my gift card", or as "the one that ends in 5512".
  const words = parts.filter((part) => !/\d/.test(part) && isTelling(part)).map(stem);
  return [whole, ...words, ...parts.slice(-1).filter(isIdentifier)];
}

function isTelling(word: string): boolean {
  return !FILLER.has(word) && (word.length > 1 || /\d/.test(word));
}

/** Crude, but enough to bring "charge", "charged" and "charges" together, or "cancel" and "cancellation". */
function stem(word: string): string {
  return word
    .replace(/(?<=.[^s])s$/, "")
    .replace(/(?<=...)(ing|ed|e)$/, "")
    .slice(0, 6);
}
