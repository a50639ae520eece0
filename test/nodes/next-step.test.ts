import { expect, it } from "vitest";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { apply, CHANNELS } from "../../src/contracts/session.js";
import { newTask } from "../../src/contracts/task.js";
import { nextStep } from "../../src/nodes/next-step.js";
import { payment } from "../fixtures/team.js";

const workflow = defineWorkflow({
  name: "desk",
  roles: { clerk: { purpose: "Pay.", proposes: [payment().pay] } },
});
const empty = Object.fromEntries(Object.entries(CHANNELS).map(([name, { initial }]) => [name, initial()]));
/** The second turn of a session, whose message has been routed. */
const routed = apply(empty, { turn: { number: 2, isRouted: true } });

const task = (status, more = {}) =>
  newTask({ role: "clerk", goal: "Pay.", why: "", turn: 2, status, ...more });
const ready = task({ is: "ready" });
const failed = task({ is: "failed", setback: {} });
const blocked = (on, more = {}, fields = {}) => task({ is: "blocked", on, ...more }, fields);
const onEffect = blocked("effects", { effectIds: ["e1"] });
const onFinder = blocked("role", { role: "finder" });
const finder = (status) => task(status, { role: "finder" });
const effect = (status, gate = "staff", workflowVersion = 1) => ({
  id: "e1",
  name: "pay",
  status,
  gate,
  restsOn: { policyVersion: "1", workflowVersion, facts: [], draft: null },
});
const question = (turn) => ({ id: "q1", envelope: { sessionId: "s", runId: `s/${turn}` } });
const reply = (assumes) => ({ text: "Paid.", status: "waiting", assumes });
const unrouted = { isRouted: false };
const beingRead = { confirmation: { effectIds: ["e1"], isBeingRead: true } };

it.each([
  ["nothing is to do", {}, "route"],
  [
    "a task has failed, beside an approved effect",
    { tasks: [failed], effects: [effect("approved")] },
    "remedy",
  ],
  ["a pending effect is void", { effects: [effect("pending", "staff", 0)], turn: unrouted }, "withdraw_void"],
  [
    "an effect is approved, beside a new message",
    { effects: [effect("approved")], turn: unrouted },
    "execute",
  ],
  ["a message is new, beside a ready task", { tasks: [ready], turn: unrouted }, "route"],
  ["a task is ready, beside a question for staff", { tasks: [ready], pending: [question(2)] }, "hand_off"],
  ["a task's effect has ended", { tasks: [onEffect], effects: [effect("rejected")] }, "hand_off"],
  [
    "a task's effect waits for staff",
    { tasks: [onEffect], effects: [effect("pending")], pending: [question(2)] },
    "reply",
  ],
  [
    "a task's effect is in doubt",
    { tasks: [onEffect], effects: [effect("in_doubt")], pending: [question(1)] },
    "reply",
  ],
  [
    "a task's effect waits for the user",
    { tasks: [onEffect], effects: [effect("pending", "user")] },
    "reply",
  ],
  [
    "the user's answer is still to be read",
    { tasks: [ready], effects: [effect("pending", "user")], turn: beingRead },
    "hand_off",
  ],
  [
    "it was read, and confirmed nothing",
    { effects: [effect("pending", "user")], turn: beingRead },
    "withdraw_unconfirmed",
  ],
  ["the role that a task waits for is done", { tasks: [onFinder, finder({ is: "done" })] }, "hand_off"],
  [
    "that role is done, but the turn has asked staff something",
    { tasks: [onFinder, finder({ is: "done" })], pending: [question(2)] },
    "reply",
  ],
  [
    "that role is stuck",
    { tasks: [onFinder, finder({ is: "blocked", on: "escalation" })], pending: [question(2)] },
    "reply",
  ],
  [
    "two roles wait for each other",
    { tasks: [onFinder, finder({ is: "blocked", on: "role", role: "clerk" })] },
    "hand_off",
  ],
  ["staff have no question left", { tasks: [blocked("staff")] }, "hand_off"],
  ["the turn has its ending", { tasks: [blocked("user")], turn: { ending: { status: "done" } } }, "reply"],
  [
    "an earlier turn's question is open",
    { tasks: [blocked("staff", {}, { turn: 1 })], pending: [question(1)] },
    "route",
  ],
  [
    "a task of this turn runs into that question",
    { tasks: [blocked("staff")], pending: [question(1)] },
    "reply",
  ],
  [
    "the user has been told of the wait",
    { pending: [question(2)], turn: { isAnswered: true } },
    "ask_person",
  ],
  [
    "held words have come true during the wait",
    {
      effects: [effect("done")],
      pending: [question(2)],
      turn: { isAnswered: true, replies: [reply(["e1"])] },
    },
    "reply",
  ],
  [
    "held words still assume an effect",
    {
      effects: [effect("pending")],
      pending: [question(2)],
      turn: { isAnswered: true, replies: [reply(["e1"])] },
    },
    "ask_person",
  ],
])("when %s", (_, update, expected) => {
  expect(nextStep(apply(routed, update), workflow, "2026-03-01T09:00:00.000Z").do).toBe(expected);
});

it("hands off every task that can start, and lets a held one wait for those that are ready", () => {
  const tasks = [blocked("staff"), ready, onFinder, finder({ is: "ready" }), blocked("user")];

  expect(nextStep(apply(routed, { tasks }), workflow, "").tasks).toEqual([ready, tasks[3]]);
});
