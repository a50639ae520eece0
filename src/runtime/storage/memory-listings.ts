import type { Listing } from "../listing.js";
import { termsToFind } from "../search-terms.js";
import type { Listings } from "./listing-table.js";
import type { StoredSession } from "./session-table.js";

export interface MemoryListings extends Listings {
  /** With no search, every session is found. */
  finds(search: string | undefined, sessionId: string): boolean;
  erase(sessionId: string): void;
}

export function memoryListings(sessions: ReadonlyMap<string, StoredSession>): MemoryListings {
  const listings = new Map<string, { events: number; listing: Listing; terms: readonly string[] }>();
  const isBehind = (id: string, events: number) =>
    sessions.get(id)?.dropped !== "forgotten" && (listings.get(id)?.events ?? 0) < events;

  return {
    async save(id, events, listing, terms) {
      if (isBehind(id, events)) listings.set(id, { events, listing, terms });
    },
    stale: async (workflows, among) =>
      [...sessions.values()]
        .filter(({ id, workflow, events }) => workflows.includes(workflow) && isBehind(id, events))
        .map(({ id }) => id)
        .filter((id) => among?.includes(id) ?? true),
    read: async (ids) =>
      new Map([...listings].flatMap(([id, { listing }]) => (ids.includes(id) ? [[id, listing]] : []))),
    finds(search, id) {
      if (search === undefined) return true;
      const wanted = termsToFind(search);
      const terms = listings.get(id)?.terms ?? [];
      return wanted.length > 0 && wanted.every((start) => terms.some((term) => term.startsWith(start)));
    },
    erase: (id) => void listings.delete(id),
  };
}
