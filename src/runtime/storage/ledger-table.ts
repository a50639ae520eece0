import type { LedgerEvent, LedgerStore } from "../../contracts/ledger-event.js";
import { type Connection, inTransaction, lookupKey, type Pool } from "./database.js";
import { bearsOnEscalations, trackEscalations } from "./escalation-table.js";

export function ledgerTable(pool: Pool): LedgerStore {
  return {
    async append(events) {
      if (events.length === 0) return [];
      // Most steps only add to the ledger's end, and one statement needs no transaction.
      if (!events.some(bearsOnEscalations) && (await insertAllOrNone(pool, events))) return [...events];
      return inTransaction(pool, (connection) => appendEvents(connection, events));
    },

    // The events are not parsed with zod, since a default that it added or a key that it dropped would change a digest.
    async read(sessionId) {
      const { rows } = await pool.query<LedgerEvent>(
        `SELECT session_id AS "sessionId", sequence, at, type, actor, handoff_id AS "handoffId",
                state_before AS "stateBefore", state_after AS "stateAfter", payload,
                payload_digest AS "payloadDigest", previous_hash AS "previousHash", hash
         FROM baton.ledger WHERE session_id = $1 ORDER BY sequence`,
        [lookupKey(sessionId)],
      );
      return rows;
    },
  };
}

/** `append`, within a transaction that the caller has opened. */
export async function appendEvents(connection: Connection, events: readonly LedgerEvent[]) {
  const added = await insert(connection, events, "ON CONFLICT DO NOTHING");
  if (added.length < events.length) await refuseFork(connection, events);
  for (const event of events) await trackEscalations(connection, event);
  return added;
}

const UNIQUE_VIOLATION = "23505";

/** Returns whether it added the events, which it does only if all of them come after the ledger's end. */
async function insertAllOrNone(pool: Pool, events: readonly LedgerEvent[]): Promise<boolean> {
  const atTheEnd =
    "WHERE NOT EXISTS (SELECT FROM baton.ledger WHERE session_id = ($1)[1] AND sequence >= ($2)[1])";
  try {
    return (await insert(pool, events, atTheEnd)).length > 0;
  } catch (error) {
    if ((error as { code?: string }).code === UNIQUE_VIOLATION) return false;
    throw error;
  }
}

/** Adds, in one statement, the events that `clause` lets in, and returns them. */
async function insert(
  connection: Connection,
  events: readonly LedgerEvent[],
  clause: string,
): Promise<LedgerEvent[]> {
  const { rows } = await connection.query<{ session_id: string; sequence: number }>(
    `INSERT INTO baton.ledger (session_id, sequence, at, type, actor, handoff_id, state_before, state_after,
                               payload, payload_digest, previous_hash, hash)
     SELECT * FROM unnest($1::text[], $2::integer[], $3::text[], $4::text[], $5::text[]::json[], $6::text[],
                          $7::text[], $8::text[], $9::text[]::json[], $10::text[], $11::text[], $12::text[])
     ${clause} RETURNING session_id, sequence`,
    [
      events.map((event) => event.sessionId),
      events.map((event) => event.sequence),
      events.map((event) => event.at),
      events.map((event) => event.type),
      events.map((event) => JSON.stringify(event.actor)),
      events.map((event) => event.handoffId),
      events.map((event) => event.stateBefore),
      events.map((event) => event.stateAfter),
      events.map((event) => JSON.stringify(event.payload)),
      events.map((event) => event.payloadDigest),
      events.map((event) => event.previousHash),
      events.map((event) => event.hash),
    ],
  );
  return events.filter(({ sessionId, sequence }) =>
    rows.some((row) => row.session_id === sessionId && row.sequence === sequence),
  );
}

async function refuseFork(connection: Connection, events: readonly LedgerEvent[]): Promise<void> {
  const { rows } = await connection.query<{ session_id: string; sequence: number }>(
    `SELECT session_id, sequence
     FROM unnest($1::text[], $2::integer[], $3::text[]) AS offered (session_id, sequence, hash)
     JOIN baton.ledger USING (session_id, sequence)
     WHERE ledger.hash <> offered.hash ORDER BY sequence LIMIT 1`,
    [
      events.map((event) => event.sessionId),
      events.map((event) => event.sequence),
      events.map((event) => event.hash),
    ],
  );
  const [fork] = rows;
  if (!fork) return;
  throw new Error(
    `A different event ${fork.sequence} already stands in the ledger of session ${fork.session_id}, so ` +
      "nothing was appended. Two runners have taken the session different ways: audit it before going on.",
  );
}
