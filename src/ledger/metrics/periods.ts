import { z } from "zod";

export const Period = z.enum(["day", "week", "month"]);
export type Period = z.infer<typeof Period>;

const DAY_MS = 86_400_000;
/** Adding this many days leads from the start of any period into the next. */
const STRIDE: Record<Period, number> = { day: 1, week: 7, month: 31 };

const shift = (day: string, days: number) =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

/** The first day of the period that holds `day`, in UTC. A week starts on Monday. */
export function periodOf(day: string, period: Period): string {
  if (period === "week") return shift(day, -((new Date(day).getUTCDay() + 6) % 7));
  return period === "month" ? `${day.slice(0, 7)}-01` : day;
}

export function periodsBetween(first: string | undefined, last: string | undefined, period: Period) {
  const starts: string[] = [];
  let start = first;
  while (start && last && start <= last) {
    starts.push(start);
    start = periodOf(shift(start, STRIDE[period]), period);
  }
  return starts;
}
