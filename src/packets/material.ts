import type { Memory } from "../contracts/context-policy.js";
import type { Fact } from "../contracts/fact.js";
import type { Time } from "../contracts/time.js";
import { type Excerpt, type Turn, turnsIn } from "./excerpts.js";
import { resultsIn, type ToolRecord, type ToolResult } from "./records.js";
import { findStale, type Staleness } from "./stale.js";

/** The smallest thing that a packet carries or leaves out. */
export type Item = Fact | Excerpt | ToolRecord;

/** Memory taken apart into items, oldest first. */
export interface Material {
  facts: readonly Fact[];
  turns: readonly Turn[];
  results: readonly ToolResult[];
}

/** All of the material, the part of it that still holds, and why the rest does not. */
export function takeApart(
  memory: Memory,
  now: Time,
): { all: Material; live: Material; stale: Map<Item, Staleness> } {
  const all = {
    facts: memory.facts,
    turns: turnsIn(memory.messages),
    results: resultsIn(memory.artifacts),
  };
  const stale = findStale(all, now);
  const holds = (item: Item) => !stale.has(item);
  const live = {
    facts: all.facts.filter(holds),
    turns: all.turns
      .map((turn) => ({ ...turn, excerpts: turn.excerpts.filter(holds) }))
      .filter(({ excerpts }) => excerpts.length > 0),
    results: all.results.filter(({ head }) => holds(head)),
  };
  return { all, live, stale };
}

/** What an item cannot be understood without. A record needs all that it is part of, but talk can chain for ever. */
export function ancestorsOf(item: Excerpt | ToolRecord, reach = 3): Item[] {
  if (!item.parent || (item.kind === "excerpt" && reach === 0)) return [];
  return [item.parent, ...ancestorsOf(item.parent, reach - 1)];
}
