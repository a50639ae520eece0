import { type ContextPolicy, OverBudgetError } from "../../contracts/context-policy.js";
import { contextShowing, type Exchange, exchangesIn, type Line } from "./transcript.js";

/** The newest exchanges that fit the budget, and as much of the end of the one before as fills it. */
export const windowPolicy: ContextPolicy = {
  name: "window",
  build(request) {
    const { memory, budget } = request;
    const show = (lines: Line[]) => contextShowing(lines, request);
    const needed = show([]).tokens;
    if (needed > budget) throw new OverBudgetError(needed, budget);

    const exchanges = exchangesIn(memory);
    const newest = (count: number) => exchanges.slice(exchanges.length - count).flat();
    const whole = largest(exchanges.length, (count) => show(newest(count)).tokens <= budget);

    const cut = exchanges.at(-whole - 1) ?? [];
    const filled = (length: number) => show([...(length > 0 ? endOf(cut, length) : []), ...newest(whole)]);
    const longest = Math.max(0, ...cut.map(({ text }) => text.length));
    return filled(largest(longest, (length) => filled(length).tokens <= budget));
  },
};

/** The exchange with each text cut to its last `length` characters. Its calls stay whole. */
function endOf(exchange: Exchange, length: number): Line[] {
  return exchange.map((line) =>
    line.text.length <= length
      ? line
      : { ...line, text: `…${line.text.slice(-length).toWellFormed()}`, artifact: undefined },
  );
}

/** The largest number up to `most` that fits, by bisection, or else 0. */
function largest(most: number, fits: (count: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
