import type { Escalation } from "../../contracts/escalation.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { Time } from "../../contracts/time.js";
import { type Connection, lookupKey, type Pool } from "./database.js";

export interface OpenEscalation {
  sessionId: string;
  escalation: Escalation;
  raisedAt: Time;
}

export interface Escalations {
  /** What waits for a person, oldest first. */
  open(): Promise<OpenEscalation[]>;
  /** The session that raised an escalation, whether it is open or closed. */
  sessionOf(escalationId: string): Promise<string | undefined>;
}

export function escalationTable(pool: Pool): Escalations {
  return {
    async open() {
      // The payload is taken apart here, since Postgres's JSON operators fail on one that holds a NUL.
      const { rows } = await pool.query<{ sessionId: string; at: Time; payload: { escalation: Escalation } }>(
        `SELECT ledger.session_id AS "sessionId", at, payload
         FROM baton.escalations
         JOIN baton.ledger ON ledger.session_id = escalations.session_id AND sequence = raised_sequence
         WHERE closed_sequence IS NULL AND payload IS NOT NULL
         ORDER BY raised_at, ledger.session_id, sequence`,
      );
      return rows.map(({ sessionId, at, payload }) => ({
        sessionId,
        escalation: payload.escalation,
        raisedAt: at,
      }));
    },

    async sessionOf(escalationId) {
      const { rows } = await pool.query<{ session_id: string }>(
        "SELECT session_id FROM baton.escalations WHERE id = $1 LIMIT 1",
        [lookupKey(escalationId)],
      );
      return rows[0]?.session_id;
    },
  };
}

/** Keeps the table in step with the ledger. An event that it has seen before changes nothing. */
export async function trackEscalations(connection: Connection, event: LedgerEvent): Promise<void> {
  switch (event.type) {
    case "escalation.raised":
      return raise(connection, event, event.payload.escalation);
    case "decision.made":
      return close(connection, event, event.payload.decision.escalationId);
    case "escalation.withdrawn":
      return close(connection, event, event.payload.escalationId);
    case "session.cancelled":
      return close(connection, event);
  }
}

async function raise(connection: Connection, event: LedgerEvent, escalation: Escalation) {
  const { id, reason, effect, envelope } = escalation;
  await connection.query(
    `INSERT INTO baton.escalations (session_id, raised_sequence, raised_at, id, reason, risk, due_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
    [event.sessionId, event.sequence, event.at, id, reason, effect?.risk ?? null, envelope.ackRequiredBefore],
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
