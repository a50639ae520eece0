import type { Claim, Claims } from "../../contracts/effect.js";
import { inTransaction, lookupKey, type Pool } from "./database.js";
import { reconnecting } from "./reconnect.js";

export function claimTable(pool: Pool, reconnectMs: number): Claims {
  return {
    async find(effectId) {
      const { rows } = await pool.query<Claim>(
        `SELECT args_digest AS "argsDigest", outcome FROM baton.claims WHERE effect_id = $1`,
        [lookupKey(effectId)],
      );
      return rows[0];
    },

    // This runs in a transaction, so that the fence keeps a runner that has lost its lock from starting an effect.
    take: ({ effectId, sessionId, argsDigest }) =>
      inTransaction(pool, async (connection) => {
        const { rows } = await connection.query(
          `INSERT INTO baton.claims (effect_id, session_id, args_digest) VALUES ($1, $2, $3)
           ON CONFLICT DO NOTHING RETURNING effect_id`,
          [effectId, sessionId, argsDigest],
        );
        return rows.length > 0;
      }),

    // Only this process knows the outcome, so it waits out a lost connection, and no fence stops it.
    async settle(effectId, outcome) {
      // A claim with no digest was erased while its effect ran, and must not get any text back.
      const sql = `UPDATE baton.claims
                   SET outcome = CASE WHEN args_digest = '' THEN '""' ELSE $2::json END, settled_at = now()
                   WHERE effect_id = $1 AND settled_at IS NULL`;
      await reconnecting(() => pool.query(sql, [effectId, JSON.stringify(outcome)]), reconnectMs);
    },
  };
}
