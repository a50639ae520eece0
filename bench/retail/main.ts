import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { InputError } from "baton";
import { Command } from "commander";
import { checkRecordedRuns } from "./recorded-runs.js";
import { retailSimulation } from "./tasks.js";

const program = new Command("npm run bench:retail --")
  .description("Runs tau2-bench's retail domain through `baton eval`, which gets every other flag.")
  .requiredOption("--data <folder>", "the folder of db.json, policy.md and tasks.json")
  .option(
    "--draw <first-last>",
    "only the tasks at these places in the order that --seed draws, such as 1-20",
  )
  .option("--seed <number>", "of that order, and of the bootstrap", "1")
  .option("--runs <file>", "only check the tools against the calls of these recorded runs")
  .allowUnknownOption()
  .allowExcessArguments()
  .parse();
const { data, draw, seed, runs } = program.opts<{
  data: string;
  draw?: string;
  seed: string;
  runs?: string;
}>();

// npm runs this in the project's root, and says where it was called from.
const cwd = process.env.INIT_CWD ?? ".";
const folder = resolve(cwd, data);
try {
  const simulation = retailSimulation(folder);
  const ids = simulation.cases.map(({ id }) => id);
  if (runs) report(await checkRecordedRuns(simulation, resolve(cwd, runs)));
  else evaluate(draw ? ["--cases", drawn(ids, draw).join()] : []);
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  program.error(error.message, { exitCode: 2 });
}

function report({ calls, differing }: { calls: number; differing: string[] }): void {
  console.log(`${calls - differing.length} of ${calls} calls got the recorded result.`);
  for (const call of differing) console.log(call);
  if (differing.length > 0) process.exitCode = 1;
}

function drawn(ids: string[], range: string): string[] {
  const [, first = 0, last = 0] = /^(\d+)-(\d+)$/.exec(range)?.map(Number) ?? [];
  if (first < 1 || first > last || last > ids.length)
    throw new InputError(`--draw takes a range within 1-${ids.length}, the number of tasks.`);
  const lotOf = (id: string) => createHash("sha256").update(`${seed} ${id}`).digest("hex");
  return ids.toSorted((a, b) => lotOf(a).localeCompare(lotOf(b))).slice(first - 1, last);
}

function evaluate(flags: string[]): void {
  const baton = ["--import", "tsx", "src/cli/main.ts", "eval", "bench/retail/simulation.ts"];
  const { status } = spawnSync(process.execPath, [...baton, "--seed", seed, ...flags, ...program.args], {
    stdio: "inherit",
    env: { ...process.env, RETAIL_DATA: folder },
  });
  process.exitCode = status ?? 1;
}
