import { Command } from "commander";
import { parseInput } from "../../contracts/errors.js";
import { Duration, milliseconds } from "../../contracts/time.js";
import type { LogEntry } from "../../runtime/work/log.js";
import { Worker } from "../../runtime/work/worker.js";
import { DEFAULT_QUEUE, withQueue } from "../queue-flag.js";
import { printLogEntry, untilStopped } from "../serving.js";
import type { JsonFlag } from "../terminal.js";
import { wholeNumber } from "../whole-number.js";
import { withRuntime } from "../with-runtime.js";

type Flags = JsonFlag & { queue: string; concurrency: number; grace: string; sweep: string };

/** Node runs a timer of more than 24 days at once. */
const Wait = Duration.transform(milliseconds).refine((ms) => ms > 0 && ms <= milliseconds("1d"), {
  error: "expected more than 0s, and at most 1d",
});

export const workerCommand = new Command("worker")
  .description("run queued sessions, follow up deadlines, and carry on after other runners' crashes")
  .option("--queue <name>", "the queue to take jobs from", DEFAULT_QUEUE)
  .option("--concurrency <n>", "the most sessions to run at once", wholeNumber, 10)
  .option("--grace <duration>", "how long sessions may go on after SIGTERM", "20s")
  .option("--sweep <duration>", "how often to look for sessions that no job names", "5s")
  .action(async (flags: Flags) => {
    const { queue, concurrency } = flags;
    const graceMs = parseInput(Wait, flags.grace, "--grace");
    const sweepMs = parseInput(Wait, flags.sweep, "--sweep");
    const options = { concurrency, graceMs, sweepMs, log: (each: LogEntry) => printLogEntry(each, flags) };
    await untilStopped((stop) =>
      withQueue(queue, (jobs) =>
        withRuntime((runtime, { sessions }) => new Worker({ runtime, sessions, jobs, ...options }).run(stop)),
      ),
    );
  });
