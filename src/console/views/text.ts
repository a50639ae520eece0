import { formatMetric } from "../../ledger/metrics/format-metric.js";

/** Characters that show as nothing or reorder their neighbours. Joiners and selectors stay, as Persian and emoji need them. */
const UNSEEN =
  /(?![\n\t\p{Join_Control}\p{Variation_Selector}])[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

const spelt = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Spells out each unseen character, so that what an approver reads is what would run. */
export function visible(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(UNSEEN, (character) => character.split("").map(spelt).join(""));
}

/** The escapes that `visible` makes in a text, each with the UTF-16 unit that it stands for. */
export function escapesIn(text: string): Map<string, string> {
  const unseen = text.replaceAll("\r\n", "\n").match(UNSEEN) ?? [];
  return new Map(unseen.flatMap((character) => character.split("")).map((unit) => [spelt(unit), unit]));
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** A name from code, such as `vendorRisk`, as "Vendor risk". */
export const inPlainWords = (name: string) =>
  capitalised(
    name.replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`).replace(/[_-]/g, " "),
  );

export const figure = (number: number) => number.toLocaleString("en", { maximumFractionDigits: 20 });

export const counted = (number: number, thing: string) =>
  `${figure(number)} ${thing}${number === 1 ? "" : "s"}`;

/** Times are shown in UTC, since the server cannot know the reader's time zone. */
export const inUtc = (time: string) => `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;

type Moment = string | Date;

const msApart = (one: Moment, other: Moment) => Math.abs(new Date(one).getTime() - new Date(other).getTime());

export function between(one: Moment, other: Moment): string {
  return formatMetric(msApart(one, other), "ms");
}

/** As `between`, for a span whose fractions do not matter. */
export function roughly(one: Moment, other: Moment): string {
  const minutes = msApart(one, other) / 60_000;
  if (minutes < 1) return "under a minute";
  if (minutes < 90) return counted(Math.round(minutes), "minute");
  const hours = minutes / 60;
  return hours < 47 ? counted(Math.round(hours), "hour") : counted(Math.round(hours / 24), "day");
}
