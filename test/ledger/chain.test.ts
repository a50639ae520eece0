import { describe, expect, it } from "vitest";
import { emptyLedger } from "../../src/contracts/ledger-event.js";
import { chain, findBreak } from "../../src/ledger/chain.js";

const entry = (why) => ({
  type: "route.failed",
  actor: "controller",
  handoffId: null,
  payload: { why, usage: [] },
});
const ledgerOf = (...whys) =>
  whys.reduce((head, why) => chain(head, entry(why), "s1", "2026-03-01T09:00:00.000Z"), emptyLedger());

const head = ledgerOf("one", "two \0 \ud800 二", "three");
const [first, second, third] = head.tail;

describe("the chain", () => {
  it("verifies after a trip through JSON, and with a payload erased", () => {
    expect(findBreak(JSON.parse(JSON.stringify(head.tail)), head)).toBeUndefined();
    expect(findBreak([first, { ...second, payload: null }, third], head)).toBeUndefined();
  });

  it.each([
    [
      "a changed payload",
      [first, { ...second, payload: { why: "2", usage: [] } }, third],
      "the payload of event 2 was altered",
    ],
    ["a removed event", [first, third], "event 2 is missing: event 3 stands in its place"],
    ["swapped events", [second, first, third], "event 1 is out of order: event 2 stands in its place"],
    [
      "an event of another chain",
      [first, ledgerOf("uno", "dos").tail[1], third],
      "event 2 does not follow the one before",
    ],
    [
      "a cut end",
      [first, second],
      "event 3 is missing from the end: the ledger holds 2 events, and the session recorded 3",
    ],
    [
      "no events at all",
      [],
      "event 1 is missing from the end: the ledger holds 0 events, and the session recorded 3",
    ],
    ["a chain written anew", ledgerOf("a", "b", "c").tail, "the last event is not the session's"],
  ])("names %s", (_, events, problem) => {
    expect(findBreak(events, head)).toBe(problem);
  });

  it.each(Object.keys(second).filter((field) => field !== "payload"))("covers an event's %s", (field) => {
    expect(findBreak([first, { ...second, [field]: "other" }, third], head)).toMatch(/^event 2 /);
  });
});
