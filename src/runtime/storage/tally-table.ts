import type { WorkflowRow } from "../../ledger/metrics/breakdown.js";
import { COUNTERS } from "../../ledger/metrics/counts.js";
import { TALLY_REVISION, type Tally } from "../../ledger/metrics/tally.js";
import { inTransaction, lookupKey, type Pool } from "./database.js";

export interface Tallies {
  /** Stores the tally of a session's first `events` events, unless it has one as new. */
  save(sessionId: string, events: number, tally: Tally): Promise<void>;
  /** Marks a forgotten session's tally as final: its numbers stay, and it has no failure to review. */
  seal(sessionId: string, events: number): Promise<void>;
  /** The sessions whose ledgers hold more than their tallies do, or were counted by other rules. */
  stale(): Promise<string[]>;
  /** The rows of these days, both included. Rows that are alike may come added up. */
  rows(days: { since?: string; until?: string }): Promise<WorkflowRow[]>;
  /** The sessions in which a run went wrong, with how many did, the latest first. */
  failed(workflows?: string[]): Promise<{ id: string; workflow: string; runs: number }[]>;
}

const columnOf = (counter: string) => counter.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const listOf = (write: (counter: string) => string) => COUNTERS.map(write).join(", ");

// A zero is stored as NULL, which takes no room and no time to add.
const INSERT_ROWS = `
  INSERT INTO baton.tally_rows (session_id, workflow, day, role, size, ${listOf(columnOf)})
  SELECT id, workflow, day, role, size, ${listOf((counter) => `nullif("${counter}", 0)`)}
  FROM baton.sessions, json_to_recordset($2::text::json)
    AS counted (day text, role text, size integer, ${listOf((counter) => `"${counter}" float8`)})
  WHERE id = $1`;

// One JSON value is read much faster than as many cells.
const SUM_ROWS = `
  SELECT json_strip_nulls(json_agg(sums)) AS rows FROM (
    SELECT workflow, day, role, size, ${listOf((counter) => `sum(${columnOf(counter)}) AS "${counter}"`)}
    FROM baton.tally_rows WHERE day >= coalesce($1, day) AND day <= coalesce($2, day)
    GROUP BY workflow, day, role, size
  ) sums`;

export function tallyTable(pool: Pool): Tallies {
  return {
    save: (sessionId, events, { rows, failedAt }) =>
      inTransaction(pool, async (connection) => {
        // This locks the session's tally, so of two that count at once, the one that read more wins.
        const newer = await connection.query(
          `INSERT INTO baton.tallies (session_id, events, revision, failed_at) VALUES ($1, $2, $3, $4)
           ON CONFLICT (session_id) DO UPDATE SET events = $2, revision = $3, failed_at = $4
           WHERE tallies.events < $2 OR (tallies.events = $2 AND tallies.revision <> $3) RETURNING 1`,
          [sessionId, events, TALLY_REVISION, failedAt],
        );
        if (newer.rows.length === 0) return;
        await connection.query("DELETE FROM baton.tally_rows WHERE session_id = $1", [sessionId]);
        await connection.query(INSERT_ROWS, [sessionId, JSON.stringify(rows)]);
      }),

    async seal(sessionId, events) {
      await pool.query(
        `INSERT INTO baton.tallies (session_id, events, revision) VALUES ($1, $2, $3)
         ON CONFLICT (session_id) DO UPDATE SET events = $2, revision = $3, failed_at = NULL`,
        [sessionId, events, TALLY_REVISION],
      );
    },

    async stale() {
      // `LIMIT` holds the planner to one probe of the ledger's index for each session.
      const { rows } = await pool.query<{ id: string }>(
        `SELECT id FROM baton.sessions
         LEFT JOIN baton.tallies ON session_id = id AND revision = $1,
         LATERAL (SELECT FROM baton.ledger
                  WHERE ledger.session_id = id AND sequence = coalesce(tallies.events, 0) + 1 LIMIT 1) uncounted`,
        [TALLY_REVISION],
      );
      return rows.map(({ id }) => id);
    },

    async rows({ since = null, until = null }: { since?: string | null; until?: string | null }) {
      const { rows } = await pool.query<{ rows: WorkflowRow[] | null }>(SUM_ROWS, [since, until]);
      return (rows[0]?.rows ?? []).map((row) => ({ ...row, role: row.role ?? null, size: row.size ?? null }));
    },

    async failed(workflows) {
      const { rows } = await pool.query<{ id: string; workflow: string; runs: number }>(
        `SELECT id, workflow, (SELECT sum(failures)::integer FROM baton.tally_rows WHERE session_id = id) AS runs
         FROM baton.tallies JOIN baton.sessions ON id = session_id
         WHERE failed_at IS NOT NULL AND ($1::text[] IS NULL OR workflow = ANY ($1))
         ORDER BY failed_at DESC, id`,
        [workflows?.flatMap((name) => lookupKey(name) ?? []) ?? null],
      );
      return rows;
    },
  };
}
