import { ListTasksRequest, TaskState } from "@a2a-js/sdk";
import { expect, test } from "vitest";
import { connect } from "../../src/a2a/client/connect.js";
import { client, running } from "../console/baton-process.js";
import { PAYOUTS_CONFIG } from "../console/payouts-config.js";
import { freshDatabaseUrl } from "../fixtures/databases.js";
import { projectWith } from "../fixtures/project.js";
import { until } from "../fixtures/until.js";
import { callerOf, saying } from "./served.js";

const SHOP = "shop-0123456789-0123456789";
const STAFF = "staff-0123456789-0123456789";

/** The clerk asks the user a question before it proposes the payment. */
const CONFIG = PAYOUTS_CONFIG.replace(
  "run: () => (",
  'run: ({ answer }) => !answer ? { outcome: "needs_input", reply: "Which account?" } : (',
);

/** Starts the servers and workers of one database and one queue. */
async function deployment() {
  const env = {
    BATON_DATA_DIR: await projectWith({ "baton.config.ts": CONFIG }),
    DATABASE_URL: await freshDatabaseUrl(),
    BATON_APPROVERS: JSON.stringify([
      { name: "shop", token: SHOP, may: ["delegate"] },
      { name: "fin", token: STAFF },
    ]),
  };
  async function serve() {
    const server = await running(env, "serve", "--a2a", "payouts", "--port", "0", "--queue");
    const url = `${server.url}/api/a2a/payouts`;
    const agent = (await connect({ url: new URL(url), token: SHOP }, undefined)).client;
    return { ...server, url, agent, staff: client(server.url, { Authorization: `Bearer ${STAFF}` }) };
  }
  return { serve, work: () => running(env, "worker", "--sweep", "1s") };
}

test("a worker runs a task that asks the user, waits for staff and pays once", async () => {
  const { serve, work } = await deployment();
  const [server, worker] = [await serve(), await work()];
  const caller = callerOf(server.url, { token: SHOP, waitForStaff: "5m" });

  expect((await caller.begin()).reply).toBe("Which account?");
  const answered = caller.send("Savings.");
  const { id, sessionId } = await until(async () => (await server.staff("/inbox")).body.items[0]);
  await server.staff(`/questions/${id}/decision`, { type: "approve" });

  expect(await answered).toMatchObject({ status: "done" });
  const { events } = (await server.staff(`/sessions/${sessionId}/audit`)).body;
  expect(events.filter(({ type }) => type === "effect.settled")).toMatchObject([
    { payload: { effect: { outcome: "250 paid by process worker" } } },
  ]);
  for (const each of [server, worker]) expect(await each.stop()).toEqual({ code: 0, stderr: "" });
});

test("a task that no worker has taken is submitted, and once cancelled it runs no role", async () => {
  const { agent, staff } = await (await deployment()).serve();
  const { id, status } = await agent.sendMessage(saying("Pay me."));

  expect(status.state).toBe(TaskState.TASK_STATE_SUBMITTED);
  expect((await agent.cancelTask({ id })).status.state).toBe(TaskState.TASK_STATE_CANCELED);
  const { events } = (await staff(`/sessions/${id}/audit`)).body;
  expect(events.map(({ type }) => type)).not.toContain("handoff.sent");
});

test("two servers that get a context's messages together give each message one task of its own", async () => {
  const { serve } = await deployment();
  const agents = [(await serve()).agent, (await serve()).agent];
  const requests = [1, 2, 3, 4, 5, 6].map((number) => saying(`Pay ${number}.`, { contextId: "c" }));

  const sent = await Promise.all([
    Promise.all(requests.map((request) => agents[0].sendMessage(request))),
    Promise.all(requests.toReversed().map((request) => agents[1].sendMessage(request))),
  ]);

  const [first, second] = sent.map((tasks) => tasks.map(({ id }) => id));
  expect(new Set(first).size).toBe(6);
  expect(second.toReversed()).toEqual(first);
  expect((await agents[0].listTasks(ListTasksRequest.fromJSON({ contextId: "c" }))).totalSize).toBe(6);
});
