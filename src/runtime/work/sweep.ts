import type { Workflow } from "../../contracts/workflow.js";
import { versionKeyOf } from "../resting-state.js";
import type { Sessions } from "../storage/session-table.js";
import type { Job, Jobs } from "./job.js";

/** Why a worker runs a session. */
type WhyDue = "queued" | "interrupted" | "deadline" | "stranded" | "outdated";

export type DueSession = Job & { cause: WhyDue };

/** Finds the sessions that need a runner and that no job will bring one. */
export class Sweep {
  /** The sessions that had a request and no job at the previous sweep. */
  private unqueued = new Set<string>();

  constructor(
    private readonly sessions: Sessions,
    private readonly jobs: Jobs,
    private readonly workflows: readonly Workflow[],
  ) {}

  async due(): Promise<DueSession[]> {
    const now = new Date().toISOString();
    const names = this.workflows.map(({ name }) => name);
    const due = await this.sessions.due(names, now);
    const queued = await this.jobs.queued();
    const seenBefore = this.unqueued;
    this.unqueued = new Set();

    return due.flatMap(({ id: sessionId, workflow, status, wakeAt }): DueSession | [] => {
      // The session's runner may still be alive, which only trying its lock can show.
      if (status === "running") return { sessionId, workflow, cause: "interrupted" };
      if (wakeAt !== null && wakeAt <= now) return { sessionId, workflow, cause: "deadline" };
      if (queued.has(sessionId)) return [];
      // A session is stranded only at the second sweep, since its job may be about to be sent or just taken.
      this.unqueued.add(sessionId);
      return seenBefore.has(sessionId) ? { sessionId, workflow, cause: "stranded" } : [];
    });
  }

  /** The sessions that wait for a person under another version of their workflow or its policy. */
  async outdated(): Promise<DueSession[]> {
    const byWorkflow = this.workflows.map(async (workflow) => {
      const ids = await this.sessions.outdated(workflow.name, versionKeyOf(workflow));
      return ids.map((sessionId): DueSession => ({ sessionId, workflow: workflow.name, cause: "outdated" }));
    });
    return (await Promise.all(byWorkflow)).flat();
  }
}
