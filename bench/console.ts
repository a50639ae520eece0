/**
 * How long the console takes to answer with 10,000 stored sessions. Run it with `npx tsx bench/console.ts` for the
 * embedded database, and with `.ci/with-postgres npx tsx bench/console.ts` for a throwaway server.
 */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { max, median } from "simple-statistics";
import { createConsole } from "../src/console/app.js";
import { Runtime } from "../src/runtime/runtime.js";
import { openStorage, type Storage } from "../src/runtime/storage/storage.js";
import { refreshStaleTallies } from "../src/runtime/tally.js";
import { workflows } from "../src/workflows/index.js";
import { listSessions, sampleLedgers, storeSessions } from "./stored-sessions.js";

const SESSIONS = Number(process.argv[2] ?? 10_000);
const RUNS = 15;
const SEARCHES = ["T-7777", "laptops", "the", "a", "order+refund", "发票", "zebra"];
const PATHS = [
  "/",
  "/api/inbox",
  "/sessions",
  "/sessions?q=laptops",
  ...SEARCHES.map((q) => `/api/sessions?q=${q}`),
  "/api/sessions?q=the&since=2026-06-01",
  "/failures",
  "/metrics",
  "/api/metrics",
];

/** Wall time, and this process's CPU time, which holds the embedded database's and not a server's. */
async function timed(work: () => Promise<unknown>) {
  const [began, cpu] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(cpu);
  return { wall: performance.now() - began, cpu: (user + system) / 1000 };
}

async function seed(storage: Storage): Promise<void> {
  if ((await storage.sessions.list({ limit: 1, offset: 0 })).total > 0)
    throw new Error("This database holds sessions already. Use an empty one.");
  const samples = await sampleLedgers();
  const events = await storeSessions(storage, samples, SESSIONS);
  const { length: waiting } = await storage.escalations.open();
  console.log(
    `${SESSIONS} sessions from ${samples.length} cases: ${events} events, ${waiting} questions waiting.`,
  );
  const { wall, cpu } = await timed(() => refreshStaleTallies(storage));
  console.log(
    `Counting them all, as after an upgrade: ${Math.round(wall)} ms, ${Math.round(cpu)} ms of CPU.`,
  );
  const listing = await timed(() => listSessions(storage, samples, SESSIONS));
  console.log(`Indexing them all: ${Math.round(listing.wall)} ms, ${Math.round(listing.cpu)} ms of CPU.\n`);
}

async function measure(storage: Storage): Promise<void> {
  const runtime = new Runtime({ workflows, storage });
  const app = createConsole({ runtime, storage, authenticate: () => ({ name: "bench" }) });
  console.log(
    "| Path | First, ms | Median, ms | Slowest, ms | Median CPU, ms |\n| --- | ---: | ---: | ---: | ---: |",
  );
  for (const path of PATHS) {
    const get = async () => {
      const response = await app.request(path);
      const body = await response.text();
      if (!response.ok) throw new Error(`${path} answered ${response.status}: ${body}`);
    };
    const runs = [];
    for (let run = 0; run < RUNS; run += 1) runs.push(await timed(get));
    const walls = runs.map(({ wall }) => wall);
    const figures = [walls[0] ?? 0, median(walls), max(walls), median(runs.map(({ cpu }) => cpu))];
    console.log(`| \`${path}\` | ${figures.map(Math.round).join(" | ")} |`);
  }
}

const databaseUrl = process.env.TEST_DATABASE_URL;
const dataDir = await mkdtemp(join(tmpdir(), "baton-bench-"));
const storage = await openStorage(databaseUrl ? { databaseUrl } : { dataDir });
try {
  await seed(storage);
  await measure(storage);
} finally {
  await storage.close();
  await rm(dataDir, { recursive: true });
}
