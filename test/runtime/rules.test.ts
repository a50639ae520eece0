import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, it } from "vitest";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { InputError, RefusedError } from "../../src/contracts/errors.js";
import { closes } from "../../src/ledger/events.js";
import { crashing, payment, sessionOf } from "../fixtures/team.js";

const amount = fc.integer({ min: 1, max: 9 });
const proposal = fc.record({ name: fc.constantFrom("pay", "hold"), args: fc.record({ amount }) });

/** What a role returns, and after how many turns of the event loop, so that branches end in any order. */
const roleReturn = fc.record({
  ticks: fc.nat(3),
  packet: fc.oneof(
    { weight: 5, arbitrary: fc.record({ effects: fc.array(proposal, { minLength: 1, maxLength: 2 }) }) },
    fc.record({ result: fc.boolean(), reply: fc.constant("Noted.") }),
    fc.constantFrom(
      { outcome: "failed", failure: "tool_failure" },
      { outcome: "failed", failure: "needs_judgement" },
      { outcome: "needs_input", missing: ["a reason"], reply: "Why?" },
      { withdraws: ["pay"] },
      { effects: [{ name: "pay", args: { amount: -1 } }] },
    ),
  ),
});

const decision = fc.record({
  /** Counted back from the latest question, so that some are settled already. */
  which: fc.nat(2),
  type: fc.constantFrom("approve", "approve", "edit", "reject", "take_over"),
  amount,
  limit: fc.constantFrom(4, 9, 9),
});

const action = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      decide: fc.array(decision, { minLength: 1, maxLength: 2 }),
      queued: fc.boolean(),
    }),
  },
  { weight: 2, arbitrary: fc.record({ send: fc.constant(true), queued: fc.boolean() }) },
  { weight: 3, arbitrary: fc.record({ crashAfterWrites: fc.nat(16) }) },
  {
    weight: 2,
    arbitrary: fc.record({ effectFault: fc.constantFrom("throws before", "throws after", "dies after") }),
  },
  fc.record({ minutes: fc.constantFrom(10, 70) }),
  fc.record({ deploy: fc.constant(true) }),
);

/** Plays one session, and returns what happened in the world beside what its ledger says. */
async function play(returns, actions) {
  const { storage, crashWhen, recover } = crashing();
  const seen = { ran: [], sent: [], won: [], lost: [] };
  let [calls, people, version, effectFault] = [0, 0, 1, ""];

  const run =
    (name) =>
    (args, { idempotencyKey }) => {
      const fault = effectFault;
      effectFault = "";
      if (fault === "throws before") throw new Error("no route");
      seen.ran.push({ name, args, id: idempotencyKey, version });
      if (fault === "throws after") throw new Error("timed out");
      if (fault === "dies after") crashWhen(() => true);
    };
  const proposes = [
    payment({ amount: (args) => args.amount, run: run("pay") }).pay,
    payment({ name: "hold", idempotent: true, amount: (args) => args.amount, run: run("hold") }).pay,
  ];
  const role = {
    purpose: "Help.",
    proposes,
    async run() {
      const { ticks, packet } = returns[calls++ % returns.length];
      for (let left = ticks; left > 0; left -= 1) await tick();
      return packet;
    },
  };
  const define = () =>
    defineWorkflow({
      name: "desk",
      version,
      limits: { decideWithin: "1h", hops: 6 },
      roles: { one: role, two: role },
      route: ({ after }) => ({ to: after === "message" ? ["one", "two"] : [] }),
      conflict: ({ one, two }) => (one === !two && two !== null ? "they differ" : undefined),
    });
  const session = sessionOf(define(), { storage });

  /** Returns whether it went through. A crash leaves that open, and no other kind of error may come. */
  const attempt = (act) =>
    act().then(
      () => true,
      (error) => {
        if (error instanceof RefusedError || error instanceof InputError) return false;
        if (!/crashed/.test(error.errors?.[0]?.message ?? error.message)) throw error;
        recover();
        return undefined;
      },
    );

  async function decide({ which, type, amount, limit }, queued) {
    const asked = (await storage.ledger.read("s1")).filter((event) => event.type === "escalation.raised");
    const { id, reason, effect } = (asked.at(-1 - which) ?? asked.at(-1))?.payload.escalation ?? {
      id: "q-0",
    };
    const details = { edit: { args: { amount } }, take_over: { reply: "I will see to it." } }[type];
    const happened = seen.ran.some((each) => each.id === effect?.id);
    const given = reason === "in_doubt" ? { type: "answer", happened } : { type, ...details };
    const approver = { name: `person ${++people}`, limit };
    const [runtime, decision] = [session.runtime(), { ...given, escalationId: id, by: approver.name }];
    if (queued) return attempt(() => runtime.mailbox.decide(decision, approver));
    const wentThrough = await attempt(() => runtime.decide(decision, { approver }));
    if (wentThrough !== undefined) seen[wentThrough ? "won" : "lost"].push(approver.name);
    return wentThrough;
  }

  await session.start("Message 0");
  for (const each of actions) {
    if (each.decide) await Promise.all(each.decide.map((one) => decide(one, each.queued)));
    if (each.send) {
      const receipt = await session.runtime().mailbox.send("s1", `Message ${seen.sent.push(1)}`);
      if (!each.queued) await attempt(() => session.runtime().take(receipt));
    }
    if ("crashAfterWrites" in each) {
      let left = each.crashAfterWrites;
      crashWhen(() => left-- <= 0);
    }
    if (each.effectFault) effectFault = each.effectFault;
    if (each.minutes) session.wait(each.minutes);
    if (each.deploy) {
      version += 1;
      session.restart(define());
    }
  }
  recover();
  effectFault = "";
  await session.resume();
  const runtime = session.runtime();
  return {
    ...seen,
    ...(await runtime.audit("s1")),
    view: await runtime.read("s1"),
    inbox: await runtime.inbox(),
  };
}

it("keeps the rules through any order of returns, decisions, messages, deadlines, deployments and crashes", async () => {
  const reached = new Set();
  const property = fc.asyncProperty(
    fc.array(roleReturn, { minLength: 2, maxLength: 6 }),
    fc.array(action, { minLength: 5, maxLength: 10 }),
    async (returns, actions) => {
      const { ran, sent, won, lost, events, problem, view, inbox } = await play(returns, actions);
      const of = (...types) => events.filter(({ type }) => types.includes(type));
      const questions = of("escalation.raised").map(({ payload }) => payload.escalation);
      const closings = ({ id }) => events.filter((event) => closes(event, id));
      for (const { type, payload } of events)
        reached
          .add(type)
          .add(payload.effect?.status)
          .add(payload.expired && "expired");

      // The ledger is whole, and nothing is left stuck.
      expect(problem).toBeNull();
      expect(["waiting", "done", "failed"]).toContain(view.status);
      expect(of("handoff.returned", "handoff.refused").map(({ handoffId }) => handoffId)).toEqual(
        of("handoff.sent").map(({ handoffId }) => handoffId),
      );

      // Every message is taken once, in order.
      expect(view.messages.filter(({ role }) => role === "user").map(({ text }) => text)).toEqual(
        [0, ...sent].map((_, index) => `Message ${index}`),
      );

      // A question is settled once, and callers are told the truth about who settled it.
      expect(questions.filter((each) => closings(each).length > 1)).toEqual([]);
      const open = questions.filter((each) => closings(each).length === 0).map(({ id }) => id);
      expect([inbox, view.pending].map((list) => list.map(({ id }) => id))).toEqual([open, open]);
      const deciders = of("decision.made").map(({ actor }) => actor);
      expect(deciders).toEqual(expect.arrayContaining(won));
      expect(deciders.filter((name) => lost.includes(name))).toEqual([]);

      // An effect runs only as it was approved: in time, within the limit and under the same version.
      for (const { name, args, id, version } of ran) {
        const gate = questions.findLast(({ reason, effect }) => reason === "approval" && effect.id === id);
        const { decision, approver, request } = closings(gate)[0].payload;
        expect(["approve", "edit"]).toContain(decision.type);
        expect(args).toEqual(decision.args ?? { amount: gate.effect.amount });
        expect(args.amount).toBeLessThanOrEqual(approver.limit);
        expect(request.receivedAt < gate.envelope.ackRequiredBefore).toBe(true);
        expect(gate.envelope.authoritySnapshot.workflowVersion).toBe(version);
        if (name === "pay") expect(ran.filter((other) => other.id === id)).toHaveLength(1);
      }

      // What the ledger says of an effect is what happened, unless it says that it does not know.
      const outcomes = new Map(
        of("effect.settled").map(({ payload: { effect } }) => [effect.id, effect.status]),
      );
      for (const [id, status] of outcomes) {
        if (status !== "in_doubt") expect(ran.some((each) => each.id === id)).toBe(status === "done");
      }
      expect(ran.filter(({ id }) => !outcomes.has(id))).toEqual([]);
    },
  );
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 40) });

  expect([...reached]).toEqual(
    expect.arrayContaining([
      "done",
      "in_doubt",
      "rejected",
      "withdrawn",
      "expired",
      "decision.refused",
      "review.failed",
    ]),
  );
});
