import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { wholeNumber } from "../../src/cli/whole-number.js";
import { chaos } from "./chaos.js";

const TAKEOVER_LIMIT_MS = 30_000;

const options = new Command("npm run chaos --")
  .description("Runs sessions on workers, on a PostgreSQL server of its own, while it breaks both.")
  .option("--seed <n>", "decides the sessions and the faults, though not their timing", wholeNumber, 1)
  .option("--sessions <n>", "sessions in all", wholeNumber, 1000)
  .option("--at-once <n>", "sessions that are open at a time", wholeNumber, 60)
  .option("--workers <n>", "worker processes", wholeNumber, 4)
  .option("--kills <n>", "times that a worker gets SIGKILL", wholeNumber, 20)
  .option("--drops <n>", "times that all of a worker's connections are ended", wholeNumber, 20)
  .option("--restarts <n>", "times that the server is crashed and started again", wholeNumber, 2)
  .option("--remote-kills <n>", "times that the remote agent gets SIGKILL", wholeNumber, 5)
  .parse()
  .opts();

const dataDir = mkdtempSync(join(tmpdir(), "baton-chaos-"));
process.env.BATON_DATA_DIR = dataDir;
const { faults, ...figures } = await chaos({ ...options, sweep: "5s" }, console.error);
if (figures.longestTakeoverMs > TAKEOVER_LIMIT_MS) faults.push("a killed worker's session waited over 30 s");

console.table(figures);
if (faults.length > 0) {
  console.log(`${faults.join("\n")}\nFailed with seed ${options.seed}. The outbox is in ${dataDir}.`);
  process.exitCode = 1;
} else {
  console.log(
    `${options.sessions} sessions: none lost or stuck, no effect doubled, unapproved or started once cancelled, every chain valid.`,
  );
  rmSync(dataDir, { recursive: true });
}
