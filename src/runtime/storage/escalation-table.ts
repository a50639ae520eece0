import { Risk } from "../../contracts/effect.js";
import type { Escalation } from "../../contracts/escalation.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { InboxQuery } from "../queries.js";
import { type Connection, lookupKey, type Page, type Pool, pageOf } from "./database.js";
import { isFoundBy, tsqueryOf } from "./listing-table.js";

/** Where an open question is. What it asks stays in the ledger. */
export interface OpenQuestion {
  id: string;
  sessionId: string;
  workflow: string;
  claimedBy: string | null;
}

export interface Escalations {
  /** What waits for a person, oldest first. */
  open(): Promise<OpenQuestion[]>;
  /** What waits for a person, by the first deadline that it had, then by risk, then oldest first. */
  urgent(query: InboxQuery): Promise<Page<OpenQuestion>>;
  /** The session that raised an escalation, whether it is open or closed. */
  sessionOf(escalationId: string): Promise<string | undefined>;
}

const COLUMNS = `escalations.id, session_id AS "sessionId", workflow, claimed_by AS "claimedBy"`;
const OPEN =
  "baton.escalations JOIN baton.sessions ON sessions.id = session_id WHERE closed_sequence IS NULL";

export function escalationTable(pool: Pool): Escalations {
  return {
    async open() {
      const order = "raised_at, session_id, raised_sequence";
      return (await pool.query<OpenQuestion>(`SELECT ${COLUMNS} FROM ${OPEN} ORDER BY ${order}`)).rows;
    },

    urgent: ({ workflows, reason, risk, claimedBy, q, ...page }) =>
      pageOf(pool, page, {
        columns: COLUMNS,
        from: `${OPEN} AND ($1::text[] IS NULL OR workflow = ANY($1))
               AND reason = coalesce($2, reason) AND ($3::text IS NULL OR risk = $3)
               AND ($4::text IS NULL OR coalesce(claimed_by::text, 'null') = $4) AND ${isFoundBy("$5")}`,
        values: [workflows?.map(lookupKey), reason, risk, JSON.stringify(claimedBy), tsqueryOf(q)].map(
          (each) => each ?? null,
        ),
        order: `coalesce(overdue_since, due_at), array_position('{${Risk.options}}', risk),
                raised_at, session_id, raised_sequence`,
      }),

    async sessionOf(escalationId) {
      const { rows } = await pool.query<{ session_id: string }>(
        "SELECT session_id FROM baton.escalations WHERE id = $1 LIMIT 1",
        [lookupKey(escalationId)],
      );
      return rows[0]?.session_id;
    },
  };
}

/** Whether `trackEscalations` may have anything to do for an event. */
export function bearsOnEscalations({ type }: LedgerEvent): boolean {
  return /^(escalation|decision|session)\./.test(type);
}

/** Keeps the table in step with the ledger. An event that it has seen before changes nothing. */
export async function trackEscalations(connection: Connection, event: LedgerEvent): Promise<void> {
  switch (event.type) {
    case "escalation.raised":
      return raise(connection, event, event.payload.escalation);
    case "escalation.claimed":
      return claim(connection, event, event.payload.escalationId);
    case "escalation.released":
      return release(connection, event, event.payload.escalationId);
    case "decision.made":
      return close(connection, event, event.payload.decision.escalationId);
    case "escalation.withdrawn":
      return close(connection, event, event.payload.escalationId);
    case "session.cancelled":
      return close(connection, event);
  }
}

async function raise(connection: Connection, event: LedgerEvent, escalation: Escalation) {
  const { id, reason, effect, envelope, overdueSince = null } = escalation;
  const times = [event.at, envelope.ackRequiredBefore, overdueSince];
  await connection.query(
    `INSERT INTO baton.escalations (session_id, raised_sequence, id, reason, risk, raised_at, due_at, overdue_since)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
    [event.sessionId, event.sequence, id, reason, effect?.risk ?? null, ...times],
  );
}

async function claim(connection: Connection, { sessionId, actor }: LedgerEvent, escalationId: string) {
  await connection.query("UPDATE baton.escalations SET claimed_by = $3 WHERE session_id = $1 AND id = $2", [
    sessionId,
    escalationId,
    JSON.stringify(actor),
  ]);
}

async function release(connection: Connection, { sessionId, actor }: LedgerEvent, escalationId: string) {
  await connection.query(
    "UPDATE baton.escalations SET claimed_by = NULL WHERE session_id = $1 AND id = $2 AND claimed_by::text = $3",
    [sessionId, escalationId, JSON.stringify(actor)],
  );
}

/** Closes one of the escalations that the session raised before this event, or with no id all of them. */
async function close(connection: Connection, event: LedgerEvent, escalationId?: string) {
  await connection.query(
    `UPDATE baton.escalations SET closed_sequence = $2
     WHERE session_id = $1 AND raised_sequence < $2 AND closed_sequence IS NULL AND id = coalesce($3, id)`,
    [event.sessionId, event.sequence, escalationId ?? null],
  );
}
