import { remembered } from "./remembered.js";
import { countTokens } from "./tokens.js";

/** After this many items in a row have been too large, the room that is left is not worth a search. */
const MAX_MISSES = 8;

/**
 * As many of `ranked` as fit, the first ones first. `fits` renders a whole packet, so it is asked few times:
 * the search takes strides that double while they fit.
 */
export function fill<Item>(ranked: readonly Item[], fits: (items: Item[]) => boolean): Item[] {
  let taken: Item[] = [];
  let stride = 4;
  let misses = 0;
  for (let next = 0; next < ranked.length && misses < MAX_MISSES; ) {
    const tried = [...taken, ...ranked.slice(next, next + stride)];
    if (fits(tried)) {
      taken = tried;
      next += stride;
      stride *= 2;
      misses = 0;
    } else if (stride > 1) {
      stride = Math.ceil(stride / 4);
    } else {
      next += 1;
      misses += 1;
    }
  }
  return taken;
}

/** The packets that follow one message quote the same sentences again and again. Their counts are freed with it. */
const sentenceCounterFor = remembered((_latestMessage: object) => once(countTokens));

/**
 * Counts the tokens of packets, given as lines, and no sentence twice. The sum is exact: no token spans a full stop and
 * the space after it, nor the start of a line, unless that is blank or starts with a slash, as none of a packet does.
 */
export function lineCounter(latestMessage: object): (lines: readonly string[]) => number {
  const countSentence = sentenceCounterFor(latestMessage);
  const count = (line: string) =>
    line.split(/(?<=\.)(?= )/).reduce((sum, each) => sum + countSentence(each), 0);
  const [countLast, countEnded] = [once(count), once((line) => count(`${line}\n`))];
  return (lines) =>
    lines.reduce((sum, line, at) => sum + (at < lines.length - 1 ? countEnded : countLast)(line), 0);
}

function once(count: (text: string) => number): (text: string) => number {
  const counts = new Map<string, number>();
  return (text) => {
    const tokens = counts.get(text) ?? count(text);
    counts.set(text, tokens);
    return tokens;
  };
}
