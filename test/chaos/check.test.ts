import { expect, test } from "vitest";
import { faultsOf } from "./check.js";

const approval = (escalationId, by) => ({ type: "approve", escalationId, by });
const event = (type, payload = {}, sequence = 1) => ({ type, payload, sequence });
const accepted = [approval("q1", "ana"), approval("q2", "ben")];
const events = [
  ...accepted.map((decision) => event("decision.made", { decision })),
  event("effect.settled", { effect: { status: "done" } }),
];
const paid = {
  id: "c1",
  plan: { id: "c1", workflow: "payout", effect: "wire", amount: 500 },
  status: "done",
  events,
  accepted,
  paid: 1,
  steps: [
    { step: "past precondition", pid: 1, at: 10 },
    { step: "before-effect", pid: 1, at: 20 },
  ],
};
const cancelled = (stored, returned) => ({ status: "cancelled", cancelled: { stored, returned } });

test("a session that two people approved and that was paid once has no fault, even if it is then cancelled", () => {
  expect(faultsOf(paid)).toEqual([]);
  expect(faultsOf({ ...paid, ...cancelled(30, 40) })).toEqual([]);
});

test.each([
  ["is stuck as waiting", { status: "waiting" }],
  ["is stuck as done", { ...cancelled(30, 40), status: "done" }],
  ["has a broken chain: altered", { problem: "altered" }],
  ["was paid 2 times", { paid: 2 }],
  ["was approved and not paid, and nobody was asked", { paid: 0 }],
  ["has a ledger that disagrees with the outbox", { paid: 0 }],
  ["ran with 0 of 2 approvers", { accepted: [] }],
  ["ran with 1 of 2 approvers", { accepted: [approval("q1", "ana"), approval("q2", "ana")] }],
  ["had two winning decisions", { accepted: [approval("q1", "ana"), approval("q1", "ben")] }],
  ["has a ledger that names other decisions", { events: events.slice(1) }],
  ["has a doubled event", { events: [event("effect.proposed"), event("effect.proposed")] }],
  ["started its effect after its cancellation", cancelled(5, 40)],
  ["started its effect after its cancellation", cancelled(Infinity, 15)],
  [
    "handed off after its cancellation",
    { events: [event("session.cancelled"), event("handoff.sent", {}, 2)] },
  ],
])("the check finds a session that %s", (fault, changes) => {
  expect(faultsOf({ ...paid, ...changes })).toContain(`c1 ${fault}`);
});

test("the check finds a remote task that was doubled, or that outlived its caller's cancellation", () => {
  const plan = { ...paid.plan, workflow: "desk" };
  const caller = { ...paid, plan };
  const task = { ...caller, id: "t1" };
  const gone = cancelled(30, 40);

  expect(faultsOf(caller, [task])).toEqual([]);
  expect(faultsOf(caller, [task, task])).toEqual(["c1 set off 2 remote tasks"]);
  expect(faultsOf({ ...caller, ...gone }, [{ ...task, ...gone, status: "waiting" }])).toEqual([
    "c1's t1 is stuck as waiting",
  ]);
});
