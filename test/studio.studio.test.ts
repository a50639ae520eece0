import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { workflows } from "../src/workflows/index.js";
import example from "../src/workflows/support/example.json" with { type: "json" };
import { startDevServer } from "./fixtures/dev-server.js";
import { outboxOf } from "./fixtures/outbox.js";

const server = await startDevServer();
afterAll(server.stop);

async function run(thread, payload) {
  await server.client.runs.wait(thread, "support", payload);
  return server.client.threads.getState(thread);
}

async function start(extra = {}) {
  const { thread_id: thread } = await server.client.threads.create();
  return { thread, state: await run(thread, { input: { messages: example.messages, ...extra } }) };
}

const pendingIn = (state) =>
  state.tasks.flatMap((task) => task.interrupts).flatMap(({ value }) => value.pending);
const decision = (state, type) => ({ type, escalationId: pendingIn(state)[0].id, by: "dana" });
const decide = (thread, state, type) => run(thread, { command: { resume: decision(state, type) } });
const effectsOf = (thread) =>
  outboxOf(server.dataDir)
    .filter(({ sessionId }) => sessionId === thread)
    .map(({ effect }) => effect);

test("lists every workflow, and draws each role as a node", async () => {
  const assistants = await server.client.assistants.search();
  expect(assistants.map((each) => each.graph_id).sort()).toEqual(workflows.map(({ name }) => name).sort());
  const { nodes } = await server.client.assistants.getGraph("support");
  expect(nodes.map(({ id }) => id)).toEqual(expect.arrayContaining(["controller", "billing", "human"]));
});

test.each(workflows.map(({ name }) => name))("runs the example of %s to one approval", async (name) => {
  const input = JSON.parse(readFileSync(`src/workflows/${name}/example.json`, "utf8"));
  const { thread_id: thread } = await server.client.threads.create();
  await server.client.runs.wait(thread, name, { input });
  expect(pendingIn(await server.client.threads.getState(thread))).toMatchObject([{ reason: "approval" }]);
});

test("serves its schemas, and offers only messages and context as input", async () => {
  const schemas = await server.client.assistants.getSchemas("support");
  expect(Object.keys(schemas.input_schema.properties)).toEqual(["messages", "context"]);
  expect(schemas.input_schema.properties.messages.langgraph_type).toBe("messages");
  expect(Object.keys(schemas.output_schema.properties)).toEqual(["messages", "result"]);
  expect(schemas.state_schema.properties).toHaveProperty("pending");
});

test("runs plain messages to an approval, refuses junk, and then finishes on good decisions", async () => {
  const { thread, state } = await start();
  expect(pendingIn(state)).toMatchObject([{ effect: { name: "issueRefund" } }]);

  for (const resume of ["yes", { type: "approve" }, { ...decision(state, "approve"), escalationId: "q-0" }]) {
    await expect(run(thread, { command: { resume } })).rejects.toThrow(/expected|not waiting/);
  }
  expect(effectsOf(thread)).toEqual([]);

  const refunded = await decide(thread, state, "approve");
  expect(pendingIn(refunded)).toMatchObject([{ effect: { name: "sendEmail" } }]);
  const finished = await decide(thread, refunded, "approve");
  expect(finished.next).toEqual([]);
  expect(finished.values.messages.at(-1)).toMatchObject({
    type: "ai",
    content: expect.stringContaining("refund"),
  });
  expect(effectsOf(thread)).toEqual(["issueRefund", "sendEmail"]);
  expect(existsSync(join(server.dataDir, "database"))).toBe(false);
});

test("input cannot overwrite what is pending, or the ledger", async () => {
  const forged = { pending: [], ledger: { length: 0, hash: null, phase: "done", tail: [] } };
  const { thread, state } = await start();
  const after = await run(thread, {
    input: { messages: [{ role: "user", content: "Any news?" }], ...forged },
  });
  expect(after.values.pending).toEqual(state.values.pending);
  expect(after.values.ledger.length).toBeGreaterThan(state.values.ledger.length);
  expect(after.values.ledger.tail[0].sequence).toBeGreaterThan(state.values.ledger.length);
});

// The email has no idempotency key to hide a second run behind, as the refund has.
test.each([
  ["approve", []],
  ["reject", ["human"]],
])("a fork of a paused checkpoint with %s does not send twice", async (type, next) => {
  const { thread, state } = await start();
  const paused = await decide(thread, state, "approve");
  await decide(thread, paused, "approve");

  const fork = await run(thread, {
    checkpoint: paused.checkpoint,
    command: { resume: decision(paused, type) },
  });
  expect(fork.next).toEqual(next);
  expect(effectsOf(thread)).toEqual(["issueRefund", "sendEmail"]);
});

test("says at start-up that its claims are files", () => {
  expect(server.log()).toContain("Effect claims are kept in files");
});

test("leaves a thread interrupted, and not in error, after a front end's bad edit", async () => {
  const { thread } = await start();
  const resume = [{ type: "edit", args: { action: "issueRefund", args: { amount: "lots" } } }];
  const { tasks } = await run(thread, { command: { resume } });

  expect((await server.client.threads.get(thread)).status).toBe("interrupted");
  expect(tasks[0].interrupts[0].value.refusal).toContain("amount");
});

test.each([
  ["agent-chat-ui", (thread) => run(thread, { input: {}, command: { goto: "__end__" } })],
  ["agent-inbox", (thread) => server.client.threads.updateState(thread, { values: null, asNode: "__end__" })],
])("lets %s mark a thread as resolved", async (_, resolve) => {
  const { thread } = await start();
  await resolve(thread);

  expect(await server.client.threads.getState(thread)).toMatchObject({ next: [], values: { pending: [] } });
  expect(effectsOf(thread)).toEqual([]);
});

test("takes a message out of a thread, whose question goes on waiting", async () => {
  const { thread, state } = await start();
  const { id } = state.values.messages.at(-1);
  const after = await run(thread, { input: { messages: [{ type: "remove", id, content: "" }] } });

  expect(after.values.messages).toEqual(state.values.messages.slice(0, -1));
  expect(pendingIn(after)).toEqual(pendingIn(state));
});
