import { setImmediate as nextTurn } from "node:timers/promises";
import { END, START, StateGraph, StateSchema } from "@langchain/langgraph";
import fc from "fast-check";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { RefusedError } from "../../../src/contracts/errors.js";
import { openStorage, type Storage, type StorageOptions } from "../../../src/runtime/storage/storage.js";
import { AWKWARD, cancelled, chained, decided, note, raised, withdrawn } from "./events.js";

/** What holds on every database. The tests share one, so each uses ids of its own. */
export function describeStorage(freshOptions: () => Promise<StorageOptions>) {
  let storage: Storage;
  beforeAll(async () => {
    storage = await openStorage({ ...(await freshOptions()), lockWaitMs: 50 });
    return () => storage.close();
  });

  describe("sessions", () => {
    it("gives an id to exactly one of those who ask for it", async () => {
      const workflows = ["a", "b", "c", "d"];
      const created = await Promise.all(
        workflows.map((workflow) => storage.sessions.create({ id: "wanted", workflow })),
      );
      expect(created.filter(Boolean)).toHaveLength(1);
      const workflow = workflows[created.indexOf(true)];
      expect(await storage.sessions.find("wanted")).toMatchObject({
        id: "wanted",
        workflow,
        status: "queued",
      });
    });

    it.each(["unknown", "", "wanted\0", "\ud800", "' OR 1=1 --", "x".repeat(100_000)])(
      "finds nothing under an id that was never stored (%#)",
      async (id) => {
        await storage.sessions.create({ id: "\ufffd", workflow: "support" });
        expect(await storage.sessions.find(id)).toBeUndefined();
        expect(await storage.claims.find(id)).toBeUndefined();
        expect(await storage.escalations.sessionOf(id)).toBeUndefined();
        expect(await storage.withSession(id, () => storage.ledger.read(id))).toEqual([]);
      },
    );
  });

  describe("attachments", () => {
    it("keeps bytes for their own session alone, and none once it is pruned", async () => {
      const bytes = Buffer.from([0, 255, 92, 39]);
      const put = () => storage.attachments.put("attaching", "hash", bytes);
      await storage.sessions.create({ id: "attaching", workflow: "support" });
      await Promise.all([put(), put()]);
      expect(await storage.attachments.get("attaching", "hash")).toEqual(bytes);
      expect(await storage.attachments.get("another", "hash")).toBeUndefined();
      await storage.sessions.prune("attaching");
      await put();
      expect(await storage.attachments.get("attaching", "hash")).toBeUndefined();
    });
  });

  describe("claims", () => {
    const take = (effectId: string, argsDigest = "args") =>
      storage.claims.take({ effectId, sessionId: "claims", argsDigest });

    it("lets exactly one of many callers take an effect, and keeps that one's arguments", async () => {
      const taken = await Promise.all(Array.from({ length: 30 }, (_, n) => take("raced", `args-${n}`)));
      expect(taken.filter(Boolean)).toHaveLength(1);
      const argsDigest = `args-${taken.indexOf(true)}`;
      expect(await storage.claims.find("raced")).toEqual({ argsDigest, outcome: null });
    });

    it.each([AWKWARD, "", "null", '{"a": 1}'])("keeps the first outcome as it was (%#)", async (outcome) => {
      const effectId = crypto.randomUUID();
      await take(effectId);
      await storage.claims.settle(effectId, outcome);
      await storage.claims.settle(effectId, "second");
      expect(await storage.claims.find(effectId)).toEqual({ argsDigest: "args", outcome });
    });
  });

  describe("the ledger", () => {
    it("carries NUL, lone surrogates and Chinese in payloads, keys and actors", async () => {
      const keyed = { ...note(""), payload: { [AWKWARD]: [AWKWARD] } };
      const events = chained("awkward", [note(AWKWARD, AWKWARD), keyed as never]);
      await storage.ledger.append(events);
      expect(await storage.ledger.read("awkward")).toEqual(events);
    });

    it("gives back any text and any JSON as they went in", async () => {
      const codeUnit = fc.oneof(fc.nat(0x7f), fc.nat(0xffff)).map((code) => String.fromCharCode(code));
      const text = fc.string({ unit: codeUnit });
      const roundTrip = fc.asyncProperty(text, fc.jsonValue({ stringUnit: codeUnit }), async (why, extra) => {
        const sessionId = crypto.randomUUID();
        const events = chained(sessionId, [{ ...note(why, why), payload: { why, extra } } as never]);
        await storage.ledger.append(events);
        expect(JSON.stringify((await storage.ledger.read(sessionId))[0]?.payload)).toBe(
          JSON.stringify(events[0]?.payload),
        );
        expect(await storage.ledger.read(sessionId)).toEqual(events);
      });
      await fc.assert(roundTrip, { seed: 1, numRuns: 60 });
    });

    it.each(["2026-03-01T10:00:00Z", "2026-03-01T10:00:00.100Z", "2026-03-01T10:00:00.123456789Z"])(
      "gives back the time %s letter for letter",
      async (at) => {
        await storage.ledger.append(chained(at, [note("timed")], at));
        expect(await storage.ledger.read(at)).toMatchObject([{ at }]);
      },
    );

    it("stores each event once, however often and however many at once append it", async () => {
      const events = chained(
        "again",
        Array.from({ length: 12 }, (_, n) => note(`step ${n}`)),
      );
      await Promise.all([3, 12, 0, 7, 12].map((length) => storage.ledger.append(events.slice(0, length))));
      expect(await storage.ledger.read("again")).toEqual(events);
    });

    it("refuses a different event at a place that is taken, and stores nothing that came with it", async () => {
      const events = chained("forked", [note("first"), note("second")]);
      await storage.ledger.append(events);
      const fork = chained("forked", [note("first"), note("other"), raised("forked-1")]);
      await expect(storage.ledger.append(fork)).rejects.toThrow(/different event 2 .* session forked/);
      expect(await storage.ledger.read("forked")).toEqual(events);
      expect(await storage.escalations.sessionOf("forked-1")).toBeUndefined();
    });

    it("keeps one whole branch when two race", async () => {
      const branches = ["left", "right"].map((side) => chained("race", [note(side), note(side)]));
      const results = await Promise.allSettled(branches.map((events) => storage.ledger.append(events)));
      const winners = branches.filter((_, n) => results[n]?.status === "fulfilled");
      expect(winners).toEqual([await storage.ledger.read("race")]);
    });

    it("does not roll back other callers' writes with a refused append", async () => {
      await storage.ledger.append(chained("bystander", [note("first")]));
      const refused = storage.ledger.append(chained("bystander", [note("other")])).catch(() => "refused");
      const ids = Array.from({ length: 10 }, (_, n) => `bystander-${n}`);
      for (const id of ids) await storage.sessions.create({ id, workflow: "support" });
      expect(await refused).toBe("refused");
      for (const id of ids) expect(await storage.sessions.find(id)).toBeDefined();
    });

    it("stores no event whose escalation could not be listed", async () => {
      await expect(storage.ledger.append(chained("atomic", [raised("bad\0id")]))).rejects.toThrow();
      expect(await storage.ledger.read("atomic")).toEqual([]);
    });
  });

  describe("escalations", () => {
    const openIn = async (prefix: string) =>
      (await storage.escalations.open()).filter(({ sessionId }) => sessionId.startsWith(prefix));
    const openIds = async (prefix: string) => (await openIn(prefix)).map(({ id }) => id);
    beforeAll(async () => {
      for (const id of ["inbox-a", "inbox-b", "closing", "cancel-spared", "cancel-hit", "replay"])
        await storage.sessions.create({ id, workflow: "desk" });
    });

    it("lists the open ones, oldest first", async () => {
      const [early, late] = ["2026-03-01T10:00:00Z", "2026-03-01T10:00:00.500Z"];
      await storage.ledger.append(chained("inbox-a", [raised("z"), raised("y")], late));
      await storage.ledger.append(chained("inbox-b", [raised("x", AWKWARD)], early));
      expect(await openIn("inbox-")).toMatchObject([
        { sessionId: "inbox-b", id: "x" },
        { sessionId: "inbox-a", id: "z" },
        { sessionId: "inbox-a", id: "y" },
      ]);
    });

    it("closes only the one that was decided or withdrawn, and still knows its session", async () => {
      const entries = [raised("c1"), raised("c2"), raised("c3"), decided("c1"), withdrawn("c3")];
      await storage.ledger.append(chained("closing", entries));
      expect(await openIds("closing")).toEqual(["c2"]);
      expect(await storage.escalations.sessionOf("c1")).toBe("closing");
      expect(await storage.escalations.sessionOf("c2")).toBe("closing");
    });

    it("closes all of a cancelled session's, and no other session's", async () => {
      await storage.ledger.append(chained("cancel-spared", [raised("k1")]));
      await storage.ledger.append(chained("cancel-hit", [raised("k2"), raised("k3"), cancelled()]));
      expect(await openIds("cancel-")).toEqual(["k1"]);
    });

    it("neither reopens nor closes anything when old events are appended again", async () => {
      const events = chained("replay", [raised("r1"), decided("r1"), cancelled(), raised("r2")]);
      await storage.ledger.append(events);
      for (const length of [1, 2, 3, 4]) {
        await storage.ledger.append(events.slice(0, length));
        expect(await openIds("replay")).toEqual(["r2"]);
      }
    });
  });

  describe("withSession", () => {
    it("runs one caller at a time", async () => {
      const steps: string[] = [];
      const work = async () => {
        steps.push("in");
        await storage.sessions.find("any");
        await nextTurn();
        steps.push("out");
      };
      await Promise.all([1, 2, 3].map(() => storage.withSession("turns", work, { waitMs: 120_000 })));
      expect(steps).toEqual(["in", "out", "in", "out", "in", "out"]);
    });

    it("refuses a caller that has waited too long, and admits the next once the session is free", async () => {
      const enter = () => storage.withSession("busy", async () => "entered");
      const refusal = await storage.withSession("busy", () => enter().catch((error) => error));
      expect(refusal).toBeInstanceOf(RefusedError);
      expect(refusal.message).toMatch(/Session busy is busy.*Try again/);
      expect(await enter()).toBe("entered");
    });

    it("frees the session when the work throws", async () => {
      await expect(storage.withSession("thrown", () => Promise.reject(new Error("no")))).rejects.toThrow(
        "no",
      );
      expect(await storage.withSession("thrown", async () => "entered")).toBe("entered");
    });

    it("runs more sessions at once than there are connections", async () => {
      const ids = Array.from({ length: 50 }, (_, n) => `crowd-${n}`);
      let inside = 0;
      const run = async (id: string) => {
        inside += 1;
        while (inside < ids.length) await nextTurn();
        await storage.ledger.append(chained(id, [note("ran")]));
        return (await storage.ledger.read(id)).length;
      };
      const lengths = await Promise.all(ids.map((id) => storage.withSession(id, () => run(id))));
      expect(lengths).toEqual(ids.map(() => 1));
    });
  });

  it("keeps every thread's checkpoints apart, and everything across a restart", async () => {
    const graphOn = ({ checkpointer }: Storage) =>
      new StateGraph(new StateSchema({ text: z.string() }))
        .addNode("append", ({ text }) => ({ text: text + AWKWARD }))
        .addEdge(START, "append")
        .addEdge("append", END)
        .compile({ checkpointer });
    const thread = (id: string) => ({ configurable: { thread_id: id } });
    const ids = Array.from({ length: 12 }, (_, n) => `thread-${n}`);
    const events = chained("kept", [raised("kept-1")]);

    const options = await freshOptions();
    const before = await openStorage(options);
    await Promise.all(ids.map((id) => graphOn(before).invoke({ text: id }, thread(id))));
    await before.sessions.create({ id: "kept", workflow: "desk" });
    await before.ledger.append(events);
    await before.close();
    await before.close();

    const after = await openStorage(options);
    onTestFinished(() => after.close());
    const states = await Promise.all(ids.map((id) => graphOn(after).getState(thread(id))));
    expect(states.map(({ values }) => values.text)).toEqual(ids.map((id) => id + AWKWARD));
    expect(await after.ledger.read("kept")).toEqual(events);
    expect(await after.escalations.open()).toMatchObject([{ sessionId: "kept" }]);
  });
}
