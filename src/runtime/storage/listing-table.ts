import type { Listing } from "../listing.js";
import { termsToFind } from "../search-terms.js";
import type { Pool } from "./database.js";

export interface Listings {
  /** Stores what was drawn from a session at `events` events, unless it has something newer or has been forgotten. */
  save(sessionId: string, events: number, listing: Listing, terms: readonly string[]): Promise<void>;
  /** The sessions of these workflows that have rested since they were listed, of those named or else of all. */
  stale(workflows: readonly string[], among?: readonly string[]): Promise<string[]>;
  read(sessionIds: readonly string[]): Promise<Map<string, Listing>>;
}

export function listingTable(pool: Pool): Listings {
  return {
    async save(sessionId, events, listing, terms) {
      // The row lock makes this wait for a `forget` that is under way, so that nothing is put back after it.
      await pool.query(
        `INSERT INTO baton.listings (session_id, events, listing, terms)
         SELECT id, $2, $3::text::json, array_to_tsvector($4::text[]) FROM baton.sessions
         WHERE id = $1 AND dropped IS DISTINCT FROM 'forgotten' FOR SHARE
         ON CONFLICT (session_id) DO UPDATE SET events = $2, listing = excluded.listing, terms = excluded.terms
         WHERE listings.events < $2`,
        [sessionId, events, JSON.stringify(listing), terms],
      );
    },

    async stale(workflows, among) {
      const { rows } = await pool.query<{ id: string }>(
        `SELECT id FROM baton.sessions LEFT JOIN baton.listings ON session_id = id
         WHERE sessions.events > coalesce(listings.events, 0) AND dropped IS DISTINCT FROM 'forgotten'
         AND workflow = ANY($1) AND ($2::text[] IS NULL OR id = ANY($2))`,
        [workflows, among ?? null],
      );
      return rows.map(({ id }) => id);
    },

    async read(sessionIds) {
      const { rows } = await pool.query<{ id: string; listing: Listing }>(
        "SELECT session_id AS id, listing FROM baton.listings WHERE session_id = ANY($1)",
        [sessionIds],
      );
      return new Map(rows.map(({ id, listing }) => [id, listing]));
    },
  };
}

/** SQL for whether a search finds `sessions.id`. The parameter holds what `tsqueryOf` gives. */
export function isFoundBy(parameter: string): string {
  return `(${parameter}::text IS NULL OR sessions.id IN (
    SELECT session_id FROM baton.listings WHERE terms @@ ${parameter}::text::tsquery))`;
}

/** No term holds a quote or a backslash, so none needs escaping. A search with no word in it finds nothing. */
export function tsqueryOf(search: string | undefined): string | null {
  if (search === undefined) return null;
  return termsToFind(search)
    .map((term) => `'${term}':*`)
    .join(" & ");
}
