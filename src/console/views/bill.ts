import { html } from "hono/html";
import { costOf, type Prices } from "../../evals/run/prices.js";
import type { Figures } from "../../ledger/metrics/breakdown.js";
import { formatMetric } from "../../ledger/metrics/format-metric.js";
import { type Content, definitions } from "./parts.js";
import { counted, figure } from "./text.js";

/** What the models were sent and wrote, and what that comes to at the prices that the server was given. */
export function billCard({ values, samples }: Figures, prices: Prices | undefined): Content {
  const { inputTokens, outputTokens, cacheReads, cacheWrites } = values;
  if (inputTokens === null) return null;
  const reported = samples.cacheReads;
  const usage = {
    inputTokens,
    outputTokens: outputTokens ?? 0,
    cachedTokens: Math.round((cacheReads ?? 0) * reported),
    cacheWriteTokens: Math.round((cacheWrites ?? 0) * reported),
  };
  return html`<section class="card">
    <h2>The bill</h2>
    ${definitions({
      Cost: prices
        ? cost(costOf([usage], prices), prices)
        : html`<span class="quiet">No prices are set. To see it in money, start the server with <code>--prices</code>.</span>`,
      Tokens: `${figure(inputTokens)} in and ${figure(usage.outputTokens)} out, in ${counted(samples.inputTokens, "call")}`,
      Cached:
        cacheReads !== null &&
        `${formatMetric(cacheReads, "rate")}: ${figure(usage.cachedTokens)} of the ${figure(reported)} input tokens that providers reported`,
      Estimated:
        inputTokens > reported &&
        `Baton counted ${figure(inputTokens - reported)} of the input tokens itself, since no provider reported them. It takes none of those as cached.`,
    })}
  </section>`;
}

function cost(total: number, { input, cached, output }: Prices): Content {
  const digits =
    total < 1 ? { maximumSignificantDigits: 2 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return html`<b>${total.toLocaleString("en", digits)}</b>
    <p class="quiet">For every model alike, a million tokens cost ${input} in, ${cached} from the cache and ${output} out.</p>`;
}
