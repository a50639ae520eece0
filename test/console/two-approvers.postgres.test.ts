import { expect, test } from "vitest";
import { commandLine, failure } from "../cli/baton.js";
import { freshDatabaseUrl } from "../fixtures/databases.js";
import { outboxOf } from "../fixtures/outbox.js";
import { projectWith } from "../fixtures/project.js";
import { client, running } from "./baton-process.js";
import { tokenOf } from "./console-of.js";

const LAPTOPS = "Please order 30 laptops on quote Q-7342, charged to cost centre CC-415.";
const APPROVE = { type: "approve" };

test("two approvers hold under races between two servers, and on the command line", async () => {
  const env = {
    BATON_DATA_DIR: await projectWith({}),
    DATABASE_URL: await freshDatabaseUrl(),
    BATON_APPROVERS: JSON.stringify(["dana", "lee", "kim"].map((name) => ({ name, token: tokenOf(name) }))),
  };
  const servers = await Promise.all([0, 1].map(() => running(env, "serve", "--port", "0")));
  const at = (server, name) => client(servers[server].url, { Authorization: `Bearer ${tokenOf(name)}` });
  const api = at(0, "dana");
  const start = (sessionId) =>
    api("/sessions", { workflow: "procurement", sessionId, messages: [{ role: "user", content: LAPTOPS }] });
  const open = async (sessionId) => (await api(`/sessions/${sessionId}`)).body.pending[0];
  /** Sends two decisions at once, one to each server, and gives their statuses. */
  const race = ({ id }, ...decisions) =>
    Promise.all(
      decisions.map(
        async ([name, body], server) => (await at(server, name)(`/questions/${id}/decision`, body)).status,
      ),
    );
  const ordered = () => outboxOf(env.BATON_DATA_DIR).map(({ args }) => args.quantity);

  await start("twice");
  expect((await race(await open("twice"), ["dana", APPROVE], ["dana", APPROVE])).sort()).toEqual([200, 409]);
  expect(await race(await open("twice"), ["dana", APPROVE], ["dana", APPROVE])).toEqual([403, 403]);
  expect(ordered()).toEqual([]);
  expect((await race(await open("twice"), ["lee", APPROVE], ["kim", APPROVE])).sort()).toEqual([200, 409]);
  expect(ordered()).toEqual([30]);

  // Either the approval wins and the order goes out as it was, or the edit wins and nothing does.
  await start("edited");
  await race(await open("edited"), ["dana", APPROVE]);
  const edit = { type: "edit", args: { quantity: 40 } };
  const statuses = await race(await open("edited"), ["lee", APPROVE], ["kim", edit]);
  expect(statuses.toSorted()).toEqual([200, 409]);
  const before = statuses[0] === 200 ? [30, 30] : [30];
  expect(ordered()).toEqual(before);

  const { baton, json } = await commandLine(env);
  const [first] = (await start("typed")).body.pending;
  const [{ id }] = (await json("decide", first.id, "edit", "--set", "quantity=35", "--as", "dana")).pending;
  expect(await baton("decide", id, "approve", "--as", "dana", "--json")).toEqual(failure(1, /someone else/));
  await json("decide", id, "approve", "--as", "lee");
  expect(ordered()).toEqual([...before, 35]);
  expect((await baton("audit", "typed")).stdout).toContain("approved by dana and lee");
  for (const server of servers) expect(await server.stop()).toEqual({ code: 0, stderr: "" });
});
