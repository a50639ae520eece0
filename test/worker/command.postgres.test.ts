import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { Runtime } from "../../src/runtime/runtime.js";
import { openStorage, type Storage } from "../../src/runtime/storage/storage.js";
import { openQueue } from "../../src/worker/queue.js";
import { commandLine, failure } from "../cli/baton.js";
import {
  isHeld,
  MODEL_CALLS,
  modelCallsOf,
  payout,
  payoutWorkflow,
  release,
  timesPaid,
} from "../crash/payout.js";
import { emptyDir, freshDatabaseUrl } from "../fixtures/databases.js";
import { until } from "../fixtures/until.js";
import { batonWithPayouts, spawnWorker } from "./worker-process.js";

// Starting a process takes a second, so the tests share eight workers, each on a queue of its own.
// None of them sweeps again after it has started, so a session runs where its test sends it.
const QUEUES = ["default", "second", "killed", "stopped", "aborted", "q6", "q7", "q8"];
const workers = {};
let env: NodeJS.ProcessEnv;
let storage: Storage;
let runtime: Runtime;
let cli: Awaited<ReturnType<typeof commandLine>>;

beforeAll(async () => {
  env = { BATON_DATA_DIR: await emptyDir(), DATABASE_URL: await freshDatabaseUrl() };
  const script = await batonWithPayouts();
  for (const queue of QUEUES) {
    const grace = queue === "aborted" ? "0.1s" : "60s";
    workers[queue] = spawnWorker(script, env, ["--queue", queue, "--sweep", "1h", "--grace", grace]);
  }
  await until(() => Object.values(workers).every((each) => each.has("started") || each.stderr));
  storage = await openStorage({ databaseUrl: env.DATABASE_URL });
  runtime = new Runtime({ workflows: [payoutWorkflow()], storage });
  cli = await commandLine({ ...env, BATON_APPROVERS: '[{"name":"dana"}]' }, [script]);
});
beforeEach(() => void vi.stubEnv("BATON_DATA_DIR", env.BATON_DATA_DIR));
afterAll(async () => {
  for (const { child } of Object.values(workers)) child.kill("SIGKILL");
  await storage?.close();
});

const reaches = (id, status) => until(async () => (await storage.sessions.find(id)).status === status);
const questionOf = async (id) => (await runtime.inbox()).find(({ sessionId }) => sessionId === id);
const reportsOn = (id, ...queues) =>
  queues.flatMap((queue) => workers[queue].reports.filter(({ sessionId }) => sessionId === id));

async function wake(name, receipt) {
  const queue = await openQueue({ databaseUrl: env.DATABASE_URL }, name);
  await queue.wake(await receipt);
  await queue.close();
}

/** One more worker, which sweeps until the test ends. */
async function startSweeper() {
  const { child, exited, has } = spawnWorker(await batonWithPayouts(), env, ["--sweep", "0.2s"]);
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  await until(() => has("started"));
}

async function approveOn(queue, id, options) {
  const { pending } = await runtime.start("payout", payout(id, options));
  await wake(queue, runtime.mailbox.decide({ type: "approve", escalationId: pending[0].id, by: "dana" }));
}

describe("baton worker", () => {
  it("starts eight at once on an empty database", async () => {
    expect(Object.values(workers).map(({ stderr }) => stderr)).toEqual(QUEUES.map(() => ""));
    const spare = ["q6", "q7", "q8"].map((queue) => workers[queue]);
    for (const { child } of spare) child.kill("SIGINT");
    expect(await Promise.all(spare.map(({ exited }) => exited))).toEqual([0, 0, 0]);
  });

  it("resumes on one queue a session that paused on another, with no model call made again", async () => {
    const { messages, context } = payout("moved");
    await writeFile(join(cli.cwd, "payout.json"), JSON.stringify({ messages, context }));
    expect(await cli.json("run", "payout", "payout.json", "--session", "moved", "--queue")).toEqual({
      requestId: expect.any(String),
      sessionId: "moved",
      workflow: "payout",
      queue: "default",
    });
    // A worker reports once it has let go of the session. A job that came sooner could be left to a sweep.
    await until(() => reportsOn("moved", "default").length > 0);

    const { id } = await questionOf("moved");
    const { stdout } = await cli.baton("decide", id, "approve", "--as", "dana", "--queue", "second");
    expect(stdout).toContain('for session moved is on the queue "second"');
    await until(() => reportsOn("moved", "second").some(({ status }) => status === "done"));

    expect(reportsOn("moved", "default")).toContainEqual(
      expect.objectContaining({ event: "ran", cause: "queued", status: "waiting" }),
    );
    expect([timesPaid("moved"), modelCallsOf("moved")]).toEqual([1, MODEL_CALLS]);
    expect(JSON.stringify(Object.values(workers).map(({ reports }) => reports))).not.toContain("Pay 30");
  });

  it("takes a message that was queued", async () => {
    await runtime.start("payout", payout("asked"));
    const { requestId } = await cli.json("send", "asked", "Any news?", "--queue");
    await until(async () => (await storage.requests.find(requestId)).body === null);
    const turns = (await runtime.audit("asked")).events.filter(({ type }) => type === "turn.started");
    expect(turns.at(-1).payload).toMatchObject({ turn: 2, request: { id: requestId } });
  });

  it("records a queued decision that is beyond the person's authority, for which the command fails", async () => {
    const { pending } = await runtime.start("payout", payout("refused"));
    expect(await cli.baton("decide", pending[0].id, "approve", "--as", "eve", "--queue")).toEqual(
      failure(1, /Nothing was decided/),
    );
    await until(async () => (await runtime.audit("refused")).events.at(-1).type === "decision.refused");
    expect(timesPaid("refused")).toBe(0);
  });

  it("finishes its sessions on SIGTERM, and exits 0", async () => {
    const { child, exited, has, reports } = workers.stopped;
    await approveOn("stopped", "graceful", { holdAt: "before-effect" });
    await until(() => isHeld("graceful"));
    child.kill("SIGTERM");
    await until(() => has("stopping"));
    release("graceful");

    expect(await exited).toBe(0);
    expect(reports.slice(-2)).toMatchObject([
      { sessionId: "graceful", status: "done" },
      { event: "stopped" },
    ]);
  });

  it("aborts a role once the grace is over, but awaits an effect, and leaves both to another worker", async () => {
    const { child, exited } = workers.aborted;
    await wake("aborted", runtime.mailbox.start("payout", payout("in-role", { holdAt: "role" })));
    await approveOn("aborted", "in-effect", { holdAt: "before-effect" });
    await until(() => isHeld("in-role") && isHeld("in-effect"));
    await startSweeper();
    child.kill("SIGTERM");
    await reaches("in-role", "waiting");
    expect(child.exitCode).toBeNull();

    release("in-effect");
    expect(await exited).toBe(0);
    await reaches("in-effect", "done");
    expect(timesPaid("in-effect")).toBe(1);
    expect(reportsOn("in-role", "aborted")).toMatchObject([{ event: "aborted" }]);
  });

  it("carries on the sessions of a worker that was killed", async () => {
    await wake("killed", runtime.mailbox.start("payout", payout("orphan", { holdAt: "role" })));
    await approveOn("killed", "doubt", { holdAt: "after-effect" });
    await until(() => isHeld("orphan") && isHeld("doubt"));
    await startSweeper();
    workers.killed.child.kill("SIGKILL");

    await until(async () => (await questionOf("orphan")) && questionOf("doubt"));
    expect([await questionOf("orphan"), await questionOf("doubt")]).toMatchObject([
      { reason: "approval" },
      { reason: "in_doubt" },
    ]);
    expect(timesPaid("doubt")).toBe(1);
  });
});
