import { describe, expect, it } from "vitest";
import { InputError } from "../../src/contracts/errors.js";
import { emptyLedger } from "../../src/contracts/ledger-event.js";
import { chain } from "../../src/ledger/chain.js";
import { checkKeptHead, checkLedgerFile, writeLedgerFile } from "../../src/ledger/ledger-file.js";
import { AWKWARD, chained, note } from "../runtime/storage/events.js";

const events = chained("s1", [note("one"), note(AWKWARD), note("three"), note("four")]);
const [first, second, third, fourth] = events;
const headOf = (all) => ({ length: all.length, hash: all.at(-1).hash });

/** Through bytes, as a file goes. */
function check(kept, head = headOf(events)) {
  const text = Buffer.from(writeLedgerFile({ events: kept, head })).toString();
  return checkLedgerFile(JSON.parse(text), "s1.json");
}

describe("an exported ledger", () => {
  it("verifies by itself, whatever text it holds, and with a payload erased", () => {
    expect(check(events)).toEqual({ events, head: headOf(events), valid: true, problem: null });
    expect(check([first, { ...second, payload: null }, third, fourth]).valid).toBe(true);
  });

  it.each([
    ["event 2 was altered", [first, { ...second, actor: "eve" }, third, fourth]],
    ["event 2 was altered", [first, {}, third, fourth]],
    ["the payload of event 3 was altered", [first, second, { ...third, payload: undefined }, fourth]],
    ["event 1 is missing", [second, third, fourth]],
    ["event 2 is out of order", [first, third, second, fourth]],
    ["event 3 is out of order", [first, second, second, third, fourth]],
    ["event 4 is missing from the end", [first, second, third]],
  ])("says that %s", (problem, kept) => {
    expect(check(kept)).toMatchObject({ valid: false, problem: expect.stringContaining(problem) });
  });

  it("shows a cut or a rewriting that mended its head only against a hash kept elsewhere", () => {
    const rewritten = chained("s1", [note("one"), note("2"), note("three"), note("four")]);

    for (const forged of [events.slice(0, 3), rewritten]) {
      const checked = check(forged, headOf(forged));
      expect(checked.valid).toBe(true);
      expect(checkKeptHead(checked, fourth.hash)).toMatchObject({
        valid: false,
        problem: expect.stringContaining("no event has the hash that was kept"),
      });
    }
  });

  it("is vouched for as far as a hash that was kept before the session went on", () => {
    expect(checkKeptHead(check(events), second.hash)).toMatchObject({ valid: true, vouched: 2 });
  });

  const nonsense = chain(emptyLedger(), { ...note(""), payload: { why: 7 } }, "s1", first.at);

  it.each([
    [[], /is not an exported ledger/],
    [{ events }, /head/],
    [{ head: headOf(events), events: [null] }, /events\.0/],
    [{ format: 2, head: headOf(events), events }, /only format 1/],
    [{ head: nonsense, events: nonsense.tail }, /event 1 is not one that this release knows/],
  ])("is refused if it is no ledger at all (%#)", (value, message) => {
    expect(() => checkLedgerFile(value, "s1.json")).toThrow(InputError);
    expect(() => checkLedgerFile(value, "s1.json")).toThrow(message);
  });
});
