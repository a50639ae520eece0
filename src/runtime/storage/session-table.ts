import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { Time } from "../../contracts/time.js";
import { FINISHED, type SessionQuery, type SessionStatus } from "../queries.js";
import { inTransaction, isoTime, lookupKey, type Page, type Pool, pageOf } from "./database.js";
import { eraseSession, pruneSession } from "./drop-session.js";
import type { HistoryCache } from "./history-cache.js";
import { isFoundBy, tsqueryOf } from "./listing-table.js";

/** Where a session stood when it last stopped running. */
export interface RestingState {
  status: SessionStatus;
  /** The time of its latest event. */
  updatedAt: Time;
  /** The length and the last hash of its chain, which outlast its checkpoints. */
  events: number;
  head: string | null;
  /** When it next needs a runner, though nothing is asked of it. */
  wakeAt: Time | null;
  /** The workflow's and the policy's version that it paused under, as one text. */
  versions: string | null;
}

export interface StoredSession extends RestingState {
  id: string;
  workflow: string;
  createdAt: Time;
  /** Set once its checkpoints are gone. */
  dropped: "pruned" | "forgotten" | null;
}

export interface Sessions {
  /** Answers `false` if the id is taken. */
  create(session: { id: string; workflow: string }): Promise<boolean>;
  find(id: string): Promise<StoredSession | undefined>;
  /** The latest to have changed come first. */
  list(query: SessionQuery): Promise<Page<StoredSession>>;
  /** Marks it as running, so that it is due if its runner dies. */
  begin(id: string): Promise<void>;
  rest(id: string, rest: RestingState): Promise<void>;
  /** Sets when it is next due, if it still waits at this `head`. So it needs no lock. */
  reschedule(id: string, rest: Pick<RestingState, "head" | "wakeAt">): Promise<void>;
  /** The sessions that need a runner, or have one: running, past a deadline, or with a request that waits. */
  due(workflows: readonly string[], now: Time): Promise<StoredSession[]>;
  /** The ids of the sessions that wait for a person under other versions than these. */
  outdated(workflow: string, versions: string): Promise<string[]>;
  /** Notes that a workflow runs under these versions. Returns all that it has run under, the earliest first. */
  noteVersions(workflow: string, versions: string): Promise<string[]>;
  /** The ids of the sessions that finished before `time` and still have checkpoints. */
  finishedBefore(time: Time): Promise<string[]>;
  /** Atomic. Deletes its checkpoints, and the requests that were taken. */
  prune(id: string): Promise<void>;
  /** Atomic. Prunes it, erases all its content, and ends its chain with the `last` events. */
  erase(id: string, last: readonly LedgerEvent[]): Promise<void>;
}

const COLUMNS = `id, workflow, status, events, head, versions, dropped, ${isoTime("created_at")} AS "createdAt",
                 ${isoTime("updated_at")} AS "updatedAt", ${isoTime("wake_at")} AS "wakeAt"`;

const dayOf = (column: string) => `left(${isoTime(column)}, 10)`;

export function sessionTable(pool: Pool, fenced: Pool, histories: HistoryCache): Sessions {
  const select = async <Row>(sql: string, ...values: unknown[]) => (await pool.query<Row>(sql, values)).rows;
  const idsWhere = async (where: string, ...values: unknown[]) =>
    (await select<{ id: string }>(`SELECT id FROM baton.sessions WHERE ${where}`, ...values)).map(
      ({ id }) => id,
    );
  const update = async (set: string, ...values: unknown[]) => {
    await fenced.query(`UPDATE baton.sessions SET ${set} WHERE id = $1`, values);
  };

  return {
    async create({ id, workflow }) {
      const sql =
        "INSERT INTO baton.sessions (id, workflow) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id";
      return (await select(sql, id, workflow)).length > 0;
    },

    async find(id) {
      return (
        await select<StoredSession>(`SELECT ${COLUMNS} FROM baton.sessions WHERE id = $1`, lookupKey(id))
      )[0];
    },

    list: ({ workflows, status, q, since, until, ...page }) =>
      pageOf(pool, page, {
        columns: COLUMNS,
        from: `baton.sessions WHERE ($1::text[] IS NULL OR workflow = ANY($1)) AND status = coalesce($2, status)
               AND ${isFoundBy("$3")} AND ($4::text IS NULL OR ${dayOf("updated_at")} >= $4)
               AND ($5::text IS NULL OR ${dayOf("created_at")} <= $5)`,
        values: [workflows?.map(lookupKey), status, tsqueryOf(q), since, until].map((each) => each ?? null),
        order: "updated_at DESC, id",
      }),

    begin: (id) => update("status = 'running'", id),

    rest: (id, { status, updatedAt, events, head, wakeAt, versions }) =>
      update(
        "(status, updated_at, events, head, wake_at, versions) = ($2, $3, $4, $5, $6, $7)",
        ...[id, status, updatedAt, events, head, wakeAt, versions],
      ),

    async reschedule(id, { head, wakeAt }) {
      const sql = "UPDATE baton.sessions SET wake_at = $3 WHERE id = $1 AND head = $2 AND status = 'waiting'";
      await pool.query(sql, [id, head, wakeAt]);
    },

    due: (workflows, now) =>
      select(
        `SELECT ${COLUMNS} FROM baton.sessions WHERE workflow = ANY($1) AND id IN (
           SELECT id FROM baton.sessions WHERE status = 'running'
           UNION SELECT id FROM baton.sessions WHERE wake_at <= $2
           UNION SELECT session_id FROM baton.requests WHERE body IS NOT NULL
         ) ORDER BY updated_at`,
        workflows,
        now,
      ),

    outdated: (workflow, versions) =>
      idsWhere("workflow = $1 AND status = 'waiting' AND versions IS DISTINCT FROM $2", workflow, versions),

    async noteVersions(workflow, versions) {
      await select("INSERT INTO baton.versions VALUES ($1, $2) ON CONFLICT DO NOTHING", workflow, versions);
      const sql = "SELECT versions FROM baton.versions WHERE workflow = $1 ORDER BY position";
      return (await select<{ versions: string }>(sql, workflow)).map((row) => row.versions);
    },

    finishedBefore: (time) =>
      idsWhere("status = ANY($1) AND dropped IS NULL AND updated_at < $2", FINISHED, time),

    async prune(id) {
      await inTransaction(pool, (connection) => pruneSession(connection, id));
      histories.delete(id);
    },

    async erase(id, last) {
      await inTransaction(pool, (connection) => eraseSession(connection, id, last));
      histories.delete(id);
    },
  };
}
