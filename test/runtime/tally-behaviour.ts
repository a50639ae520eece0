import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { figuresOf } from "../../src/ledger/metrics/breakdown.js";
import { tallyOf } from "../../src/ledger/metrics/tally.js";
import { readFailures } from "../../src/runtime/failures.js";
import { readMetrics } from "../../src/runtime/metrics.js";
import type { Storage } from "../../src/runtime/storage/storage.js";
import { refreshTally } from "../../src/runtime/tally.js";
import { sessionOf } from "../fixtures/team.js";
import { sloppy, team } from "../ledger/desk.js";
import { Script, twoRuns } from "../ledger/ledgers.js";

const DAY = 86_400;

/** A run on each of these days, in which the role's first try fails and its second passes. */
function reworked(sessionId, days, role = "clerk") {
  const script = new Script(sessionId);
  for (const day of days) {
    script
      .at(day * DAY)
      .start()
      .send(`a${day}`, role)
      .setBack(`a${day}`, "tool_failure", "retry");
    script.send(`b${day}`, role).pass(`b${day}`).end();
  }
  return script.events;
}

/** What metrics and failures must do on any storage. Each test keeps to workflows of its own. */
export function describeTallies(name, open) {
  describe(`metrics and failures, ${name}`, () => {
    let storage: Storage;
    beforeAll(async () => {
      storage = await open();
    });
    afterAll(() => storage.close());

    /** As an earlier release left it, or a crash: a ledger and no tally. */
    async function store(workflow, events) {
      await storage.sessions.create({ id: events[0].sessionId, workflow });
      await storage.ledger.append(events);
    }
    const totals = async (query) => (await readMetrics(storage, query)).totals;
    const failed = async (query) =>
      (await readFailures(storage, query)).failures.map((each) => [each.sessionId, each.turn]);

    it("have no data before anything is stored", async () => {
      expect(await readMetrics(storage)).toMatchObject({ totals: figuresOf([]), byPeriod: [], warnings: [] });
      expect(await failed()).toEqual([]);
    });

    it("count a ledger that has no tally, then read no ledger until it grows", async () => {
      const { events } = twoRuns("whole");
      await store("whole", events.slice(0, 7));
      expect(await totals({ workflow: "whole" })).toMatchObject({ runs: 0, handoffs: 2 });

      const read = vi.spyOn(storage.ledger, "read");
      await totals({ workflow: "whole" });
      expect(read).not.toHaveBeenCalled();

      await storage.ledger.append(events);
      expect(await totals({ workflow: "whole" })).toEqual(figuresOf(tallyOf(events).rows));
    });

    it("count a session once when several count it at once, and keep the newer count", async () => {
      const events = reworked("raced", [0]);
      await store("raced", events);
      await Promise.all([1, 2, 3, 4].map(() => refreshTally(storage, "raced")));
      await storage.tallies.save("raced", 2, tallyOf(events.slice(0, 2)));

      expect(await storage.tallies.stale()).toEqual([]);
      expect(await totals({ workflow: "raced" })).toMatchObject({ runs: 1, handoffs: 2 });
    });

    it("narrow by role and by days, and show a reader only their own workflows", async () => {
      await store("north", reworked("n1", [0, 1, 2]));
      await store("north", reworked("n2", [3], "finder"));
      await store("south", reworked("s2", [4]));
      const workflows = ["north", "south"];

      expect((await totals({ workflows })).handoffs).toBe(10);
      expect((await totals({ workflows, role: "finder" })).handoffs).toBe(2);
      expect((await totals({ workflows, since: "2026-03-03", until: "2026-03-04" })).handoffs).toBe(4);
      for (const query of [
        { workflows: [] },
        { workflows: ["north"], workflow: "south" },
        { workflow: "\0'" },
      ]) {
        expect((await totals(query)).handoffs).toBe(0);
        expect(await failed(query)).toEqual([]);
      }
    });

    it("give the latest failures first, across sessions, up to the limit", async () => {
      await store("east", reworked("e1", [0, 2, 4]));
      await store("east", reworked("e2", [3]));
      await store("east", reworked("e3", [1]));

      expect(await failed({ workflow: "east", limit: 3 })).toEqual([
        ["e1", 3],
        ["e2", 1],
        ["e1", 2],
      ]);
    });

    it("keep a forgotten session's numbers, and have nothing of it to review", async () => {
      const session = sessionOf(team({ clerk: sloppy(({ trigger }) => trigger === "retry") }), { storage });
      await session.start("My name is Marguerite.");
      expect(await storage.tallies.stale()).not.toContain("s1");
      const before = await totals({ workflow: "desk" });
      await session.runtime().forget("s1");

      expect(before).toMatchObject({ values: { rework: 1 / 2 }, causes: { broken_contract: 1 } });
      expect(await totals({ workflow: "desk" })).toEqual(before);
      expect(await failed({ workflow: "desk" })).toEqual([]);
      expect(await storage.tallies.stale()).toEqual([]);
    });

    it("leave out a ledger that makes no sense, with a warning", async () => {
      const warned = vi.spyOn(process, "emitWarning").mockReturnValue();
      await store("west", new Script("w1").start().add("intake.read", {}).add("route.failed", []).events);
      await store("west", reworked("w2", [0]));

      expect(await totals({ workflow: "west" })).toMatchObject({ runs: 1 });
      expect(warned).toHaveBeenCalledWith(expect.stringContaining("Session w1 is left out"));
    });

    it("review the rest when a ledger was altered after it was counted, and name its session", async () => {
      await store("inland", reworked("i1", [0]));
      await store("inland", reworked("i2", [1]));
      await totals({ workflow: "inland" });
      const altered = reworked("i2", [1]).map((event) => ({ ...event, payload: {} }));
      vi.spyOn(storage.ledger, "read").mockResolvedValueOnce(altered);

      expect(await readFailures(storage, { workflow: "inland" })).toMatchObject({
        failures: [{ sessionId: "i1" }],
        total: 1,
        unverified: [{ sessionId: "i2", problem: "the payload of event 1 was altered" }],
      });
    });

    it("count all the failures, and give them page by page", async () => {
      await store("paged", reworked("p1", [0, 2, 4]));
      await store("paged", reworked("p2", [1]));
      await store("paged", reworked("p3", [3]));
      const page = (offset) => failed({ workflow: "paged", limit: 2, offset });

      expect((await readFailures(storage, { workflow: "paged", limit: 1 })).total).toBe(5);
      expect([...(await page(0)), ...(await page(2)), ...(await page(4))]).toEqual([
        ["p1", 3],
        ["p3", 1],
        ["p1", 2],
        ["p2", 1],
        ["p1", 1],
      ]);
    });
  });
}
