import type { Step } from "./step.js";

// LangGraph has no public way to ask what a node is being resumed with. Only this file reads its private fields.

/** Whether this run was started with an answer to an `interrupt()`, which may be for a graph within the node. */
export function isResumed({ config: { configurable = {} } }: Step): boolean {
  return (
    Boolean(configurable.__pregel_resume_map) || configurable.__pregel_scratchpad?.nullResume !== undefined
  );
}

/** How many answers `interrupt()` has for this node. A fork of a pause has the old ones first, and its own last. */
export function answersWaiting(step: Step): number {
  const { __pregel_resume_map: byId, __pregel_scratchpad: scratchpad } = step.config.configurable ?? {};
  // An answer by id is in the list already, and a bare one beside it is left over from an earlier run.
  return (scratchpad?.resume.length ?? 0) + (isResumed(step) && !byId ? 1 : 0);
}
