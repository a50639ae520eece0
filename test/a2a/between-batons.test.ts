import { setTimeout as sleep } from "node:timers/promises";
import { TaskState } from "@a2a-js/sdk";
import { expect, test, vi } from "vitest";
import { inOrder, proposing } from "../fixtures/team.js";
import { until } from "../fixtures/until.js";
import { callerOf, holdingFirst, losingFirst, served } from "./served.js";

test("while the remote waits for its staff, the caller's staff are told, and looking again repeats nothing", async () => {
  const remote = await served();
  const caller = callerOf(remote.url);

  const first = await caller.begin();
  const second = await caller.decide(first.pending[0], "approve");

  expect(first.pending).toMatchObject([{ failure: "needs_judgement", effect: null }]);
  expect(second.pending[0].question).toContain("waits for its own staff");
  expect(remote.paid).toEqual([]);

  await remote.decide("approve");
  expect(await caller.decide(second.pending[0], "approve")).toMatchObject({ status: "done", reply: "Paid." });
  expect(remote.paid).toEqual([{ amount: 250 }]);
  expect(await remote.sessions()).toHaveLength(1);
});

test("with waitForStaff, the handoff stays open until the remote's staff decide", async () => {
  const remote = await served();
  const running = callerOf(remote.url, { waitForStaff: "5m" }).begin();
  await until(async () => (await remote.runtime.inbox()).length);
  await remote.decide("approve");

  expect(await running).toMatchObject({ status: "done", reply: "Paid." });
});

test("a user who asks for news starts no second task while the first is open", async () => {
  const remote = await served();
  const caller = callerOf(remote.url);
  await caller.begin();

  expect((await caller.send("Any news?")).reply).toContain("waiting for a member of staff");
  expect(await remote.sessions()).toHaveLength(1);
});

test("a later task is told how the last one ended", async () => {
  const remote = await served(({ context }) => ({
    reply: context.includes("ended with: Paid") ? "Again?" : "Paid.",
  }));
  const caller = callerOf(remote.url);
  await caller.begin();

  expect((await caller.send("Please pay me.")).reply).toBe("Again?");
});

test("a no from the remote's staff is a refusal, and not a result", async () => {
  const remote = await served();
  const caller = callerOf(remote.url);
  const { pending } = await caller.begin();
  await remote.decide("reject");

  expect(await caller.decide(pending[0], "approve")).toMatchObject({
    result: {},
    pending: [{ failure: "not_authorised", question: expect.stringContaining("Its staff said no") }],
  });
});

test("the remote's question reaches the user, and the answer reaches the same remote task", async () => {
  const asks = { outcome: "needs_input", reply: "Which account?" };
  const remote = await served(inOrder(asks, ({ answer }) => ({ reply: `Sent to ${answer}` })));
  const caller = callerOf(remote.url);

  expect((await caller.begin()).reply).toBe("Which account?");
  expect((await caller.send("Savings,\nplease")).reply).toBe("Sent to Savings,\nplease");
  expect(await remote.sessions()).toHaveLength(1);
});

test.each([
  ["yes", [{ amount: 250 }]],
  ["no", []],
])("the user's %s settles an effect that the remote lets them confirm", async (answer, paid) => {
  const run = inOrder(proposing(250), { reply: "Left as it was." });
  const remote = await served(run, { effect: { confirmedBy: () => "user" } });
  const caller = callerOf(remote.url);

  expect((await caller.begin("Yes, I want my money.")).reply).toContain("amount: 250");
  expect(remote.paid).toEqual([]);
  await caller.send(answer);
  expect(remote.paid).toEqual(paid);
});

test.each(["SendMessage", "GetTask"])(
  "a lost answer to %s is retried, and the work is done once",
  async (method) => {
    let runs = 0;
    const remote = await served(() => ({ reply: `Run ${++runs}.` }));
    const caller = callerOf(remote.url);
    losingFirst(method);

    expect(await caller.begin()).toMatchObject({ status: "done", reply: "Run 1." });
    expect(await caller.failures()).toEqual(["tool_failure"]);
    expect(await remote.sessions()).toHaveLength(1);
  },
);

test("a missed deadline is a stale handoff, and the retry waits for the same remote task", async () => {
  const remote = await served();
  const caller = callerOf(remote.url, { waitForStaff: "1h", limits: { returnWithin: "1s", attempts: 2 } });
  const { pending } = await caller.begin();

  expect(pending).toMatchObject([{ failure: "stale_handoff" }]);
  expect(await caller.failures()).toEqual(["stale_handoff", "stale_handoff"]);
  expect((await remote.sessions()).length).toBeLessThan(2);
});

test("an envelope whose ack is overdue is refused, and starts nothing", async () => {
  const remote = await served();
  // This session's clock stands in the past.
  const { pending } = await callerOf(remote.url, { limits: { attempts: 1 } }).start();

  expect(pending).toMatchObject([{ failure: "stale_handoff", question: expect.stringContaining("at ack") }]);
  expect(await remote.sessions()).toEqual([]);
});

test("cancelling the caller's session withdraws what the remote's staff were asked", async () => {
  const remote = await served();
  const caller = callerOf(remote.url);
  await caller.begin();
  await caller.runtime().cancel("s1");

  expect(await remote.sessions()).toMatchObject([{ status: "cancelled" }]);
  expect(await remote.runtime.inbox()).toEqual([]);
});

test("a cancellation reaches a task that the remote is still storing", async () => {
  let store: () => void;
  const context = () => new Promise((resolve) => (store = () => resolve({})));
  const remote = await served(undefined, { offer: { context } });
  const caller = callerOf(remote.url);
  const begun = caller.begin();
  await until(() => store);

  const cancelled = caller.runtime().cancel("s1");
  await begun;
  // A cancellation that did not wait for the task would end in this time, having found nothing.
  await Promise.race([cancelled, sleep(500)]);
  store();
  await cancelled;

  expect(await remote.sessions()).toMatchObject([{ status: "cancelled" }]);
});

test("a message that arrives after its cancellation starts nothing", async () => {
  const run = vi.fn(() => proposing(250));
  const remote = await served(run);
  const caller = callerOf(remote.url);
  const held = holdingFirst("SendMessage");
  const begun = caller.begin();
  await until(() => held.deliver);

  await caller.runtime().cancel("s1");
  await begun;
  const { result } = await (await held.deliver()).json();

  expect(result.task.status.state).toBe("TASK_STATE_CANCELED");
  expect(await remote.sessions()).toMatchObject([{ status: "cancelled" }]);
  expect(run).not.toHaveBeenCalled();
});

test("a remote task with an effect in doubt is cancelled, and its staff are still asked", async () => {
  const remote = await served(undefined, { effect: { run: () => Promise.reject(new Error("No line.")) } });
  const caller = callerOf(remote.url);
  await caller.begin();
  await remote.decide("approve");
  await caller.runtime().cancel("s1");

  const [{ sessionId, reason }] = await remote.runtime.inbox();
  const task = await (await remote.clientOf("shop")).getTask({ id: sessionId });
  expect(reason).toBe("in_doubt");
  expect(task.status.state).toBe(TaskState.TASK_STATE_CANCELED);
});

test("a cancellation that does not get through says so, and can be repeated", async () => {
  const remote = await served();
  const caller = callerOf(remote.url);
  await caller.begin();
  losingFirst("ListTasks");

  await expect(caller.runtime().cancel("s1")).rejects.toThrow(/is cancelled, but the work of finance/);
  await caller.runtime().cancel("s1");
  expect(await remote.sessions()).toMatchObject([{ status: "cancelled" }]);
});

test("a task that was cancelled on the remote side goes to staff, and is not started again", async () => {
  const remote = await served();
  const caller = callerOf(remote.url);
  const { pending } = await caller.begin();
  await remote.runtime.cancel((await remote.sessions())[0].sessionId);

  expect((await caller.decide(pending[0], "approve")).pending[0].question).toContain("It was cancelled");
  expect(await remote.sessions()).toHaveLength(1);
});

test.each(["unknown", "reader"])(
  "the token of %s is not authorised, and is not tried again",
  async (token) => {
    const caller = callerOf((await served()).url, { token });
    await caller.begin();

    expect(await caller.failures()).toEqual(["not_authorised"]);
  },
);
