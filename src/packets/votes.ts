import type { ToolRecord } from "./records.js";
import { isIdentifier } from "./terms.js";

/** Something that was said, and how much it counts, from 0 to 1. */
export interface Mention {
  terms: ReadonlySet<string>;
  weight: number;
  /** The result whose arguments these are, if they are a call's. */
  call?: string;
}

/** A record that matches half as well as another gets a sixteenth as much of the vote. */
const SHARPNESS = 4;
/** One shared word may be chance. This many, or one identifier, are not. */
const SURE_MATCH = 3;
/** A term that more records than this hold singles none of them out. */
const MAX_HOLDERS = 200;

/**
 * How likely each of some like records is to be one that is talked about, from 0 to 1. Each mention has one vote,
 * so "the black one with the adapter" goes to one row, and "black" alone is spread over many.
 */
export function countVotes(
  records: readonly ToolRecord[],
  namesOf: (record: ToolRecord) => Iterable<string>,
  mentions: readonly Mention[],
): Map<ToolRecord, number> {
  const holders = new Map<string, Set<ToolRecord>>();
  for (const record of records) {
    for (const term of namesOf(record)) holders.set(term, (holders.get(term) ?? new Set()).add(record));
  }

  const votes = new Map<ToolRecord, number>();
  for (const { terms, weight, call } of mentions) {
    const matches = new Map<ToolRecord, number>();
    for (const term of terms) {
      const holding = holders.get(term);
      if (!holding || holding.size > MAX_HOLDERS) continue;
      const worth = isIdentifier(term) ? SURE_MATCH : 1;
      for (const record of holding) {
        // An argument points to the row that it was taken from, not to all that was looked up by it.
        if (call && (record.source === call || !record.parent || !record.terms.has(term))) continue;
        matches.set(record, (matches.get(record) ?? 0) + worth);
      }
    }
    const total = [...matches.values()].reduce((sum, match) => sum + match ** SHARPNESS, 0);
    for (const [record, match] of matches) {
      const vote = weight * Math.min(1, match / SURE_MATCH) ** 2 * (match ** SHARPNESS / total);
      // Votes add up as squares, so that many vague mentions do not outweigh one exact one.
      votes.set(record, Math.min(1, Math.hypot(votes.get(record) ?? 0, vote)));
    }
  }
  return votes;
}
