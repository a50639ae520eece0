import { lookupKey, type Pool } from "./database.js";

export interface StoredSession {
  id: string;
  workflow: string;
}

export interface Sessions {
  /** Answers `false` if the id is taken. */
  create(session: StoredSession): Promise<boolean>;
  find(id: string): Promise<StoredSession | undefined>;
}

export function sessionTable(pool: Pool): Sessions {
  return {
    async create({ id, workflow }) {
      const { rows } = await pool.query(
        "INSERT INTO baton.sessions (id, workflow) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id",
        [id, workflow],
      );
      return rows.length > 0;
    },

    async find(id) {
      const { rows } = await pool.query<StoredSession>(
        "SELECT id, workflow FROM baton.sessions WHERE id = $1",
        [lookupKey(id)],
      );
      return rows[0];
    },
  };
}
