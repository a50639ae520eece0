// Words are split here and not by Postgres's parser, which cannot split Chinese, and folds case by the database's locale.

const UNSPACED = /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]+)/u;
/** A word, or words joined as in `A-1047`, `19.90` and `ann@example.com`. */
const COMPOUND = /[\p{L}\p{M}\p{N}]+(?:[-_.@][\p{L}\p{M}\p{N}]+){0,8}/gu;
const LONGEST_TERM = 64;

/** Postgres takes up to 1 MiB of terms in one vector, with 4 bytes beside each. */
const BYTES_IN_INDEX = 900_000;

/** What to look for. A session matches if each of these begins one of the terms that it is indexed under. */
export function termsToFind(query: string): string[] {
  return split(query, {
    word: (word) => [word],
    run: (pairs) => (pairs.length > 1 ? pairs.slice(0, -1) : pairs),
  });
}

/** A compound is indexed from each of its parts on, so that `1047` and `example.com` are found. The first texts come first. */
export function termsToIndex(texts: readonly string[]): string[] {
  const fromEachPart = (word: string) =>
    [...word.matchAll(/[^-_.@]+/g)].map(({ index }) => word.slice(index));
  const terms = new Set(texts.flatMap((text) => split(text, { word: fromEachPart, run: (pairs) => pairs })));
  let bytes = 0;
  return [...terms].filter((term) => {
    bytes += Buffer.byteLength(term) + 4;
    return bytes <= BYTES_IN_INDEX;
  });
}

/** A run of a script that has no spaces is given as each character with the next, and then its last character alone. */
function split(
  text: string,
  termsOf: { word(word: string): string[]; run(pairs: string[]): string[] },
): string[] {
  // Splitting on a capturing pattern leaves what it matched at the odd places.
  const terms = fold(text)
    .split(UNSPACED)
    .flatMap((part, place) =>
      place % 2
        ? termsOf.run([...part].map((character, index, all) => character + (all[index + 1] ?? "")))
        : (part.match(COMPOUND) ?? []).flatMap(termsOf.word),
    );
  return terms.map((term) => term.slice(0, LONGEST_TERM).toWellFormed());
}

/** Drops what nobody types the same way twice: case, width, the accents of Latin letters and the commas in a number. */
function fold(text: string): string {
  return text
    .normalize("NFKD")
    .toUpperCase()
    .toLowerCase()
    .replaceAll("ς", "σ")
    .replace(/(?<=\p{sc=Latin})\p{M}+|(?<=\d),(?=\d{3}\b)/gu, "")
    .normalize("NFC");
}
