import { InputError } from "../../contracts/errors.js";
import type { Placed } from "../../contracts/parse-json-file.js";

/** A LangSmith run, a Langfuse observation or an OpenTelemetry span, with its input and output as they were logged. */
export interface Span {
  place: string;
  trace: string;
  /** The thread or session, if this span names it. It holds for the whole trace. */
  thread?: string;
  /** In milliseconds. */
  startedAt: number;
  kind: "model" | "root" | "other";
  input: unknown;
  output: unknown;
  /** Tool definitions that were logged apart from the input. */
  tools?: unknown;
}

/** The spans in one value of an export, or `undefined` if it is not this product's. */
export type SpanReader = (entry: Placed) => Span[] | undefined;

/** The spans of a list, each placed by `noun` and its number. */
export function spansIn(list: unknown[], noun: string, place: string, read: SpanReader): Span[] {
  return list.flatMap((value, index) => read({ value, place: `${place}, ${noun} ${index + 1}` }) ?? []);
}

export function idOf(...candidates: unknown[]): string | undefined {
  return candidates
    .find((each) => typeof each === "number" || (typeof each === "string" && each !== ""))
    ?.toString();
}

/** Only the order matters. A time with no zone is in UTC, and spans with no time stay in the file's order. */
export function timeOf(time: unknown, place: string): number {
  if (typeof time !== "string" || !Number.isNaN(Number(time))) return Number(time) || 0;
  // With a space in place of the T, `Date` also takes a database's zones, such as +00 and UTC.
  const [, day, clock, zone] = /^(\d{4}-\d\d-\d\d)[T ]([\d:.]+) ?(.*)$/.exec(time) ?? [];
  const ms = day ? Date.parse(`${day} ${clock} ${zone || "Z"}`) : Number.NaN;
  if (Number.isNaN(ms)) {
    throw new InputError(
      `${place} has the time "${time.slice(0, 40)}". Export times in the form 2026-01-31T10:00:00Z.`,
    );
  }
  return ms;
}
