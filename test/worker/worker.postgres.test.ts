import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { Runtime } from "../../src/runtime/runtime.js";
import { openStorage, type Storage } from "../../src/runtime/storage/storage.js";
import { Worker } from "../../src/runtime/work/worker.js";
import { openQueue } from "../../src/worker/queue.js";
import { isHeld, payout, payoutWorkflow, release, timesPaid } from "../crash/payout.js";
import { emptyDir, freshDatabaseUrl, queryServer, serverUrl } from "../fixtures/databases.js";
import { until } from "../fixtures/until.js";

let databaseUrl: string;
let storage: Storage;
let runtime: Runtime;
let cleanUps = [];

beforeEach(async () => {
  vi.stubEnv("BATON_DATA_DIR", await emptyDir());
  databaseUrl = await freshDatabaseUrl();
  storage = await openStorage({ databaseUrl });
  runtime = runtimeOf(payoutWorkflow());
  cleanUps = [storage.close];
});
afterEach(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

const runtimeOf = (...workflows) => new Runtime({ workflows, storage });

async function queueNamed(name) {
  const queue = await openQueue({ databaseUrl }, name);
  cleanUps.push(queue.close);
  return queue;
}

/** A worker in this process. `sweeps` waits for as many more as it is given. */
async function startWorker({ queue = "default", ...options } = {}) {
  const jobs = await queueNamed(queue);
  const swept = vi.spyOn(jobs, "queued");
  const reports = [];
  const abort = new AbortController();
  const settings = { concurrency: 4, sweepMs: 50, graceMs: 1, log: (each) => reports.push(each) };
  const running = new Worker({ runtime, sessions: storage.sessions, jobs, ...settings, ...options }).run(
    abort.signal,
  );
  const stop = () => {
    abort.abort();
    return running;
  };
  cleanUps.push(stop);
  return {
    reports,
    stop,
    all: (event) => reports.filter((report) => report.event === event),
    ran: (id) => until(() => reports.find(({ event, sessionId }) => event === "ran" && sessionId === id)),
    /** Has `work` happen after the sweep has read which sessions are due, and before it acts on that. */
    inNextSweep: (work) => swept.mockImplementationOnce(() => work().then(() => jobs.queued())),
    sweeps(count) {
      swept.mockClear();
      return until(() => swept.mock.calls.length >= count);
    },
  };
}

const start = (id, options) => runtime.mailbox.start("payout", payout(id, options));

async function approved(id) {
  const { pending } = await runtime.start("payout", payout(id));
  return runtime.mailbox.decide({ type: "approve", escalationId: pending[0].id, by: "dana" });
}

describe("a worker", () => {
  it("runs no more sessions than it may, and lets others pass one that is slow", async () => {
    const queue = await queueNamed();
    for (const id of ["slow", "second"]) await queue.wake(await start(id, { holdAt: "role" }));
    for (const id of ["third", "fourth"]) await queue.wake(await start(id));
    const worker = await startWorker({ concurrency: 2 });
    await until(() => isHeld("slow") && isHeld("second"));
    await worker.sweeps(2);
    expect(await queue.queued()).toEqual(new Set(["third", "fourth"]));

    release("second");
    await worker.ran("fourth");
    expect(worker.all("ran").map(({ sessionId }) => sessionId)).toEqual(["second", "third", "fourth"]);
    release("slow");
  });

  it("gives the slot that a session frees to the next job, not to a second look at that session", async () => {
    const queue = await queueNamed();
    await queue.wake(await start("slow", { holdAt: "role" }));
    await queue.wake(await start("next"));
    const worker = await startWorker({ concurrency: 1 });
    await until(() => isHeld("slow"));
    worker.inNextSweep(() => {
      release("slow");
      return worker.ran("slow");
    });
    await worker.ran("next");
    expect(worker.all("ran").map(({ sessionId }) => sessionId)).toEqual(["slow", "next"]);
  });

  it("takes no harm from a job that is delivered twice, at once or later", async () => {
    const receipt = await approved("twice");
    const queues = [await queueNamed("a"), await queueNamed("b")];
    for (const queue of queues) await queue.wake(receipt);
    const workers = await Promise.all(["a", "b"].map((queue) => startWorker({ queue, graceMs: 120_000 })));
    await until(async () => (await queues[0].queued()).size === 0);
    // A job that finds its session busy is dropped, so the next is sent only when both have ended.
    await Promise.all(workers.map(({ stop }) => stop()));
    expect(await storage.sessions.find("twice")).toMatchObject({ status: "done" });
    const { events } = await runtime.audit("twice");

    await queues[0].wake(receipt);
    const later = await startWorker({ queue: "a" });
    expect(await later.ran("twice")).toMatchObject({ cause: "queued", events: 0 });
    expect(await runtime.audit("twice")).toMatchObject({ events, valid: true });
    expect(timesPaid("twice")).toBe(1);
  });

  it("finds a decision that was stored and never queued", async () => {
    await approved("stranded");
    const worker = await startWorker();
    expect(await worker.ran("stranded")).toMatchObject({ cause: "stranded", status: "done" });
    expect(timesPaid("stranded")).toBe(1);
  });

  it("leaves alone the jobs of another queue, and of a workflow that it lacks", async () => {
    const other = runtimeOf(payoutWorkflow({ name: "other" }));
    const queue = await queueNamed();
    await (await queueNamed("elsewhere")).wake(await start("elsewhere"));
    await queue.wake(await other.mailbox.start("other", payout("foreign")));
    const worker = await startWorker();
    await worker.sweeps(4);
    expect(worker.reports).toMatchObject([{ event: "started" }]);
    expect(await queue.queued()).toEqual(new Set(["elsewhere", "foreign"]));

    const able = await startWorker({ runtime: other });
    expect(await able.ran("foreign")).toMatchObject({ cause: "queued", status: "waiting" });
  });

  it("lets workflows take turns, however long the backlog of one", async () => {
    runtime = runtimeOf(payoutWorkflow(), payoutWorkflow({ name: "other" }));
    const queue = await queueNamed();
    for (const id of ["p1", "p2"]) await queue.wake(await start(id));
    await queue.wake(await runtime.mailbox.start("other", payout("o1")));
    const worker = await startWorker({ concurrency: 1 });
    await worker.ran("p2");
    expect(worker.all("ran").map(({ sessionId }) => sessionId)).toEqual(["p1", "o1", "p2"]);
  });

  it("asks again when a deadline passes, and approves nothing", async () => {
    runtime = runtimeOf(payoutWorkflow({ limits: { decideWithin: "1h" } }));
    const clock = () => new Date(Date.now() - 2 * 3_600_000);
    const earlier = new Runtime({ workflows: runtime.workflows, storage, clock });
    const { pending } = await earlier.start("payout", payout("late"));

    expect(await (await startWorker()).ran("late")).toMatchObject({ cause: "deadline", status: "waiting" });
    const [asked] = await runtime.inbox();
    expect(asked.question).toBe(pending[0].question);
    expect(asked.id).not.toBe(pending[0].id);
    expect(timesPaid("late")).toBe(0);
  });

  it("looks once, when it starts, at what waits under another version", async () => {
    await runtime.start("payout", payout("old"));
    const worker = await startWorker({ runtime: runtimeOf(payoutWorkflow({ version: 2 })) });
    expect(await worker.ran("old")).toMatchObject({ cause: "outdated" });
    const { events } = await runtime.audit("old");
    expect(events.map(({ type }) => type)).toContain("escalation.withdrawn");

    await runtime.start("payout", payout("newer"));
    await worker.sweeps(3);
    expect(worker.all("ran").filter(({ cause }) => cause === "outdated")).toHaveLength(1);
  });

  it("waits twice as long each time that a session fails, and logs nothing of the error's text", async () => {
    const failing = vi.spyOn(storage.requests, "waiting").mockRejectedValue(new TypeError("Pay 30"));
    await (await queueNamed()).wake(await start("broken"));
    const worker = await startWorker({ sweepMs: 200 });
    await until(() => worker.all("failed").length >= 3);
    const failures = worker.all("failed").slice(0, 3);
    expect(failures).toMatchObject([200, 400, 800].map((retryInMs) => ({ error: "TypeError", retryInMs })));

    failing.mockRestore();
    expect(await worker.ran("broken")).toMatchObject({ status: "waiting" });
  });

  it("outlasts a database that takes no connections for a while, as does a sender", async () => {
    const queue = await queueNamed();
    const worker = await startWorker();
    const name = new URL(databaseUrl).pathname.slice(1);
    const allow = (flag) => queryServer(serverUrl(), `ALTER DATABASE ${name} ALLOW_CONNECTIONS ${flag}`);
    const drop = `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '${name}'`;
    // Connections end one by one. A worker that went on meanwhile could stall on one, and recover on the next.
    worker.inNextSweep(() => allow(false).then(() => queryServer(serverUrl(), drop)));
    await until(() => worker.all("stalled").length > 0);
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    await queue.wake({ sessionId: "after", workflow: "payout" });
    expect(warn).toHaveBeenCalledWith(expect.stringContaining("Session after was not queued"));

    await allow(true);
    await queue.wake(await start("after"));
    await worker.ran("after");
    await until(() => worker.all("recovered").length > 0);
    expect(worker.all("stalled")).toHaveLength(1);
  });
});

describe("a queue", () => {
  it("is set up by many senders at once, and keeps one job for a session", async () => {
    const names = ["a", "a", "b", "c", "d", "e"];
    const queues = await Promise.all(names.map(queueNamed));
    const job = { sessionId: "s1", workflow: "payout" };
    await Promise.all(queues.map((queue) => queue.wake(job)));
    const taken = [];
    for (const queue of queues) taken.push(await queue.take("payout", 5));
    expect(taken).toEqual([[job], [], [job], [job], [job], [job]]);
  });

  it("refuses a name that could be taken for another", async () => {
    await expect(openQueue({ databaseUrl }, "a/b")).rejects.toThrow("The queue's name: use up to 64 letters");
  });
});
