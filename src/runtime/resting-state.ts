import { RefusedError } from "../contracts/errors.js";
import type { Time } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";
import { nextLook } from "../nodes/human/lapses.js";
import { statusOf } from "./run-result.js";
import type { RestingState, StoredSession } from "./storage/session-table.js";
import type { Thread } from "./thread.js";

/** The sessions' table keeps this of a session that has stopped running, so that nobody has to load its checkpoint. */
export function restingStateOf(thread: Thread, now: Time): RestingState {
  const { session, parts } = thread;
  const updatedAt = session?.ledger.tail.at(-1)?.at ?? now;
  // A session in which no node can run gets no deadline, or it would be due at every sweep. Since it also gets no
  // versions, each worker looks at it once, on starting.
  const isWatched = session?.pending.length && !thread.contextProblem();
  return {
    status: session ? statusOf(session) : "failed",
    updatedAt,
    events: session?.ledger.length ?? 0,
    head: session?.ledger.hash ?? null,
    wakeAt: isWatched ? nextLook(session, updatedAt) : null,
    versions: isWatched ? versionsOf(parts.workflow) : null,
  };
}

export function versionsOf({ version, policy }: Workflow): string {
  return JSON.stringify([version, policy.version]);
}

/** Only the workflows' versions are compared, since a policy's version is any text and has no order. */
export function refuseIfNewer({ id, versions }: StoredSession, { name, version }: Workflow): void {
  const [pausedUnder = version]: number[] = JSON.parse(versions ?? "[]");
  if (pausedUnder <= version) return;
  throw new RefusedError(
    `Session ${id} paused under version ${pausedUnder} of ${name}, and this process has version ${version}, ` +
      "so it is left for a newer one, with any stored requests. " +
      `After a rollback, resume the session, or raise the version above ${pausedUnder}.`,
  );
}
