import type { Runtime } from "../runtime.js";
import type { Sessions } from "../storage/session-table.js";
import { Backoff } from "./backoff.js";
import { type Jobs, NO_JOBS } from "./job.js";
import { type LogEntry, withoutContent } from "./log.js";
import { Slots } from "./slots.js";
import { type DueSession, Sweep } from "./sweep.js";

/** How often a worker with a free slot asks for jobs. */
const POLL_MS = 250;

export interface WorkerOptions {
  runtime: Runtime;
  sessions: Sessions;
  /** Without a queue, the worker only sweeps. */
  jobs?: Jobs;
  /** The most sessions to run at once. */
  concurrency: number;
  /** The time between sweeps. */
  sweepMs: number;
  /** How long running sessions may go on once the worker is told to stop. */
  graceMs: number;
  log(entry: LogEntry): void;
}

/** Keeps its slots filled: first with what the sweep has found, then from the queue. */
export class Worker {
  private readonly jobs: Jobs;
  private readonly backoff: Backoff;
  private readonly slots: Slots;
  private readonly sweep: Sweep;
  /** The names of the workflows, in the order in which their jobs are next taken. */
  private readonly workflowNames: string[];
  private swept: DueSession[] = [];
  /** Outdated sessions are looked for only once, or workers of two versions would take turns asking the same question again. */
  private outdated: DueSession[] | undefined;
  private nextSweep = 0;
  private isStalled = false;
  private endPause = () => {};

  constructor(private readonly options: WorkerOptions) {
    const { runtime, sessions, jobs = NO_JOBS, sweepMs } = options;
    this.jobs = jobs;
    this.backoff = new Backoff(sweepMs);
    this.slots = new Slots({ ...options, backoff: this.backoff, onFree: () => this.endPause() });
    this.sweep = new Sweep(sessions, jobs, runtime.workflows);
    this.workflowNames = runtime.workflows.map(({ name }) => name);
  }

  /** Works until `stop` is aborted, and returns once no session is running. No fault ends it before that. */
  async run(stop: AbortSignal): Promise<void> {
    const { concurrency, graceMs, log } = this.options;
    log({ event: "started", workflows: [...this.workflowNames], concurrency });
    while (!stop.aborted) {
      const pause = this.pause();
      await this.fill().catch((error) => this.stall(error));
      await pause;
    }
    log({ event: "stopping", running: this.slots.busy });
    await this.slots.drain(graceMs);
    log({ event: "stopped" });
  }

  private async fill(): Promise<void> {
    if (performance.now() >= this.nextSweep) await this.sweepAgain();
    this.startSome(this.swept);
    await this.takeJobs();
    // Outdated sessions come last, since a deployment can outdate thousands at once, and none of them is urgent.
    this.startSome(this.outdated ?? []);
  }

  private async sweepAgain(): Promise<void> {
    this.nextSweep = performance.now() + this.options.sweepMs;
    this.outdated ??= await this.sweep.outdated();
    // The worker's own sessions look due while they run. They are noted first, since one may end during the sweep.
    const own = this.slots.sessionIds;
    const due = await this.sweep.due();
    this.backoff.keepOnly(new Set(due.map(({ sessionId }) => sessionId)));
    this.swept = due.filter(({ sessionId }) => !own.has(sessionId) && !this.backoff.holds(sessionId));
    if (this.isStalled) this.options.log({ event: "recovered" });
    this.isStalled = false;
  }

  private startSome(sessions: DueSession[]): void {
    for (const session of sessions.splice(0, this.slots.free)) this.slots.start(session);
  }

  /** The workflows take turns, so that a backlog in one does not starve the others. */
  private async takeJobs(): Promise<void> {
    for (const workflow of [...this.workflowNames]) {
      if (this.slots.free === 0) return;
      this.workflowNames.push(...this.workflowNames.splice(0, 1));
      const jobs = await this.jobs.take(workflow, this.slots.free);
      for (const job of jobs) this.slots.start({ ...job, cause: "queued" });
    }
  }

  private stall(error: unknown): void {
    if (!this.isStalled) this.options.log({ event: "stalled", error: withoutContent(error) });
    this.isStalled = true;
  }

  /** Waits until it is time to ask for jobs again, or a slot is freed. */
  private pause(): Promise<void> {
    return new Promise((resolve) => {
      this.endPause = resolve;
      setTimeout(resolve, POLL_MS);
    });
  }
}
