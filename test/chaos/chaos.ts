import { setTimeout as sleep } from "node:timers/promises";
import { Runtime } from "../../src/runtime/runtime.js";
import { openStorage } from "../../src/runtime/storage/storage.js";
import { openQueue } from "../../src/worker/queue.js";
import { bundled } from "../fixtures/bundle.js";
import { sparePort } from "../fixtures/spare-port.js";
import { faultsIn } from "./check.js";
import { Fleet } from "./fleet.js";
import { People } from "./people.js";
import { planFor } from "./plan.js";
import { Remote } from "./remote.js";
import { startServer } from "./server.js";
import { bank, desk, payout } from "./workflows.js";

/** With no session ending for this long, those that are left count as stuck. */
const PATIENCE_MS = 60_000;

/** A session at the bank is no part of the total, but is waited for. One that was never started is not. */
const PROGRESS = `SELECT count(*) FILTER (WHERE status IN ('done', 'failed', 'cancelled') AND workflow <> 'bank')::int AS total,
                         count(*) FILTER (WHERE status IN ('running', 'waiting')
                           OR id IN (SELECT session_id FROM baton.requests WHERE body IS NOT NULL))::int AS open
                  FROM baton.sessions`;

/** Runs sessions on workers while faults befall both them and the database. It writes to BATON_DATA_DIR. */
export async function chaos(options, log = () => {}) {
  const plan = planFor(options);
  const script = await bundled(new URL("baton.ts", import.meta.url));
  const server = await startServer();
  const env = { DATABASE_URL: server.url, BATON_DATA_DIR: process.env.BATON_DATA_DIR };
  const remote = new Remote(script, env, await sparePort());
  const fleet = new Fleet(server, remote, script, env, options);
  const opened = [];
  try {
    const storage = await openStorage({ databaseUrl: server.url });
    opened.push(storage);
    const queue = await openQueue({ databaseUrl: server.url });
    opened.push(queue);
    const runtime = new Runtime({ workflows: [payout, desk(remote.origin), bank], storage });
    const people = new People(runtime, storage, queue, fleet, plan.sessions);

    await fleet.ready();
    const began = performance.now();
    await play(plan, people, fleet, options.atOnce, log).finally(() => people.leave());
    const seconds = Math.round((performance.now() - began) / 1000);

    await fleet.ready();
    const faults = [...people.errors, ...(await fleet.stop("SIGTERM"))];
    for await (const fault of faultsIn(plan.sessions, people)) faults.push(fault);
    return {
      faults,
      seconds,
      ...fleet.landed,
      longestTakeoverMs: fleet.longestTakeoverMs,
      failedRuns: fleet.all.flatMap(({ reports }) => reports.filter(({ event }) => event === "failed"))
        .length,
      paid: people.outbox.all().length,
      inDoubt: people.doubted.size,
      hangs: people.steps.all().filter(({ step }) => step === "hang").length,
      cancelled: people.cancelled.size,
      decidedByTwo: [...people.accepted.values()].filter(({ length }) => length === 2).length,
      remoteTasks: (await runtime.list({ workflows: ["bank"], limit: 1 })).total,
    };
  } finally {
    await fleet.stop("SIGKILL");
    for (const each of opened) await each.close();
    await server.remove();
  }
}

/** People, faults and the stopwatch each go at their own pace, so that none waits for another. */
async function play({ sessions, faults }, people, fleet, atOnce, log) {
  const { storage } = people;
  let started = 0;
  let ended = 0;
  let lastEnd = performance.now();
  let isOver = false;
  let isAtRest = false;

  async function repeat(step) {
    while (!isOver && !isAtRest && performance.now() - lastEnd < PATIENCE_MS) {
      await step();
      await sleep(100);
    }
  }

  const toCome = [...faults];
  await Promise.all([
    repeat(async () => {
      const wasIdle = people.errands.size === 0;
      const [{ total, open }] = await storage.reconnecting(() => fleet.server.query(PROGRESS));
      if (total > ended) [ended, lastEnd] = [total, performance.now()];
      isAtRest = total === sessions.length && open === 0 && wasIdle && people.errands.size === 0;
      // A session keeps its place until its cancellation has been seen through.
      const freed = ended - people.unfinishedCancellations;
      // A fault that is late holds new sessions back, so that some are left for those after it.
      const next = sessions.slice(started, Math.min(freed, toCome[0]?.after ?? freed) + atOnce);
      started += next.length;
      await Promise.all(next.map((session) => people.start(session)));
    }),
    repeat(() => people.answerInbox()),
    repeat(() => people.cancelHanging()),
    repeat(() => storage.reconnecting(() => fleet.timeTakeovers())),
    repeat(async () => {
      if (!(toCome[0]?.after <= ended)) return;
      const { kind, worker } = toCome.shift();
      await fleet[kind](worker);
      log(`${ended} of ${sessions.length} sessions have ended: ${kind}`);
    }),
  ]).finally(() => {
    isOver = true;
  });
}
