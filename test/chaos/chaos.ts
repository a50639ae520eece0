import { setTimeout as sleep } from "node:timers/promises";
import { Runtime } from "../../src/runtime/runtime.js";
import { openStorage } from "../../src/runtime/storage/storage.js";
import { openQueue } from "../../src/worker/queue.js";
import { MODEL_CALLS, notesIn, payoutWorkflow } from "../crash/payout.js";
import { batonWithPayouts } from "../worker/worker-process.js";
import { faultsIn } from "./check.js";
import { Fleet } from "./fleet.js";
import { People } from "./people.js";
import { planFor } from "./plan.js";
import { startServer } from "./server.js";

/** With no session ending for this long, those that are left count as stuck. */
const PATIENCE_MS = 60_000;

/** Runs sessions on workers while faults befall both them and the database. It writes to BATON_DATA_DIR. */
export async function chaos(options, log = () => {}) {
  const plan = planFor(options);
  const script = await batonWithPayouts();
  const server = await startServer();
  const env = { DATABASE_URL: server.url, BATON_DATA_DIR: process.env.BATON_DATA_DIR };
  const fleet = new Fleet(server, script, env, options);
  const opened = [];
  try {
    const storage = await openStorage({ databaseUrl: server.url });
    opened.push(storage);
    const queue = await openQueue({ databaseUrl: server.url });
    opened.push(queue);
    const runtime = new Runtime({ workflows: [payoutWorkflow()], storage });
    const people = new People(runtime, storage, queue, fleet, plan.sessions);

    await fleet.ready();
    const began = performance.now();
    await play(plan, people, fleet, options.atOnce, log);
    const seconds = Math.round((performance.now() - began) / 1000);

    await fleet.ready();
    const exits = await fleet.stop("SIGTERM");
    const faults = exits.flatMap((code, index) =>
      code === 0 ? [] : `a worker ended with ${code}: ${fleet.live[index].stderr}`,
    );
    for await (const fault of faultsIn(plan.sessions, people)) faults.push(fault);
    return {
      faults,
      seconds,
      ...fleet.landed,
      longestTakeoverMs: fleet.longestTakeoverMs,
      failedRuns: fleet.all.flatMap(({ reports }) => reports.filter(({ event }) => event === "failed"))
        .length,
      paid: notesIn("outbox").length,
      inDoubt: people.doubted.size,
      modelCallsMadeAgain: notesIn("model-calls").length - plan.sessions.length * MODEL_CALLS.length,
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

  async function repeat(step) {
    while (!isOver && ended < sessions.length && performance.now() - lastEnd < PATIENCE_MS) {
      await step();
      await sleep(100);
    }
  }

  const toCome = [...faults];
  await Promise.all([
    repeat(async () => {
      const { total } = await storage.reconnecting(() => people.runtime.list({ status: "done", limit: 1 }));
      if (total > ended) [ended, lastEnd] = [total, performance.now()];
      // A fault that is late holds new sessions back, so that some are left for those after it.
      const next = sessions.slice(started, Math.min(ended, toCome[0]?.after ?? ended) + atOnce);
      started += next.length;
      await Promise.all(next.map((session) => people.start(session)));
    }),
    repeat(() => people.answerInbox()),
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
