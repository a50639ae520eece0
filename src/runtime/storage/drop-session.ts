import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { Connection } from "./database.js";
import { appendEvents } from "./ledger-table.js";

/** Delta channels are rebuilt from every earlier checkpoint, so a session's checkpoints go all together. */
const PRUNE = [
  // This comes first: it waits for any request or attachment that is being stored, and keeps out those that come later.
  "UPDATE baton.sessions SET dropped = 'pruned', wake_at = NULL WHERE id = $1",
  "DELETE FROM baton.checkpoints WHERE thread_id = $1",
  "DELETE FROM baton.checkpoint_blobs WHERE thread_id = $1",
  "DELETE FROM baton.checkpoint_writes WHERE thread_id = $1",
  // One that has only just come stays, so that its sender is told why it cannot be taken.
  "DELETE FROM baton.requests WHERE session_id = $1 AND body IS NULL",
  "DELETE FROM baton.attachments WHERE session_id = $1",
];

/** A claim stays, since it is what keeps its effect from running again. Its digest would give away short arguments. */
const ERASE = [
  "DELETE FROM baton.listings WHERE session_id = $1",
  "UPDATE baton.ledger SET payload = NULL WHERE session_id = $1 AND payload IS NOT NULL",
  `UPDATE baton.claims SET args_digest = '', outcome = CASE WHEN outcome IS NOT NULL THEN '""'::json END
   WHERE session_id = $1`,
  "DELETE FROM baton.requests WHERE session_id = $1",
];

export async function pruneSession(connection: Connection, id: string): Promise<void> {
  for (const sql of PRUNE) await connection.query(sql, [id]);
}

export async function eraseSession(connection: Connection, id: string, last: readonly LedgerEvent[]) {
  for (const sql of [...PRUNE, ...ERASE]) await connection.query(sql, [id]);
  await appendEvents(connection, last);
  const end = last.at(-1);
  await connection.query(
    `UPDATE baton.sessions SET (dropped, status, updated_at, events, head) = ('forgotten', $2, $3, $4, $5)
     WHERE id = $1`,
    [id, end?.stateAfter, end?.at, end?.sequence, end?.hash],
  );
}
