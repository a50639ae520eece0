import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { mean, quantile, sampleWithReplacement, sum } from "simple-statistics";
import { groupBy } from "../../packets/group-by.js";

interface Pair {
  group: string;
  /** One case's figure in the baseline. */
  baseline: number;
  /** The case's figure in the arm, less its figure in the baseline. */
  difference: number;
}

export interface Difference {
  mean: number;
  /** The 95% interval. */
  low: number;
  high: number;
  /** The baseline's mean on these cases. */
  baseline: number;
  cases: number;
  groups: number;
}

export type Verdict = "no worse" | "worse" | "too few cases to tell";

const RESAMPLES = 2000;
/** With fewer groups than this, a bootstrap's interval is far too narrow. */
export const FEWEST_GROUPS = 5;

/** The mean paired difference, with a percentile interval from resampling whole groups. */
export function differenceOf(pairs: readonly Pair[], seed: number): Difference {
  const groups = [...groupBy(pairs, ({ group }) => group).values()].map((members) => ({
    total: sum(members.map(({ difference }) => difference)),
    size: members.length,
  }));
  const generator = xoroshiro128plus(seed);
  const means = Array.from({ length: RESAMPLES }, () => {
    const sample = sampleWithReplacement(groups, groups.length, () => uniformFloat64(generator));
    return sum(sample.map(({ total }) => total)) / sum(sample.map(({ size }) => size));
  });
  return {
    mean: mean(pairs.map(({ difference }) => difference)),
    low: quantile(means, 0.025),
    high: quantile(means, 0.975),
    baseline: mean(pairs.map(({ baseline }) => baseline)),
    cases: pairs.length,
    groups: groups.length,
  };
}

/**
 * A bootstrap knows only the outcomes that it has seen, so five ties would give an interval of no width.
 * By the rule of three, what was never seen in n cases may still happen in 3/n of them.
 * But an arm can lose no more than the baseline has, and gain no more than it lacks.
 */
export function widenedByRuleOfThree(rate: Difference): Difference {
  const unseen = 3 / rate.cases;
  return {
    ...rate,
    low: Math.max(0 - rate.baseline, Math.min(rate.low, rate.mean - unseen)),
    high: Math.min(1 - rate.baseline, Math.max(rate.high, rate.mean + unseen)),
  };
}

/** Whether the whole interval lies above a loss of `margin`, below it, or across it. */
export function verdictOn({ low, high, baseline, groups }: Difference, margin: number): Verdict {
  if (groups < FEWEST_GROUPS) return "too few cases to tell";
  // Against a baseline that all but never completes, an arm that never does would pass.
  if (baseline <= margin && low <= 0) return "too few cases to tell";
  if (low >= -margin) return "no worse";
  return high < -margin ? "worse" : "too few cases to tell";
}
