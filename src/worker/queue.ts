import PgBoss from "pg-boss";
import { z } from "zod";
import { messageOf, parseInput } from "../contracts/errors.js";
import { withLock } from "../runtime/storage/locks.js";
import { explainDenial, keepingSchemas } from "../runtime/storage/privileges.js";
import { openServerDatabase, type ServerOptions } from "../runtime/storage/server-database.js";
import type { Job, Jobs } from "../runtime/work/job.js";

const SCHEMA = "baton_queue";

/** pg-boss adds a table for each queue as it goes, which only their owner can do. */
const NEEDS_SCHEMA = `The role must own the queue's tables. Give it their schema: CREATE SCHEMA ${SCHEMA} AUTHORIZATION ROLE.`;

const SET_UP = {
  name: "queue set-up",
  waitMs: 60_000,
  refusal: "Another process is still setting up the queue. Try again when it has finished.",
};

const QueueName = z.string().regex(/^\w[\w-]{0,63}$/, "use up to 64 letters, digits, _ or -");

export interface Queue extends Jobs {
  /** Has a worker run a session soon. It never fails, since a worker's sweep finds a request that has no job. */
  wake(job: Job): Promise<void>;
  close(): Promise<void>;
}

export async function openQueue(server: ServerOptions, name = "default"): Promise<Queue> {
  parseInput(QueueName, name, "The queue's name");
  const { place, pool, locks, close } = await openServerDatabase(server);
  const { query } = keepingSchemas(pool);
  const boss = new PgBoss({
    db: { executeSql: query },
    schema: SCHEMA,
    schedule: false,
  });
  // Only pg-boss's housekeeping emits errors, and that is tried again in two minutes.
  boss.on("error", () => {});

  // Processes that create pg-boss's tables at the same time can deadlock.
  const alone = (setUp: () => Promise<unknown>) => withLock(locks, SET_UP, setUp);
  await alone(() => boss.start()).catch(async (error) => {
    await close();
    explainDenial(`the queue in ${place}`, NEEDS_SCHEMA)(error);
  });

  /** Each workflow has a pg-boss queue of its own, so that no worker is given a job that it cannot run. */
  const bossQueueOf = (workflow: string) => `${name}/${workflow}`;
  const created = new Map<string, Promise<unknown>>();

  async function send({ sessionId, workflow }: Job) {
    const bossQueue = bossQueueOf(workflow);
    // Under the policy "short", a session has at most one job waiting in a queue.
    const create = () => boss.createQueue(bossQueue, { name: bossQueue, policy: "short" });
    if (!created.has(workflow)) created.set(workflow, alone(create));
    await created.get(workflow);
    await boss.send(bossQueue, { sessionId, workflow }, { singletonKey: sessionId });
  }

  return {
    wake: (job) =>
      send(job).catch((error) => {
        created.delete(job.workflow);
        process.emitWarning(
          `Session ${job.sessionId} was not queued (${messageOf(error)}). Its request is stored, and a worker will find it.`,
        );
      }),

    // A job is deleted as it is taken, since pg-boss has no heartbeat. The session's lock shows whether a worker is alive.
    async take(workflow, limit) {
      const jobs = await boss.fetch<Job>(bossQueueOf(workflow), { batchSize: limit });
      const ids = jobs.map(({ id }) => id);
      if (ids.length > 0) await boss.deleteJob(bossQueueOf(workflow), ids);
      return jobs.map(({ data }) => data);
    },

    async queued() {
      const { rows } = await pool.query<{ id: string }>(
        `SELECT singleton_key AS id FROM ${SCHEMA}.job WHERE state < 'active'`,
      );
      return new Set(rows.map(({ id }) => id));
    },

    async close() {
      await boss.stop({ graceful: false });
      await close();
    },
  };
}
