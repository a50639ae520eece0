import pLimit from "p-limit";
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { emptyDir, freshDatabaseUrl, queryServer } from "../fixtures/databases.js";
import { until } from "../fixtures/until.js";
import { isHeld, MODEL_CALLS, modelCallsOf, payout, release, timesPaid } from "./payout.js";
import { dropLocksOf, type Runner, startRunner } from "./runners.js";

let env: NodeJS.ProcessEnv;
let ana: Runner;
let ben: Runner;

beforeAll(async () => {
  env = { BATON_DATA_DIR: await emptyDir(), DATABASE_URL: await freshDatabaseUrl() };
  [ana, ben] = await Promise.all(["ana", "ben"].map((name) => startRunner(name, env)));
});
beforeEach(() => void vi.stubEnv("BATON_DATA_DIR", env.BATON_DATA_DIR));
afterAll(() => {
  for (const runner of [ana, ben]) runner?.child.kill("SIGKILL");
});

const decide = (runner, { pending }, type, more = {}) =>
  runner.call("decide", { type, escalationId: pending[0].id, by: runner.name, ...more });

async function ledgerOf(id) {
  const { events, problem } = await ben.call("audit", id);
  expect(problem).toBeNull();
  return (type) => events.filter((event) => event.type === type);
}

describe("two processes that decide one question at once", () => {
  /** Returns the entry that won. */
  async function expectOneWinner(id, entries, answers) {
    const won = answers.findIndex(({ error }) => !error);
    expect(won, JSON.stringify(answers)).not.toBe(-1);
    const { runner, type } = entries[won];
    expect(answers[won].status).toBe("done");
    expect(answers[1 - won]).toEqual({
      error: "RefusedError",
      message: expect.stringMatching(`settled already.*${runner.name} ${type.slice(0, 6)}`),
    });
    expect(timesPaid(id)).toBe(type === "approve" ? 1 : 0);
    expect((await ledgerOf(id))("decision.made")).toMatchObject([
      { actor: runner.name, payload: { decision: { type } } },
    ]);
    return entries[won];
  }

  async function race(second, round) {
    const id = `approve-${second}-${round}`;
    const [one, other] = round % 2 ? [ana, ben] : [ben, ana];
    const paused = await one.call("start", "payout", payout(id));
    const entries = [
      { runner: one, type: "approve" },
      { runner: other, type: second },
    ];
    if (round % 4 < 2) entries.reverse();
    const answers = await Promise.all(entries.map(({ runner, type }) => decide(runner, paused, type)));
    await expectOneWinner(id, entries, answers);
  }

  it.each(["approve", "reject"])(
    "have one winner, whom the loser and the ledger name, in 50 races of approve against %s",
    (second) => pLimit(4).map(Array(50).keys(), (round) => race(second, round)),
    240_000,
  );

  // Who wins a free race is up to the machine, so each outcome is also brought about.
  it.each([
    ["approve", "approve"],
    ["approve", "reject"],
    ["reject", "approve"],
  ])(
    "refuse a decision to %s that found the question open, if one to %s is stored first",
    async (slow, fast) => {
      const id = `overtaken-${slow}-${fast}`;
      const paused = await ana.call("start", "payout", payout(id));
      const entries = [
        { runner: ana, type: slow },
        { runner: ben, type: fast },
      ];
      const overtaken = decide(ana, paused, slow);
      await until(() => isHeld(id));
      const first = await decide(ben, paused, fast);
      release(id);

      expect(await expectOneWinner(id, entries, [await overtaken, first])).toBe(entries[1]);
    },
  );
});

describe("a runner that loses its lock and carries on", () => {
  /** Has Ana lose her lock where the session holds her. Returns what lets her go on, and gives her answer. */
  async function cutOff(id, call) {
    await until(() => isHeld(id));
    expect(await queryServer(env.DATABASE_URL, dropLocksOf("ana"))).toHaveLength(1);
    return () => {
      release(id);
      return call;
    };
  }

  async function cutOffInEffect(id, options) {
    const paused = await ana.call("start", "payout", payout(id, options));
    return cutOff(id, decide(ana, paused, "approve"));
  }

  it("stores nothing of its own once another has taken over in mid-run", async () => {
    const goOn = await cutOff("mid-run", ana.call("start", "payout", payout("mid-run", { holdAt: "role" })));
    const { pending } = await ben.call("resume", "mid-run");
    expect(await decide(ben, { pending }, "approve")).toMatchObject({ status: "done" });

    expect(await goOn()).toMatchObject({ status: "done", pending: [] });
    expect((await ledgerOf("mid-run"))("escalation.raised")).toHaveLength(1);
    expect(timesPaid("mid-run")).toBe(1);
  });

  it("finishes the run itself if nobody has taken over", async () => {
    const goOn = await cutOffInEffect("alone", { holdAt: "before-effect" });
    expect(await goOn()).toMatchObject({ status: "done" });
    expect([timesPaid("alone"), modelCallsOf("alone")]).toEqual([1, MODEL_CALLS]);
  });

  it("does not start an effect that the other has run", async () => {
    const goOn = await cutOffInEffect("run", { holdAt: "precondition" });
    expect(await ben.call("resume", "run")).toMatchObject({ status: "done" });
    expect(await goOn()).toMatchObject({ status: "done" });
    expect(timesPaid("run")).toBe(1);
  });

  it("does not start an effect of a session that the other has cancelled", async () => {
    const goOn = await cutOffInEffect("cancelled", { holdAt: "precondition" });
    expect(await ben.call("cancel", "cancelled")).toMatchObject({ status: "cancelled" });
    expect(await goOn()).toMatchObject({ status: "cancelled" });
    expect(timesPaid("cancelled")).toBe(0);
  });

  it.each(["before-effect", "after-effect"])(
    "leaves the other in doubt at %s, and settles that doubt when it reports back",
    async (holdAt) => {
      const goOn = await cutOffInEffect(holdAt, { holdAt });
      expect((await ben.call("resume", holdAt)).pending).toMatchObject([{ reason: "in_doubt" }]);

      expect(await goOn()).toMatchObject({ status: "done", pending: [] });
      expect(timesPaid(holdAt)).toBe(1);
      const settled = (await ledgerOf(holdAt))("effect.settled");
      expect(settled.map(({ payload }) => payload.effect.status).slice(-2)).toEqual(["in_doubt", "done"]);
    },
  );

  it("shares one idempotency key with the other, so an idempotent effect takes hold once", async () => {
    const goOn = await cutOffInEffect("refund", { effect: "refund", holdAt: "before-effect" });
    expect(await ben.call("resume", "refund")).toMatchObject({ status: "done" });
    expect(await goOn()).toMatchObject({ status: "done" });
    expect(timesPaid("refund")).toBe(1);
  });
});

describe("cancelling a session that hangs in another process", () => {
  it("stops its role, and both callers are told that it is cancelled", async () => {
    const running = ana.call("start", "payout", payout("hung-role", { holdAt: "role" }));
    await until(() => isHeld("hung-role"));

    expect(await ben.call("cancel", "hung-role")).toMatchObject({ status: "cancelled", pending: [] });
    expect(await running).toMatchObject({ status: "cancelled" });
    expect((await ledgerOf("hung-role"))("session.cancelled")).toHaveLength(1);
  });

  async function cancelAt(holdAt, id) {
    const running = decide(ana, await ana.call("start", "payout", payout(id, { holdAt })), "approve");
    await until(() => isHeld(id));
    const cancelled = await ben.call("cancel", id);
    expect([cancelled, await running]).toMatchObject([{ status: "cancelled" }, { status: "cancelled" }]);
    return cancelled;
  }
  const inboxOf = async (id) => (await ben.call("inbox")).filter(({ sessionId }) => sessionId === id);
  const lastStatusOf = async (id) => (await ledgerOf(id))("effect.settled").at(-1).payload.effect.status;

  it("withdraws an effect whose precondition hangs", async () => {
    expect((await cancelAt("precondition", "hung-check")).pending).toEqual([]);
    expect(await lastStatusOf("hung-check")).toBe("withdrawn");
  });

  it("asks staff about an effect that hangs, and their answer runs nothing more", async () => {
    const cancelled = await cancelAt("before-effect", "hung-effect");
    expect(await inboxOf("hung-effect")).toMatchObject([{ reason: "in_doubt" }]);

    const answered = await decide(ben, cancelled, "answer", { happened: false });
    expect(answered).toMatchObject({ status: "cancelled", pending: [] });
    expect([await inboxOf("hung-effect"), modelCallsOf("hung-effect")]).toEqual([[], MODEL_CALLS]);
  });

  it("records the outcome of an effect that reports back afterwards", async () => {
    await cancelAt("after-effect", "late");
    release("late");
    await until(async () => (await ben.call("read", "late")).status === "queued");

    expect(await ben.call("work", "late", { waitMs: 60_000 })).toMatchObject({
      status: "cancelled",
      pending: [],
    });
    expect([await lastStatusOf("late"), timesPaid("late")]).toEqual(["done", 1]);
  });
});

it("runs more sessions at once than the pool has connections", async () => {
  const ids = Array.from({ length: 15 }, (_, index) => `crowd-${index}`);
  const runs = ids.map((id) => ana.call("start", "payout", payout(id, { holdAt: "role" })));
  await until(() => ids.every(isHeld));
  ids.forEach(release);
  expect(await Promise.all(runs)).toMatchObject(ids.map(() => ({ status: "waiting" })));
});
