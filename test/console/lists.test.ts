import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { openDatabase, openStorage } from "../../src/runtime/storage/storage.js";
import { freshDataDir } from "../fixtures/databases.js";
import { inOrder, proposing, waves } from "../fixtures/team.js";
import { Script } from "../ledger/ledgers.js";
import { consoleOf, payouts } from "./console-of.js";

const greenIn = ({ html }) =>
  [...html.matchAll(/class="(?:tag|notice) good"[^>]*>([^<]*)/g)].map(([, text]) => text);

const throwing = () => {
  throw new Error("the bank is down");
};

describe("an outcome", () => {
  test.each([
    ["rejected", {}, { type: "reject", reason: "No." }],
    ["failed", { precondition: throwing }, { type: "approve" }],
    ["did not run", {}, { type: "take_over", reply: "I will call you." }],
  ])(
    "that is %s is said so in the list and the timeline, and nothing is green",
    async (outcome, effect, decision) => {
      const { page, api, ask } = consoleOf(payouts({ effect }).workflow);
      const question = await ask();
      await api(`${question}/decision`, decision);

      for (const shown of [
        await page("/sessions"),
        await page(`/sessions/s1?decided=${question.split("/").at(-1)}`),
      ]) {
        expect(shown.text).toContain(`Ended pay ${outcome}`);
        expect(greenIn(shown)).toEqual([]);
      }
    },
  );

  test("is green if its effect took hold", async () => {
    const { page, api, ask } = consoleOf(payouts().workflow);
    await api(`${await ask()}/decision`, { type: "approve" });

    expect(greenIn(await page("/sessions"))).toEqual(["pay done"]);
  });

  test("of a check is its verdict, and that of a step that failed is its failure", async () => {
    const role = {
      returns: z.object({ verdict: z.string() }),
      run: inOrder(throwing, { result: { verdict: "forbidden" } }),
    };
    const { page, start } = consoleOf(payouts({ role }).workflow);
    await start();

    const shown = await page("/sessions/s1");

    expect(shown.html).toContain('class="tag bad">Role error');
    expect(shown.text).toContain("verdict: forbidden");
    expect(greenIn(shown)).toEqual([]);
  });

  test("of a precondition that throws has that for its cause", async () => {
    const { page, api, ask } = consoleOf(payouts({ effect: { precondition: throwing } }).workflow);
    await api(`${await ask()}/decision`, { type: "approve" });

    expect((await page("/failures")).text).toMatch(/Precondition failed, at clerk .*the bank is down/);
  });
});

test("altered, malformed and missing rows of the ledger are named in the lists, and nothing of theirs is shown", async () => {
  const dataDir = await freshDataDir();
  const raised = "type = 'escalation.raised' AND session_id";
  const damage = {
    altered: `UPDATE baton.ledger SET payload = replace(payload::text, 'Run pay', 'Run gift')::json WHERE ${raised} = 'altered'`,
    malformed: `UPDATE baton.ledger SET payload = '{"escalation":5}', at = 'then' WHERE ${raised} = 'malformed'`,
    missing: `DELETE FROM baton.ledger WHERE ${raised} = 'missing'`,
  };
  const role = { run: ({ trigger }) => (trigger === "first_try" ? throwing() : proposing(250)) };
  const { workflow } = payouts({ role });
  const before = consoleOf(workflow, { storage: await openStorage({ dataDir }) });
  for (const sessionId of ["sound", ...Object.keys(damage)])
    await before.runtime().start("payouts", { sessionId, messages: [{ role: "user", content: "Pay." }] });
  await before.storage.close();
  const database = await openDatabase({ dataDir });
  await database.pool.query(
    ["ALTER TABLE baton.ledger DISABLE TRIGGER USER", ...Object.values(damage)].join(";"),
  );
  await database.close();
  const { page, api, storage, runtime } = consoleOf(workflow, { storage: await openStorage({ dataDir }) });
  onTestFinished(storage.close);
  const warned = vi.spyOn(process, "emitWarning").mockReturnValue();

  for (const path of ["/", "/failures"]) {
    const { status, text } = await page(path);
    expect(status).toBe(200);
    for (const id of Object.keys(damage))
      expect(text).toMatch(new RegExp(`ledger of ${id} does not verify.*baton audit ${id}`));
    expect(text).not.toMatch(/gift|ledger of sound|resume/);
  }
  expect((await api("/inbox")).body).toMatchObject({
    items: [{ sessionId: "sound" }],
    unverified: { length: 3 },
  });
  expect((await api("/failures")).body).toMatchObject({ failures: [{ sessionId: "sound" }], total: 1 });
  expect(await runtime().inbox()).toMatchObject([{ sessionId: "sound" }]);
  expect(warned).toHaveBeenCalledWith(expect.stringContaining("Session malformed is left out"));
});

test("a role whose code throws has that cause in the failures, and in the metrics beside the others", async () => {
  const storage = await openStorage({ dataDir: await freshDataDir() });
  onTestFinished(storage.close);
  const role = { run: inOrder(throwing, { outcome: "failed", failure: "tool_failure" }) };
  const { page, api, runtime } = consoleOf(payouts({ role, limits: { attempts: 1 } }).workflow, { storage });
  for (const content of ["Pay.", "Pay again."])
    await runtime().start("payouts", { messages: [{ role: "user", content }] });

  expect((await page("/failures")).text).toMatch(
    /Error in a role or in routing, at clerk .*the bank is down/,
  );
  expect((await api("/metrics")).body.totals).toMatchObject({
    values: { attributable: 1 },
    causes: { workflow_error: 1, tool_or_model: 1, unknown: 0 },
  });
});

test("more than twenty failures have a total and pages", async () => {
  const { page, runtime } = consoleOf(payouts({ role: { run: throwing }, limits: { attempts: 1 } }).workflow);
  for (let count = 0; count < 22; count++)
    await runtime().start("payouts", { messages: [{ role: "user", content: "Pay." }] });

  expect((await page("/failures")).text).toMatch(/22 runs.*1 to 20 of 22 Next/);
  expect((await page("/failures?offset=20")).html.match(/class="whole"/g)).toHaveLength(2);
  for (const list of ["/failures", "/sessions"])
    expect((await page(`${list}?limit=20&offset=500`)).text).toContain("21 to 22 of 22");
});

test.each(["/?workflow=gone", "/sessions?workflow=gone", "/metrics?role=gone"])(
  "the form of %s shows the filter that holds, though no such thing is defined",
  async (path) => {
    expect((await consoleOf(payouts().workflow).page(path)).html).toContain('value="gone" selected');
  },
);

test.each([
  ["/?risk=huge&reason=approval", "risk:", 'value="approval" selected'],
  ["/sessions?since=2026-03-02&until=2026-03-01&q=pay", "From is after", 'value="pay"'],
  ["/metrics?since=yesterday&period=day", "expected a day", 'value="day" selected'],
  ["/failures?limit=0&workflow=payouts", "limit:", 'value="payouts" selected'],
])("the bad filter %s shows the form, the reason and the rest of the filter", async (path, why, kept) => {
  const { status, text, html } = await consoleOf(payouts().workflow).page(path);

  expect([status, text, html]).toEqual([400, expect.stringContaining(why), expect.stringContaining(kept)]);
});

describe("working the inbox", () => {
  test("deciding the last question of the last page returns to the page before", async () => {
    const { page, start } = consoleOf(payouts({ role: { run: () => proposing(1, 2, 3) } }).workflow);
    await start();
    const [, link] = /class="whole" href="([^"]+)"/.exec((await page("/?risk=money&limit=1&offset=2")).html);

    const next = (await page(link, { type: "approve" })).headers.get("Location");

    expect(next).toMatch(/^\/\?.*offset=2&risk=money/);
    expect((await page(next)).text).toMatch(/dana approved.*2 to 2 of 2/);
  });

  test("a claim is released only by its holder, and taken from them only on a second asking", async () => {
    const storage = await openStorage({ dataDir: await freshDataDir() });
    onTestFinished(storage.close);
    const { page, api, as, ask } = consoleOf(payouts().workflow, { storage });
    const question = await ask();
    const claimants = async () => [
      (await api(question)).body.claimedBy,
      (await api("/inbox")).body.items[0].claimedBy,
    ];
    await as("lee").page(question, { type: "claim" });

    expect((await api(`${question}/release`, {})).status).toBe(409);
    expect((await page(question, { type: "claim" })).text).toContain("Take it from lee");
    expect(await claimants()).toEqual(["lee", "lee"]);
    await page(question, { type: "claim", from: "lee" });
    expect(await claimants()).toEqual(["dana", "dana"]);
    await page(question, { type: "release" });
    expect(await claimants()).toEqual([null, null]);
  });

  test("a question that its role replaced links to the new one", async () => {
    const role = { run: inOrder(proposing(250), { ...proposing(200), withdraws: ["pay"] }) };
    const { page, ask, send } = consoleOf(payouts({ role }).workflow);
    const question = await ask();

    const { pending } = await send("Make it 200.");

    expect((await page(question)).html).toContain(`href="/questions/${pending[0].id}">Open the new question`);
  });
});

describe("understanding a run", () => {
  test("the timeline has what the user said in each turn", async () => {
    const { page, start, send } = consoleOf(payouts({ role: { run: () => ({ reply: "Noted." }) } }).workflow);
    await start("Where is my refund?");
    await send("还在吗？");

    expect((await page("/sessions/s1")).text).toMatch(
      /Turn 1.*user said Where is my refund\?.*Turn 2.*user said 还在吗？/,
    );
  });

  test("all that a packet left out is listed as it was then, until the session is pruned", async () => {
    const roles = { clerk: { purpose: "Pay.", budget: 150, run: () => ({ reply: "Noted." }) } };
    const { page, start, send, runtime, wait } = consoleOf(
      defineWorkflow({ name: "desk", roles, route: waves("clerk") }),
    );
    const said = Array.from({ length: 60 }, (_, n) => ({
      role: n % 2 ? "user" : "assistant",
      content: `Parcel ${n} was blue.`,
    }));
    await start(said);
    await send("A later remark about zebras.");
    const [, link, count] = /href="([^"]+)">List all (\d+)/.exec((await page("/sessions/s1")).html);

    const { html } = await page(link);
    wait(60);
    await runtime().prune("1m");

    expect(Number(count)).toBeGreaterThan(8);
    expect(html.match(/<li>/g)).toHaveLength(Number(count));
    expect(html).not.toContain("zebras");
    expect((await page(link)).text).toContain("cannot be made");
  });

  test("the metrics give the count behind a rate, the share that was cached and the bill", async () => {
    const { page, storage } = consoleOf(payouts().workflow, {
      prices: { input: 2, cached: 0.5, output: 10 },
    });
    const usage = [{ calls: 2, inputTokens: 2_000_000, cachedTokens: 1_500_000, outputTokens: 100_000 }];
    const script = new Script("s1").start().add("route.chosen", { roles: [], usage });
    await storage.sessions.create({ id: "s1", workflow: "payouts" });
    await storage.ledger.append(script.send("h1", "clerk").pass("h1").end().events);

    const { text } = await page("/metrics");

    expect(text).toMatch(/Cost 2\.75 .*Cached 75%: 1,500,000 of the 2,000,000.*Handoff success 100% 1 of 1/);
  });
});
