import { sum } from "simple-statistics";
import type { Usage } from "../../contracts/usage.js";

/** For a million tokens, in any currency. Prices change, so Baton ships none. */
export interface Prices {
  input: number;
  cached: number;
  output: number;
}

export function costOf(
  usage: readonly Pick<Usage, "inputTokens" | "cachedTokens" | "outputTokens">[],
  { input, cached, output }: Prices,
): number {
  const costs = usage.map(
    ({ inputTokens, cachedTokens, outputTokens }) =>
      (inputTokens - cachedTokens) * input + cachedTokens * cached + outputTokens * output,
  );
  return sum(costs) / 1e6;
}
