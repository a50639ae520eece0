import { z } from "zod";
import { InputError, parseInput } from "../contracts/errors.js";
import type { LedgerHead } from "../contracts/ledger-event.js";
import { LedgerEvent } from "../contracts/ledger-event.js";
import { findBreak } from "./chain.js";

/** A session's events, where its chain is said to end, and whether the two agree. */
export interface CheckedLedger {
  events: LedgerEvent[];
  head: Pick<LedgerHead, "length" | "hash">;
  valid: boolean;
  problem: string | null;
}

const FORMAT = 1;

/** Events pass as they are: one that was altered may have any shape, and it is for the chain to name it. */
const LedgerFile = z.object({
  format: z.literal(FORMAT, `this release reads only format ${FORMAT}`).optional(),
  head: z.object({ length: z.int().nonnegative(), hash: z.string().nullable() }),
  events: z.array(z.looseObject({})),
});

/** JSON with one event on each line, so that a diff of two exports shows which event changed. */
export function writeLedgerFile({ head, events }: CheckedLedger): string {
  const lines = events.map((event) => JSON.stringify(event)).join(",\n");
  return `{"format":${FORMAT},"head":${JSON.stringify(head)},"events":[\n${lines}\n]}\n`;
}

/** Checks an exported ledger against the head that it carries. */
export function checkLedgerFile(value: unknown, file: string): CheckedLedger {
  const parsed = parseInput(LedgerFile, value, `${file} is not an exported ledger`);
  const events = parsed.events as unknown as LedgerEvent[];
  const problem = findBreak(events, parsed.head) ?? null;
  // Anyone can hash anything, so a sound chain does not show that these are events.
  for (const event of problem ? [] : events) {
    const issues = LedgerEvent.safeParse(event).error?.issues ?? [];
    if (issues.some(({ path }) => path[0] !== "payload" || event.payload !== null))
      throw new InputError(`${file}: event ${event.sequence} is not one that this release knows.`);
  }
  return { events, head: parsed.head, valid: !problem, problem };
}

/**
 * Checks a sound chain against a head's hash that was kept elsewhere. The session may have gone on since, so it may
 * be the hash of any event, and `vouched` is how many events it covers.
 */
export function checkKeptHead(checked: CheckedLedger, hash: string): CheckedLedger & { vouched: number } {
  if (!checked.valid) return { ...checked, vouched: 0 };
  const { events } = checked;
  const vouched = events.findIndex((event) => event.hash === hash) + 1;
  if (vouched > 0) return { ...checked, vouched };
  const problem = `no event has the hash that was kept. Either event ${events.length + 1} and any after it were removed, or the chain was written anew`;
  return { ...checked, valid: false, problem, vouched };
}
