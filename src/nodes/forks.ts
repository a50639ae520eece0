import { digest } from "../contracts/digest.js";
import { type Claim, type Effect, latestEffects } from "../contracts/effect.js";
import type { JsonObject } from "../contracts/json.js";
import type { Update } from "../contracts/session.js";
import { clip } from "../packets/clip.js";
import { oneLine } from "../packets/one-line.js";
import type { Step } from "./step.js";

// A fork of a thread forgets what ran after the checkpoint that it starts from. So each thread's runs of an effect are
// also listed among the claims, which no fork rolls back. An entry is a claim of its own, whose outcome is the run's id,
// and so any implementation of `Claims` can hold the list.

/** A time that an effect was started. */
export interface Run extends Claim {
  effectId: string;
  name: string;
}

/** Baton's runtime never forks a session, and a graph with no thread has no past. */
function canFork({ underRuntime, config }: Step): boolean {
  return !underRuntime && config.configurable?.thread_id !== undefined;
}

function entryKey(name: string, index: number, { sessionId, workflow, config }: Step): string {
  // A subgraph that keeps no session has a new namespace for each call, in which a harmless repeat is no replay.
  const parents = String(config.configurable?.checkpoint_ns).split("|").slice(0, -1);
  const scope = workflow.effects.get(name)?.risk === "harmless" ? parents : [];
  return `r-${digest([sessionId, workflow.name, scope, name, index]).slice(0, 24)}`;
}

/** Adds an effect to its thread's list, just before it is claimed. */
export async function listRun({ id, name }: Effect, argsDigest: string, step: Step): Promise<void> {
  if (!canFork(step)) return;
  for (let index = 0; ; index += 1) {
    const key = entryKey(name, index, step);
    if (await step.claims.take({ effectId: key, sessionId: step.sessionId, argsDigest }))
      return step.claims.settle(key, id);
  }
}

/** The runs of these effects in this thread that this branch has neither seen nor had an approver told of. */
export async function runsOnOtherBranches(names: readonly string[], step: Step): Promise<Run[]> {
  if (!canFork(step)) return [];
  const known = new Set(
    step.session.effects
      .filter(({ status }) => status === "done" || status === "in_doubt")
      .flatMap(({ id, restsOn }) => [id, ...(restsOn.otherRuns ?? [])]),
  );
  const runs = new Map<string, Run>();
  for (const name of new Set(names)) {
    for (let index = 0; ; index += 1) {
      const entry = await step.claims.find(entryKey(name, index, step));
      if (!entry) break;
      const effectId = entry.outcome;
      const claim = effectId && !known.has(effectId) && (await step.claims.find(effectId));
      if (claim) runs.set(effectId, { ...claim, effectId, name });
    }
  }
  return [...runs.values()];
}

/** What an approver is told of such a run. */
export function warningOf({ name, argsDigest, outcome }: Run, args: JsonObject): string {
  const which = argsDigest === digest(args) ? "the same" : "other";
  const result = outcome === null ? "never reported back" : `returned "${clip(oneLine(outcome), 40)}"`;
  return `Warning: ${name} has already run on another branch of this thread, with ${which} arguments, and ${result}.`;
}

/** Why an approval does not hold, if another branch has run the effect since it was asked for. */
export async function whyUnwarned(effect: Effect, step: Step): Promise<string | undefined> {
  if (effect.gate === "none") return undefined;
  const ids = (await runsOnOtherBranches([effect.name], step)).map(({ effectId }) => effectId);
  // If this very effect was started there, its claim says how it ended, and it does not run again.
  if (ids.includes(effect.id) || ids.every((id) => effect.restsOn.otherRuns?.includes(id))) return undefined;
  return `${effect.name} has since run on another branch of this thread, and whoever agreed was not told`;
}

/** A user cannot turn down what they confirmed on another branch. It goes on to take its outcome from its claim. */
export async function confirmedOnOtherBranches(step: Step): Promise<Update> {
  const effects: Effect[] = [];
  for (const effect of canFork(step) ? latestEffects(step.session.effects) : []) {
    if (effect.status === "pending" && effect.gate === "user" && (await step.claims.find(effect.id)))
      effects.push({ ...effect, status: "approved", approvedBy: "the user" });
  }
  return { effects };
}
