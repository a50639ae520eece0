/**
 * Sessions a second with one and with two workers, and a worker's memory. Each session is the support example on
 * the offline stand-in, from its start through two approvals to its end. Run it with:
 * `npm run build && .ci/with-postgres npx tsx bench/workers.ts [SESSIONS]`
 */
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { wholeNumber } from "../src/cli/whole-number.js";
import type { Receipt } from "../src/runtime/mailbox.js";
import { Runtime } from "../src/runtime/runtime.js";
import { openStorage } from "../src/runtime/storage/storage.js";
import type { Report } from "../src/runtime/work/report.js";
import { openQueue } from "../src/worker/queue.js";
import { support } from "../src/workflows/support/workflow.js";

const ROOT = resolve(import.meta.dirname, "..");
const EXAMPLE = JSON.parse(readFileSync(join(ROOT, "src/workflows/support/example.json"), "utf8"));
const SESSIONS = wholeNumber(process.argv[2] ?? "200");
/** For each worker, run first and not timed. */
const WARM_UP = 20;

const serverUrl = process.env.TEST_DATABASE_URL;
if (!serverUrl) throw new Error("Set TEST_DATABASE_URL, or run this under .ci/with-postgres.");

/** The built `baton worker`, with its default settings. */
function startWorker(env: NodeJS.ProcessEnv) {
  const child = spawn(process.execPath, [join(ROOT, "bin/baton.js"), "worker", "--json"], {
    env,
    cwd: env.BATON_DATA_DIR,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const reports: Report[] = [];
  createInterface(child.stdout).on("line", (line) => reports.push(JSON.parse(line)));
  const megabytes = () => Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", `${child.pid}`])) / 1024);
  return { child, reports, megabytes, exited: once(child, "exit") };
}

async function measure(workerCount: number, databaseUrl: string, dataDir: string) {
  const storage = await openStorage({ databaseUrl });
  const queue = await openQueue({ databaseUrl });
  const runtime = new Runtime({ workflows: [support], storage });
  const env = { DATABASE_URL: databaseUrl, BATON_DATA_DIR: dataDir };
  const workers = Array.from({ length: workerCount }, () => startWorker(env));
  const memory = () => Math.max(...workers.map(({ megabytes }) => megabytes()));
  let busyMb = 0;

  async function until(holds: () => boolean) {
    while (!holds()) {
      const isWell = ({ child, reports }: (typeof workers)[number]) =>
        child.exitCode === null && reports.every(({ event }) => event !== "failed");
      if (!workers.every(isWell)) throw new Error("A worker has failed.");
      await sleep(20);
    }
  }

  /** The workers are held while the queue is filled, so that the sender's time is not counted as theirs. */
  async function secondsFor(requests: (() => Promise<Receipt>)[]) {
    const runs = () =>
      workers.flatMap(({ reports }) => reports.filter((each) => each.event === "ran" && each.events > 0));
    const target = runs().length + requests.length;
    for (const { child } of workers) child.kill("SIGSTOP");
    for (const store of requests) await queue.wake(await store());
    for (const { child } of workers) child.kill("SIGCONT");
    const began = performance.now();
    const sampling = setInterval(() => {
      busyMb = Math.max(busyMb, memory());
    }, 1000);
    await until(() => runs().length === target).finally(() => clearInterval(sampling));
    return (performance.now() - began) / 1000;
  }

  async function run(sessions: number) {
    const starts = Array.from({ length: sessions }, () => () => runtime.mailbox.start("support", EXAMPLE));
    let seconds = await secondsFor(starts);
    for (let inbox = await runtime.inbox(); inbox.length > 0; inbox = await runtime.inbox()) {
      const approve = (escalationId: string) => () =>
        runtime.mailbox.decide({ type: "approve", escalationId, by: "bench" });
      seconds += await secondsFor(inbox.map(({ id }) => approve(id)));
    }
    return seconds;
  }

  try {
    await until(() => workers.every(({ reports }) => reports.length > 0));
    const idleMb = memory();
    await run(WARM_UP * workerCount);
    const seconds = await run(SESSIONS);
    const effects = readFileSync(join(dataDir, "outbox.jsonl"), "utf8").trim().split("\n").length;
    const expected = 2 * (SESSIONS + WARM_UP * workerCount);
    if (effects !== expected) throw new Error(`The outbox has ${effects} effects, not ${expected}.`);
    return { workers: workerCount, sessionsPerSecond: +(SESSIONS / seconds).toFixed(1), idleMb, busyMb };
  } finally {
    for (const { child } of workers) child.kill("SIGKILL");
    await Promise.all([...workers.map(({ exited }) => exited), queue.close(), storage.close()]);
  }
}

const server = new pg.Pool({ connectionString: serverUrl });
const rows = [];
for (const workerCount of [1, 2]) {
  const name = `baton_bench_${randomUUID().replaceAll("-", "")}`;
  const dataDir = mkdtempSync(join(tmpdir(), "baton-bench-"));
  await server.query(`CREATE DATABASE ${name}`);
  try {
    rows.push(
      await measure(workerCount, Object.assign(new URL(serverUrl), { pathname: name }).href, dataDir),
    );
  } finally {
    await server.query(`DROP DATABASE ${name} WITH (FORCE)`);
    rmSync(dataDir, { recursive: true });
  }
}
await server.end();
console.log(`${SESSIONS} sessions, on Node ${process.version} and ${availableParallelism()} cores`);
console.table(rows);
