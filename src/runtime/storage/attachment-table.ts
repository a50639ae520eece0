import type { Attachments } from "../../contracts/attachment.js";
import { inTransaction, lookupKey, type Pool } from "./database.js";

export function attachmentTable(pool: Pool): Attachments {
  return {
    // The lock on the session's row keeps bytes from landing just after `forget` has erased the rest.
    put: (sessionId, hash, bytes) =>
      inTransaction(pool, async (connection) => {
        const { rows } = await connection.query<{ dropped: string | null }>(
          "SELECT dropped FROM baton.sessions WHERE id = $1 FOR SHARE",
          [sessionId],
        );
        if (rows[0]?.dropped) return;
        const sql = "INSERT INTO baton.attachments VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        await connection.query(sql, [sessionId, hash, bytes]);
      }),

    async get(sessionId, hash) {
      const { rows } = await pool.query<{ bytes: Uint8Array }>(
        "SELECT bytes FROM baton.attachments WHERE session_id = $1 AND hash = $2",
        [lookupKey(sessionId), lookupKey(hash)],
      );
      return rows[0] && Buffer.from(rows[0].bytes);
    },
  };
}
