import { setTimeout as sleep } from "node:timers/promises";
import { RefusedError } from "../../contracts/errors.js";

const POLL_MS = 25;

/** Named locks, each with one holder at a time. */
export interface Locks {
  tryLock(name: string): Promise<boolean>;
  unlock(name: string): Promise<void>;
}

/** Locks among the callers in this process. */
export function localLocks(): Locks {
  const held = new Set<string>();
  return {
    async tryLock(name) {
      if (held.has(name)) return false;
      held.add(name);
      return true;
    },
    async unlock(name) {
      held.delete(name);
    },
  };
}

/** Whether `attempt` succeeded within `waitMs`. */
export async function keepTrying(attempt: () => boolean | Promise<boolean>, waitMs: number) {
  const deadline = performance.now() + waitMs;
  while (!(await attempt())) {
    if (performance.now() >= deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}

export async function withLock<T>(
  locks: Locks,
  { name, waitMs, refusal }: { name: string; waitMs: number; refusal: string },
  work: () => Promise<T>,
): Promise<T> {
  if (!(await keepTrying(() => locks.tryLock(name), waitMs))) throw new RefusedError(refusal);
  try {
    return await work();
  } finally {
    await locks.unlock(name);
  }
}
