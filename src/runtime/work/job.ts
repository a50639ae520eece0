/** A job says only that a session has something to do. The request itself is in the session's own tables. */
export interface Job {
  sessionId: string;
  workflow: string;
}

/** What a worker needs of a queue. One that loses a job, or delivers it twice, does no harm. */
export interface Jobs {
  /** Removes and returns up to `limit` of a workflow's jobs, oldest first. */
  take(workflow: string, limit: number): Promise<Job[]>;
  /** The ids of the sessions for which a job waits, on this queue or any other. */
  queued(): Promise<Set<string>>;
}

export const NO_JOBS: Jobs = { take: async () => [], queued: async () => new Set() };
