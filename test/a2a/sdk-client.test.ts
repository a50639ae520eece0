import { once } from "node:events";
import { ListTasksRequest, TaskState } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { offerAgents } from "../../src/a2a/offers.js";
import { HANDOFF_EXTENSION, textIn, WITHDRAWAL } from "../../src/a2a/wire.js";
import { until } from "../fixtures/until.js";
import { saying, served } from "./served.js";

test("anyone may read the card, and nobody may send without a credential", async () => {
  const remote = await served(undefined, { offer: { description: "Pays." } });
  const client = await new ClientFactory().createFromUrl(`${remote.url}/`);

  expect(await client.getAgentCard()).toMatchObject({ name: "payouts", description: "Pays." });
  await expect(client.sendMessage(saying("Pay me."))).rejects.toThrow(/401/);
  expect(await remote.sessions()).toEqual([]);
});

test("a task is working while staff decide, no message can decide it, and then it completes", async () => {
  const remote = await served();
  const client = await remote.clientOf("shop");
  const { id, status } = await client.sendMessage(saying("Pay me."));

  expect(status.state).toBe(TaskState.TASK_STATE_WORKING);
  expect(textIn(status.message.parts)).toBe("Your request is waiting for a member of staff.");
  await expect(client.sendMessage(saying("approve", { taskId: id }))).rejects.toThrow(/asked for nothing/);

  await remote.decide("approve");
  const done = await client.getTask({ id });
  expect(done.status.state).toBe(TaskState.TASK_STATE_COMPLETED);
  expect(textIn(done.artifacts[0].parts)).toBe("Paid.");
  await expect(client.cancelTask({ id })).rejects.toThrow(/has ended/);
});

test("the trusted context comes from the credential, whatever the message says", async () => {
  const remote = await served((_, { context }) => ({ reply: context.account }), {
    context: z.object({ account: z.string() }),
    offer: { context: ({ name }) => ({ account: name }) },
  });
  const claim = { context: { account: "rival" } };
  const request = saying("", { parts: [{ text: "Hello." }, { data: claim }], metadata: claim });
  const task = await (await remote.clientOf("shop")).sendMessage({ ...request, metadata: claim });

  expect(textIn(task.artifacts[0].parts)).toBe("shop");
});

test("one caller cannot read, list, answer or cancel another's task", async () => {
  const remote = await served();
  const { id, contextId } = await (await remote.clientOf("shop")).sendMessage(saying("Pay me."));
  const rival = await remote.clientOf("rival");

  await expect(rival.getTask({ id })).rejects.toThrow(/no task/);
  await expect(rival.cancelTask({ id })).rejects.toThrow(/no task/);
  await expect(rival.sendMessage(saying("yes", { taskId: id }))).rejects.toThrow(/no task/);
  expect((await rival.listTasks(ListTasksRequest.fromJSON({ contextId }))).tasks).toEqual([]);
});

test("one message id starts one task, however often and however fast it comes", async () => {
  const remote = await served();
  const client = await remote.clientOf("shop");
  const request = saying("Pay me.");
  const tasks = await Promise.all([1, 2, 3].map(() => client.sendMessage(request)));
  tasks.push(await client.sendMessage(request));

  expect(new Set(tasks.map(({ id }) => id)).size).toBe(1);
  expect(await remote.runtime.inbox()).toHaveLength(1);
});

test("a caller whose context is slow to come holds up no other caller", async () => {
  const slow = { release: undefined };
  const context = ({ name }) =>
    name === "shop" ? new Promise((resolve) => Object.assign(slow, { release: resolve })) : {};
  const remote = await served(undefined, { offer: { context } });
  const held = (await remote.clientOf("shop")).sendMessage(saying("Pay me."));
  await until(() => slow.release);

  const { status } = await (await remote.clientOf("rival")).sendMessage(saying("Pay me."));
  slow.release({});
  await held;

  expect(status.state).toBe(TaskState.TASK_STATE_WORKING);
});

test("a message that arrives together with its withdrawal starts nothing", async () => {
  const run = vi.fn(() => ({ reply: "Done." }));
  const remote = await served(run);
  const client = await remote.clientOf("shop");
  const same = { messageId: "m1", contextId: "c1" };
  const withdrawal = saying("", { ...same, extensions: [HANDOFF_EXTENSION], parts: [WITHDRAWAL] });

  await client.sendMessage({ ...withdrawal, configuration: { returnImmediately: true } });
  const task = await client.sendMessage(saying("Pay.", same));

  expect(task.status.state).toBe(TaskState.TASK_STATE_CANCELED);
  expect(run).not.toHaveBeenCalled();
});

test("a caller's own data withdraws nothing", async () => {
  const client = await (await served(() => ({ reply: "Done." }))).clientOf("shop");
  const task = await client.sendMessage(saying("", { parts: [{ data: { withdrawn: true } }] }));

  expect(task.status.state).toBe(TaskState.TASK_STATE_COMPLETED);
});

test("cancelling a running task stops its role", async () => {
  let signal: AbortSignal;
  const remote = await served((_, kit) => {
    signal = kit.signal;
    return once(signal, "abort");
  });
  const client = await remote.clientOf("shop");
  const { id } = await client.sendMessage(saying("Pay me.", {}, { returnImmediately: true }));
  await until(() => signal);

  expect((await client.cancelTask({ id })).status.state).toBe(TaskState.TASK_STATE_CANCELED);
  expect(signal.aborted).toBe(true);
});

test.each([
  [{ parts: [] }, /must not be empty/],
  [{ messageId: "" }, /The messageId/],
  [{ contextId: "a.b" }, /The contextId/],
  [{ parts: [{ raw: "AAAA" }] }, /no files/],
  [{ parts: [{ data: { envelope: { handoffVersion: 1 } } }] }, /The envelope/],
])("a message with %j is refused, and starts nothing", async (message, error) => {
  const remote = await served();

  await expect((await remote.clientOf("shop")).sendMessage(saying("Hi.", message))).rejects.toThrow(error);
  expect(await remote.sessions()).toEqual([]);
});

test("a body over the limit is refused", async () => {
  const { url } = await served();
  const body = "x".repeat(17 * 2 ** 20);

  expect((await fetch(url, { method: "POST", body, headers: { Authorization: "Bearer shop" } })).status).toBe(
    413,
  );
});

test("nothing is offered unless it is asked for, and a mistyped offer is named", async () => {
  expect(await offerAgents()).toBeUndefined();
  await expect(offerAgents([], { payouts: { contxt: {} } })).rejects.toThrow(/a2a: payouts.*contxt/);
});

test("opens nothing of the HTTP API to a caller who may only delegate", async () => {
  const { url } = await served();
  const statusFor = async (token) =>
    (await fetch(new URL("/api/sessions", url), { headers: { Authorization: `Bearer ${token}` } })).status;

  expect([await statusFor("shop"), await statusFor("reader")]).toEqual([403, 200]);
});
