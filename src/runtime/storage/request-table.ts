import type { Resume } from "../../contracts/decision.js";
import type { JsonObject } from "../../contracts/json.js";
import type { Message } from "../../contracts/message.js";
import type { Stamp, TrustedResume } from "../../contracts/request.js";
import type { Pool } from "./database.js";

/** An expiry is never stored: each runner looks at the deadlines by itself. */
export type StoredResume = TrustedResume & { resume: Exclude<Resume, { type: "expiry" }> };

export type RequestBody =
  | { type: "start"; messages: Message[]; context: JsonObject }
  | StoredResume
  | { type: "cancel" }
  /** It asks for nothing but a runner, which will find that an effect has reported back late. */
  | { type: "wake" };

export interface StoredRequest extends Stamp {
  sessionId: string;
  /** What only one request can have: a session's start, a question's decision or an idempotency key. A refusal frees it. */
  slot: string | null;
  /** Of a message that has an idempotency key. It outlasts the body, so that a repeat can be compared with it. */
  digest?: string | null;
  /** `null` once it has been taken. */
  body: RequestBody | null;
  refusal: string | null;
}

export type WaitingRequest = StoredRequest & { body: RequestBody };

/** What has been asked of sessions, kept until a runner has taken it. */
export interface Requests {
  /**
   * Atomic and idempotent. Returns the request that has the slot, which is this one if it was free. If the session
   * was pruned or forgotten, it stores and returns nothing.
   */
  add(request: WaitingRequest): Promise<StoredRequest | undefined>;
  find(id: string): Promise<StoredRequest | undefined>;
  /** Oldest first. */
  waiting(sessionId: string): Promise<WaitingRequest[]>;
  finish(id: string, refusal: string | null): Promise<void>;
}

const COLUMNS = `id, session_id AS "sessionId", slot, digest, received_at AS "receivedAt", body, refusal`;

const LIVE_SESSION = "baton.sessions WHERE id = $1 AND dropped IS NULL";

export function requestTable(pool: Pool, fenced: Pool): Requests {
  const select = async <Row>(where: string, ...values: unknown[]) =>
    (await pool.query<Row>(`SELECT ${COLUMNS} FROM baton.requests WHERE ${where}`, values)).rows;

  async function add(request: WaitingRequest): Promise<StoredRequest | undefined> {
    const { id, sessionId, slot, digest = null, receivedAt, body } = request;
    // The lock on the session's row puts this either before an erasure, which then deletes it, or after one.
    const { rows } = await pool.query(
      `INSERT INTO baton.requests (session_id, id, slot, digest, received_at, body)
       SELECT $1, $2, $3, $4, $5, $6 FROM ${LIVE_SESSION} FOR SHARE
       ON CONFLICT DO NOTHING RETURNING id`,
      [sessionId, id, slot, digest, receivedAt, JSON.stringify(body)],
    );
    if (rows.length > 0) return request;
    if ((await pool.query(`SELECT id FROM ${LIVE_SESSION}`, [sessionId])).rows.length === 0) return undefined;
    const [standing] = await select<StoredRequest>("id = $1 OR slot = $2", id, slot);
    // If no request has the slot, it has been freed in between.
    return standing ?? add(request);
  }

  return {
    add,
    find: async (id) => (await select<StoredRequest>("id = $1", id))[0],
    waiting: (sessionId) => select("session_id = $1 AND body IS NOT NULL ORDER BY position", sessionId),
    // The fence keeps a runner that has lost its lock from judging a request.
    async finish(id, refusal) {
      const sql = `UPDATE baton.requests SET body = NULL, refusal = $2, slot = CASE WHEN $2::json IS NULL THEN slot END
                   WHERE id = $1 AND body IS NOT NULL`;
      await fenced.query(sql, [id, refusal && JSON.stringify(refusal)]);
    },
  };
}
