import type { Claim, Claims } from "../../contracts/claims.js";
import { lookupKey, type Pool } from "./database.js";

export function claimTable(pool: Pool): Claims {
  return {
    async find(effectId) {
      const { rows } = await pool.query<Claim>(
        `SELECT args_digest AS "argsDigest", outcome FROM baton.claims WHERE effect_id = $1`,
        [lookupKey(effectId)],
      );
      return rows[0];
    },

    async take({ effectId, sessionId, argsDigest }) {
      const { rows } = await pool.query(
        `INSERT INTO baton.claims (effect_id, session_id, args_digest) VALUES ($1, $2, $3)
         ON CONFLICT DO NOTHING RETURNING effect_id`,
        [effectId, sessionId, argsDigest],
      );
      return rows.length > 0;
    },

    async settle(effectId, outcome) {
      await pool.query(
        "UPDATE baton.claims SET outcome = $2, settled_at = now() WHERE effect_id = $1 AND settled_at IS NULL",
        [effectId, JSON.stringify(outcome)],
      );
    },
  };
}
