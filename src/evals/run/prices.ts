import { sum } from "simple-statistics";
import type { Usage } from "../../contracts/usage.js";

/** For a million tokens, in any currency. Prices change, so Baton ships none. */
export interface Prices {
  input: number;
  cached: number;
  /** For input that is written to the cache. Default: the price of other input. */
  cacheWrite?: number;
  output: number;
}

export function costOf(
  usage: readonly Pick<Usage, "inputTokens" | "cachedTokens" | "cacheWriteTokens" | "outputTokens">[],
  { input, cached, cacheWrite = input, output }: Prices,
): number {
  const costs = usage.map(({ inputTokens, cachedTokens, cacheWriteTokens = 0, outputTokens }) => {
    const uncached = inputTokens - cachedTokens - cacheWriteTokens;
    return uncached * input + cachedTokens * cached + cacheWriteTokens * cacheWrite + outputTokens * output;
  });
  return sum(costs) / 1e6;
}

/** Where no prices are given: a cached token costs a tenth of other input, and output six times as much. */
export const RELATIVE_PRICES: Prices = { input: 1, cached: 0.1, output: 6 };
