import type { Difference } from "../score/compare.js";
import type { Measure } from "../score/measures.js";

export const NONE = "–";

export const whole = (value: number) => (Math.round(value) || 0).toLocaleString("en-US");

export const counted = (count: number, noun: string) =>
  `${whole(count)} ${noun}${whole(count) === "1" ? "" : "s"}`;

export function format(value: number | undefined, unit: Measure["unit"]): string {
  if (value === undefined) return NONE;
  if (unit === "rate") return `${(value * 100).toFixed(1)}%`;
  if (unit === "count") return value.toFixed(2);
  if (unit === "money") return value.toFixed(5);
  return `${whole(value)}${unit === "ms" ? " ms" : ""}`;
}

export function listed(items: readonly string[], type: Intl.ListFormatType = "conjunction"): string {
  return new Intl.ListFormat("en-GB", { type }).format(items);
}

/** A difference between rates, such as "5 points". */
export function points(rate: number): string {
  const size = Number((rate * 100).toFixed(1));
  return `${size} ${size === 1 ? "point" : "points"}`;
}

export const share = (part: number, all: number) => `${whole((100 * part) / all)}%`;

/** What rounds to nothing has no sign. */
function withSign(value: number, size: (value: number) => string): string {
  const text = size(Math.abs(value));
  return /[1-9]/.test(text) ? `${value > 0 ? "+" : "-"}${text}` : text;
}

const bare = (value: number, unit: Measure["unit"]) =>
  withSign(value, (size) => format(size, unit).replace("%", ""));

/** A difference. One between rates is in points, so that it is not taken for a share of the rate. */
export function signed(value: number | undefined, unit: Measure["unit"]): string {
  return value === undefined ? NONE : `${bare(value, unit)}${unit === "rate" ? " points" : ""}`;
}

export function interval(difference: Difference | undefined, unit: Measure["unit"]): string {
  if (!difference) return NONE;
  const { mean, low, high } = difference;
  return `${signed(mean, unit)} (${bare(low, unit)} to ${bare(high, unit)})`;
}

/** The difference and its interval, as shares of the baseline's mean. */
export function relativeInterval(difference: Difference | undefined): string {
  if (!difference?.baseline) return NONE;
  const { mean, low, high, baseline } = difference;
  const relative = (value: number) => withSign(value, (size) => share(size, baseline));
  return `${relative(mean)} (${relative(low)} to ${relative(high)})`;
}
