import { RefusedError } from "../contracts/errors.js";
import type { Time } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";
import { nextLook } from "../nodes/human/lapses.js";
import { statusOf } from "./run-result.js";
import type { RestingState, Sessions, StoredSession } from "./storage/session-table.js";
import type { Thread } from "./thread.js";

/** The sessions' table keeps this of a session that has stopped running, so that nobody has to load its checkpoint. */
export function restingStateOf(thread: Thread, now: Time): RestingState {
  const { session, parts } = thread;
  const updatedAt = session?.ledger.tail.at(-1)?.at ?? now;
  // A session in which no node can run gets no deadline, or it would be due at every sweep. Since it also gets no
  // versions, each worker looks at it once, on starting.
  const isWatched = session?.pending.length && !thread.contextProblem();
  const status = session ? statusOf(session) : "failed";
  return {
    // A cancelled session with an effect in doubt still waits, and so is not pruned.
    status: session?.pending.length ? "waiting" : status,
    updatedAt,
    events: session?.ledger.length ?? 0,
    head: session?.ledger.hash ?? null,
    wakeAt: isWatched ? nextLook(session, updatedAt) : null,
    versions: isWatched ? versionKeyOf(parts.workflow) : null,
  };
}

export function versionKeyOf({ version, policy }: Workflow): string {
  return JSON.stringify([version, policy.version]);
}

/** A policy's version is any text. So under one version of a workflow, the policy that first ran later is the newer. */
export async function refuseIfNewer({ id, versions }: StoredSession, workflow: Workflow, sessions: Sessions) {
  const { name, version, policy } = workflow;
  const own = versionKeyOf(workflow);
  if (!versions || versions === own) return;
  const [pausedUnder, pausedPolicy]: [number, string] = JSON.parse(versions);
  if (pausedUnder < version) return;
  let [theirs, ours] = [`version ${pausedUnder}`, `version ${version}`];
  if (pausedUnder === version) {
    const inOrder = await sessions.noteVersions(name, own);
    if (inOrder.indexOf(versions) < inOrder.indexOf(own)) return;
    [theirs, ours] = [`policy ${pausedPolicy}`, `policy ${policy.version}`];
  }
  throw new RefusedError(
    `Session ${id} paused under ${theirs} of ${name}, and this process has ${ours}, ` +
      "so it is left for a newer one, with any stored requests. " +
      `After a rollback, resume the session, or raise the version above ${pausedUnder}.`,
  );
}
