import { tool } from "@langchain/core/tools";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { RefusedError } from "../../src/contracts/errors.js";
import { versionKeyOf } from "../../src/runtime/resting-state.js";
import { crashing, inOrder, payment, proposing, sessionOf } from "../fixtures/team.js";

function desk(run, more = {}, effect = {}) {
  const { pay, paid } = payment(effect);
  const define = (changes = {}, role = "clerk") =>
    defineWorkflow({
      name: "desk",
      limits: { decideWithin: "1h" },
      roles: { [role]: { purpose: "Help.", proposes: [pay], run } },
      ...more,
      ...changes,
    });
  return { paid, define };
}

const paying = ({ effects }) => (effects.at(-1)?.status === "done" ? { reply: "Paid." } : proposing(5));
const due = async (session, at) => (await session.storage.sessions.due(["desk"], at)).map(({ id }) => id);

/** A session whose role reads a balance each time that it runs, and whose payment rests on that. */
function restingOnBalance(ttl, answer = paying, limits = {}) {
  const schema = z.object({});
  const balance = tool(() => JSON.stringify({ owed: 5 }), { name: "balance", description: "Owed.", schema });
  const { pay, paid } = payment();
  const run = async (envelope, kit) => (await kit.call(balance, {})) && answer(envelope);
  const workflow = defineWorkflow({
    name: "desk",
    limits,
    facts: { "account.owed": { schema: z.number(), from: balance, ttl } },
    roles: { clerk: { purpose: "Help.", tools: [balance], proposes: [pay], run } },
  });
  return { session: sessionOf(workflow), paid };
}

describe("a question's deadline", () => {
  it("never approves it: it is asked again under a new id, each time that one passes", async () => {
    const { define, paid } = desk(paying);
    const told = [];
    const session = sessionOf(define(), { onEscalation: ({ id }) => told.push(id) });
    const [first] = (await session.start()).pending;
    session.wait(61);
    const [second] = (await session.resume()).pending;
    session.wait(61);
    const [third] = (await session.resume()).pending;

    expect(paid).toEqual([]);
    expect(told).toEqual([first.id, second.id, third.id]);
    expect(new Set(told).size).toBe(3);
    expect(third).toMatchObject({ effect: first.effect, overdueSince: "2026-03-01T10:00:00.000Z" });
    expect(await session.events("handoff.sent")).toHaveLength(1);
    expect((await session.decide(third, "approve")).reply).toBe("Paid.");
    expect(paid).toHaveLength(1);
  });

  it("refuses a late decision with no worker running, and names the new question", async () => {
    const { define, paid } = desk(paying);
    const session = sessionOf(define());
    const [first] = (await session.start()).pending;
    session.wait(60);
    const refusal = await session.decide(first, "approve").catch((error) => error);
    const [second] = await session.runtime().inbox();

    expect(refusal).toBeInstanceOf(RefusedError);
    expect(refusal.message).toMatch(new RegExp(`nobody decided by .*asked again as ${second.id}`));
    expect(paid).toEqual([]);
    expect(await session.events("decision.made")).toEqual([]);
  });

  it("leads from a question that lapsed more than once to the one that waits", async () => {
    const session = sessionOf(desk(paying).define());
    const [first] = (await session.start()).pending;
    session.wait(60);
    await session.runtime().resume("s1");
    session.wait(60);
    const [third] = (await session.runtime().resume("s1")).pending;

    expect(await session.events("escalation.raised")).toHaveLength(3);
    expect((await session.runtime().question(first.id)).successor).toBe(third.id);
  });

  it("lets a decision stand that was stored in time, however late a runner comes", async () => {
    const { define, paid } = desk(paying);
    const session = sessionOf(define());
    const [{ id }] = (await session.start()).pending;
    await session.runtime().mailbox.decide({ type: "approve", escalationId: id, by: "dana" });
    session.wait(600);

    expect((await session.resume()).status).toBe("done");
    expect(paid).toHaveLength(1);
  });

  it("is looked at when a message comes, which is answered once", async () => {
    const { define } = desk(inOrder(proposing(5), { reply: "Still with staff." }));
    const session = sessionOf(define());
    const [first] = (await session.start()).pending;
    session.wait(61);
    const { reply, pending } = await session.send("Any news?");

    expect(reply).toBe("Still with staff.");
    expect(pending).toMatchObject([{ effect: first.effect, overdueSince: first.envelope.ackRequiredBefore }]);
  });

  it("makes its session due for a worker at that time, and not before", async () => {
    const session = sessionOf(desk(paying).define());
    await session.start();

    expect(await due(session, "2026-03-01T09:59:59.000Z")).toEqual([]);
    expect(await due(session, "2026-03-01T10:00:00.000Z")).toEqual(["s1"]);
  });

  it("does not keep a session due in which nothing can run", async () => {
    const { define } = desk(paying);
    const session = sessionOf(define());
    await session.start();
    session.restart(define({ context: z.object({ tenant: z.string() }) }));
    session.wait(60);
    await session.runtime().work("s1");

    expect(await due(session, "2026-03-01T10:00:00.000Z")).toEqual([]);
  });

  it("is taken up again by a worker once a version in which nothing could run is rolled back", async () => {
    const { define } = desk(paying);
    const session = sessionOf(define());
    await session.start();
    session.restart(define({ version: 2, context: z.object({ tenant: z.string() }) }));
    await session.runtime().work("s1");
    session.restart(define());

    expect(await session.storage.sessions.outdated("desk", versionKeyOf(define()))).toEqual(["s1"]);
    await session.runtime().work("s1");
    expect(await due(session, "2026-03-01T10:00:00.000Z")).toEqual(["s1"]);
  });

  it("does not exist unless the workflow sets one", async () => {
    const session = sessionOf(desk(paying, { limits: {} }).define());
    const first = await session.start();
    session.wait(1_000_000);

    expect(await session.resume()).toEqual(first);
  });
});

describe("the evidence of an approval", () => {
  it("makes its session due when it expires, and a worker has a person asked afresh", async () => {
    const { session, paid } = restingOnBalance("1h");
    const [first] = (await session.start()).pending;
    expect(await due(session, "2026-03-01T09:59:59.000Z")).toEqual([]);
    expect(await due(session, "2026-03-01T10:00:00.000Z")).toEqual(["s1"]);
    session.wait(60);
    const [second] = (await session.runtime().work("s1")).pending;

    expect(second.id).not.toBe(first.id);
    expect({ paid, due: await due(session, "2026-03-01T10:59:59.000Z") }).toEqual({ paid: [], due: [] });
  });

  it("does not restart the question's clock by expiring, so it still becomes overdue", async () => {
    const { session } = restingOnBalance("1h", paying, { decideWithin: "90m" });
    await session.start();
    const asked = [];
    for (let hour = 0; hour < 3; hour += 1) {
      session.wait(60);
      const [{ envelope, overdueSince, assignment }] = (await session.resume()).pending;
      expect(assignment).not.toHaveProperty("firstDeadline");
      asked.push([envelope.ackRequiredBefore, overdueSince].map((time) => time?.slice(11, 16)));
    }

    expect(asked).toEqual([
      ["10:30", undefined],
      ["12:30", "10:30"],
      ["13:30", "10:30"],
    ]);
  });

  it("does not restart the clock either if the second look takes two tries", async () => {
    const tries = inOrder(proposing(5), proposing("five"), proposing(5));
    const { session } = restingOnBalance("1h", tries, { decideWithin: "90m" });
    const [first] = (await session.start()).pending;
    session.wait(60);
    const [second] = (await session.resume()).pending;

    expect(second).toMatchObject({ reason: "approval", assignment: { attempt: 2 } });
    expect(second.envelope.ackRequiredBefore).toBe(first.envelope.ackRequiredBefore);
  });

  it("lasts as long as a later observation of the same value", async () => {
    const { session } = restingOnBalance("1h", inOrder(proposing(5), { reply: "Still with staff." }));
    await session.start();
    session.wait(30);
    await session.send("Any news?");

    expect(await due(session, "2026-03-01T10:29:59.000Z")).toEqual([]);
    expect(await due(session, "2026-03-01T10:30:00.000Z")).toEqual(["s1"]);
  });

  it("must still hold when a runner takes an approval that was stored in time", async () => {
    const { session, paid } = restingOnBalance("1h");
    const [{ id }] = (await session.start()).pending;
    await session.runtime().mailbox.decide({ type: "approve", escalationId: id, by: "dana" });
    session.wait(60);

    expect((await session.runtime().work("s1")).pending).toMatchObject([{ reason: "approval" }]);
    expect(paid).toEqual([]);
  });

  it("wakes its session ever more seldom if it keeps expiring", async () => {
    const { session } = restingOnBalance("30s");
    await session.start();
    const waits = [];
    for (let round = 0; round < 4; round += 1) {
      const { wakeAt, updatedAt } = await session.storage.sessions.find("s1");
      waits.push((Date.parse(wakeAt) - Date.parse(updatedAt)) / 60_000);
      session.wait(waits.at(-1));
      await session.runtime().work("s1");
    }

    expect(waits).toEqual([0.5, 1, 3, 7]);
  });
});

describe("a session that paused under a newer version", () => {
  async function rolledBack() {
    const { define, paid } = desk(paying);
    const session = sessionOf(define({ version: 2 }));
    const [gate] = (await session.start()).pending;
    session.restart(define());
    return { session, gate, define, paid };
  }

  it("is refused by an older worker, by name, and a newer one takes its requests", async () => {
    const { session, gate, define, paid } = await rolledBack();
    await session.runtime().mailbox.decide({ type: "approve", escalationId: gate.id, by: "dana" });

    await expect(session.runtime().work("s1")).rejects.toThrow(/version 2 of desk.* has version 1/);
    session.restart(define({ version: 2 }));
    expect((await session.runtime().work("s1")).reply).toBe("Paid.");
    expect(await session.events("escalation.withdrawn")).toEqual([]);
    expect(paid).toHaveLength(1);
  });

  it("tells the loser of a race in an older process who won, and leaves the winner's decision", async () => {
    const { session, gate } = await rolledBack();
    await session.runtime().mailbox.decide({ type: "approve", escalationId: gate.id, by: "kim" });

    await expect(session.decide(gate, "approve")).rejects.toThrow(
      /kim.*\. Session s1 paused under version 2/,
    );
    expect(await session.storage.requests.waiting("s1")).toHaveLength(1);
  });

  it("is asked afresh by `resume`, after which an older worker runs it", async () => {
    const { session, gate } = await rolledBack();
    const { pending } = await session.resume();

    expect(pending[0].id).not.toBe(gate.id);
    expect((await session.runtime().work("s1")).pending).toEqual(pending);
  });

  it("can be cancelled and forgotten under the older", async () => {
    const [one, other] = [(await rolledBack()).session, (await rolledBack()).session];
    await other.runtime().forget("s1");

    expect((await one.runtime().cancel("s1")).status).toBe("cancelled");
    expect((await other.runtime().read("s1")).dropped).toBe("forgotten");
  });

  it("is run by an older worker once it waits for nobody", async () => {
    const { session, gate, define } = await rolledBack();
    session.restart(define({ version: 2 }));
    await session.decide(gate, "approve");
    session.restart(define());

    expect((await session.runtime().work("s1")).status).toBe("done");
  });
});

describe("a role's deadline", () => {
  it("sends a handoff again that was not acked in time, as after a long outage", async () => {
    const { storage, crashWhen, recover } = crashing();
    const session = sessionOf(desk(() => ({ reply: "Here." })).define(), { storage });
    crashWhen((events) => Array.isArray(events) && events.some(({ type }) => type === "handoff.sent"));
    await expect(session.start()).rejects.toThrow("crashed");
    recover();
    session.wait(6);

    expect((await session.resume()).reply).toBe("Here.");
    expect(await session.events("handoff.refused")).toMatchObject([{ check: "authority_valid" }]);
    expect((await session.envelopes()).map(({ trigger }) => trigger)).toEqual(["first_try", "retry"]);
  });

  it("sends it again if the receiver hangs, and drops what the old receiver returns late", async () => {
    let release = (_) => {};
    const hanging = () => new Promise((resolve) => (release = resolve));
    const second = () => {
      release({ ...proposing(99), reply: "Late." });
      return { reply: "In time." };
    };
    const session = sessionOf(desk(inOrder(hanging, second), { limits: { returnWithin: "0.2s" } }).define());

    expect(await session.start()).toMatchObject({ status: "done", reply: "In time.", pending: [] });
    expect(await session.events("setback.routed")).toMatchObject([
      { failure: "stale_handoff", remedy: "retry" },
    ]);
  });

  it("ends at a person if every receiver hangs", async () => {
    const never = () => new Promise(() => {});
    const session = sessionOf(desk(never, { limits: { returnWithin: "0.01s" } }).define());

    expect((await session.start()).pending).toMatchObject([
      { question: expect.stringContaining("within 0.01s") },
    ]);
  });
});

describe("a change while a session is paused", () => {
  it.each([
    ["policy", { policy: { version: "2", rules: [] } }],
    ["workflow", { version: 2 }],
  ])("of the %s's version has the approval asked afresh at the next touch", async (_, change) => {
    const { define, paid } = desk(paying);
    const session = sessionOf(define());
    const [first] = (await session.start()).pending;
    session.restart(define(change));

    expect((await session.runtime().question(first.id)).lapsed).toContain("is now 2");
    const [second] = (await session.resume()).pending;
    expect(second.id).not.toBe(first.id);
    await expect(session.decide(first, "approve")).rejects.toThrow("withdrawn");
    await session.decide(second, "approve");
    expect(paid).toHaveLength(1);
  });

  it("of version has any other question asked again, saying what changed", async () => {
    const { define } = desk(() => ({ outcome: "failed", failure: "needs_judgement" }));
    const session = sessionOf(define());
    const [first] = (await session.start()).pending;
    session.restart(define({ version: 2 }));

    await expect(session.decide(first, "answer", { text: "Go on." })).rejects.toThrow("asked again");
    const [second] = await session.runtime().inbox();
    expect(second.envelope.openRisks).toEqual(["Since this was first asked, workflow version 1 is now 2."]);
  });

  it("that renames the role goes to a person, who can name the new one", async () => {
    const { define, paid } = desk(paying);
    const session = sessionOf(define());
    await session.start();
    session.restart(define({ version: 2 }, "cashier"));
    const [stuck] = (await session.resume()).pending;

    expect(stuck).toMatchObject({ reason: "stuck", question: expect.stringContaining("clerk") });
    const [gate] = (await session.decide(stuck, "take_over", { next: "cashier" })).pending;
    await session.decide(gate, "approve");
    expect(paid).toHaveLength(1);
  });

  it("that renames a role in the middle of its handoff loses no session", async () => {
    const { storage, crashWhen, recover } = crashing();
    const { define } = desk(paying);
    const session = sessionOf(define(), { storage });
    crashWhen((events) => Array.isArray(events) && events.some(({ type }) => type === "handoff.sent"));
    await expect(session.start()).rejects.toThrow("crashed");
    recover();
    session.restart(define({ version: 2 }, "cashier"));

    expect((await session.resume()).pending).toMatchObject([{ reason: "stuck" }]);
  });

  it("in which evidence expires has the role look again, however often, and a person decide", async () => {
    const { session, paid } = restingOnBalance("1h");
    const ids = [(await session.start()).pending[0].id];
    for (let round = 0; round < 4; round += 1) {
      session.wait(61);
      const { pending } = await session.resume();
      expect(pending).toMatchObject([{ reason: "approval" }]);
      ids.push(pending[0].id);
    }

    expect(new Set(ids).size).toBe(5);
    expect(paid).toEqual([]);
  });

  it("in which a slow effect reports back settles the doubt, whatever a person then says", async () => {
    const { define } = desk(paying, {}, { run: () => Promise.reject(new Error("timed out")) });
    const session = sessionOf(define());
    const [doubt] = (await session.decide((await session.start()).pending[0], "approve")).pending;
    await session.storage.claims.settle(doubt.effect.id, "paid after all");

    await expect(session.decide(doubt, "answer", { happened: false })).rejects.toThrow("has since reported");
    expect(await session.resume()).toMatchObject({ status: "done", reply: "Paid." });
  });
});
