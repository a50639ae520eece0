import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandLine } from "../cli/baton.js";
import { client, running } from "../console/baton-process.js";
import { PAYOUTS_CONFIG } from "../console/payouts-config.js";
import { freshDataDir } from "../fixtures/databases.js";

const SHOP = "shop-0123456789-0123456789";
const STAFF = "staff-0123456789-0123456789";

test("two Batons hand off across processes and a crash, pay once, and name each other in their ledgers", async () => {
  const accounts = [
    { name: "shop", token: SHOP, may: ["delegate"] },
    { name: "fin", token: STAFF },
  ];
  const env = { BATON_DATA_DIR: await freshDataDir(), BATON_APPROVERS: JSON.stringify(accounts) };
  await writeFile(join(env.BATON_DATA_DIR, "baton.config.ts"), PAYOUTS_CONFIG);
  const serve = (port) => running(env, "serve", "--a2a", "payouts", "--port", port);
  const first = await serve("0");
  const as = (token) => client(first.url, { Authorization: `Bearer ${token}` });

  const { cwd, json } = await commandLine({ BATON_DATA_DIR: await freshDataDir() });
  const workflow = `frontDesk("${first.url}/api/a2a/payouts", "${SHOP}")`;
  const example = await readFile("examples/remote-role.ts", "utf8");
  await writeFile(join(cwd, "baton.config.ts"), `${example}\nexport default { workflows: [${workflow}] };`);
  await writeFile(join(cwd, "ask.json"), JSON.stringify([{ role: "user", content: "Please pay me." }]));

  const waiting = await json("run", "front-desk", "ask.json");
  expect(waiting).toMatchObject({ status: "waiting", pending: [{ failure: "needs_judgement" }] });

  await first.stop("SIGKILL");
  const second = await serve(new URL(first.url).port);
  const [question, ...others] = (await as(STAFF)("/inbox")).body.items;
  const approve = (token) => as(token)(`/questions/${question.id}/decision`, { type: "approve" });
  expect(others).toEqual([]);
  expect((await approve(SHOP)).status).toBe(403);
  expect((await approve(STAFF)).status).toBe(200);

  const done = await json("decide", waiting.pending[0].id, "approve", "--as", "dana");
  expect(done.status).toBe("done");

  const theirs = (await as(STAFF)(`/sessions/${question.sessionId}/audit`)).body.events;
  const ours = (await json("audit", waiting.sessionId)).events;
  expect(theirs[0].payload.request.id).toContain(`${waiting.sessionId}/h1`);
  expect(ours.findLast(({ type }) => type === "handoff.returned").payload.packet.summary).toContain(
    `task ${question.sessionId}: It is done. Effects: pay done. Handoffs: h1.`,
  );
  expect(await second.stop()).toEqual({ code: 0, stderr: "" });
});
