import type { Delivery } from "../../contracts/session.js";
import { later, type Time } from "../../contracts/time.js";
import type { Step } from "../step.js";
import type { ModelWork } from "./ask-model.js";
import type { Kit } from "./kit.js";

/** Most handoffs have one round of tools or none. They store nothing, at the price of that round after a crash. */
const FIRST_KEPT = 2;

/** What a handoff's rounds of tool calls have added since the last were kept. Only `withdraws` is whole. */
export interface KeptRounds extends Pick<Delivery, "handoffId" | "ackedAt" | "toolResults" | "reads"> {
  /** How many rounds are finished. */
  finished: number;
  work: Required<Pick<ModelWork, "rounds" | "usage" | "withdraws" | "corrections">>;
}

/** The runtime passes one in the config. Under any other host, a step that is cut off starts again. */
export interface RoundStore {
  /** What was kept before this step was cut off, oldest first. */
  earlier: readonly KeptRounds[];
  keep(rounds: KeptRounds, step: Step): Promise<void>;
}

const storeOf = ({ config }: Step): RoundStore | undefined => config.configurable?.roundStore;

/** What a crash left of a handoff, unless the time for that handoff has run out since. */
export function keptOf(handoffId: string, step: Step): KeptRounds[] {
  const isFresh = ({ ackedAt }: KeptRounds) => step.now < later(ackedAt, step.workflow.limits.returnWithin);
  return storeOf(step)?.earlier.filter((each) => each.handoffId === handoffId && isFresh(each)) ?? [];
}

/** Puts back what was kept of a handoff. Returns how many rounds that is, and the function that keeps the next. */
export function resumeRounds(step: Step, handoffId: string, kit: Kit, work: ModelWork) {
  const earlier = keptOf(handoffId, step);
  for (const kept of earlier) {
    kit.restore(kept);
    work.rounds.push(...kept.work.rounds);
    work.usage.push(...kept.work.usage);
    work.withdraws = [...kept.work.withdraws];
    for (const each of kept.work.corrections) work.corrections = [...(work.corrections ?? []), each];
  }

  const ackedAt: Time = earlier[0]?.ackedAt ?? step.now;
  const stored = new Set<unknown>();
  const unstored = <Item>(items: Item[] = []) => items.filter((item) => !stored.has(item));
  const markStored = () => {
    for (const item of [work.rounds, work.usage, work.corrections, kit.toolResults, kit.reads].flat())
      stored.add(item);
  };
  markStored();
  let store = storeOf(step);

  async function keep(finished: number): Promise<void> {
    // The tools of an aborted round have failed through no fault of their own.
    kit.config.signal?.throwIfAborted();
    if (finished < FIRST_KEPT) return;
    const { rounds, usage, corrections, withdraws } = work;
    const added = {
      toolResults: unstored(kit.toolResults),
      reads: unstored(kit.reads),
      work: {
        rounds: unstored(rounds),
        usage: unstored(usage),
        corrections: unstored(corrections),
        withdraws,
      },
    };
    markStored();
    // A failed write is no fault of the role's. No later round is kept, since it would follow a gap.
    await store?.keep({ handoffId, ackedAt, finished, ...added }, step).catch(() => {
      store = undefined;
    });
  }
  return { finished: earlier.at(-1)?.finished ?? 0, keep };
}
