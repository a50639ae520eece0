import { describe, expect, test, vi } from "vitest";
import { consoleOf, payouts } from "./console-of.js";

const start = { workflow: "payouts", sessionId: "s1", messages: [{ role: "user", content: "Pay me." }] };
const error = (status, message) => ({ status, body: { error: expect.stringMatching(message) } });

describe("the API", () => {
  test("takes a session from its start through a claim and an edit to its audit", async () => {
    const { workflow, paid } = payouts();
    const { api } = consoleOf(workflow);

    const started = await api("/sessions", start);
    expect(started).toMatchObject({ status: 200, body: { sessionId: "s1", status: "waiting" } });
    const { id } = started.body.pending[0];
    await api(`/questions/${id}/claim`, {});
    expect((await api("/inbox")).body).toMatchObject({ total: 1, items: [{ id, claimedBy: "dana" }] });
    expect((await api(`/questions/${id}`)).body).toMatchObject({ escalation: { id }, settled: null });

    const decided = await api(`/questions/${id}/decision`, {
      type: "edit",
      args: { amount: 200 },
      clarity: 4,
    });
    expect(decided).toMatchObject({ status: 200, body: { status: "done", pending: [] } });
    expect(paid).toEqual([{ amount: 200 }]);
    expect((await api("/sessions?status=done")).body).toMatchObject({
      total: 1,
      items: [{ sessionId: "s1" }],
    });
    expect((await api("/sessions/s1/audit")).body).toMatchObject({ valid: true, problem: null });
    expect((await api("/metrics?period=day")).body.totals.values).toMatchObject({
      escalationClarity: 4,
      recoveryMs: null,
    });
    expect((await api("/failures")).body.failures).toEqual([]);
  });

  test("adds a message once under one Idempotency-Key, and refuses other text under it", async () => {
    const { api, request } = consoleOf(payouts().workflow);
    await api("/sessions", start);
    const headers = { "Content-Type": "application/json", "Idempotency-Key": "hook-1" };
    const post = async (text) =>
      (
        await request("/api/sessions/s1/messages", {
          method: "POST",
          headers,
          body: JSON.stringify({ text }),
        })
      ).status;

    expect([await post("Any news?"), await post("Any news?"), await post("Other")]).toEqual([200, 200, 409]);
    const { messages } = (await api("/sessions/s1")).body;
    expect(messages.filter(({ role }) => role === "user").map(({ text }) => text)).toEqual([
      "Pay me.",
      "Any news?",
    ]);
  });

  test("turns away one caller's calls over the rate limit, and serves the others and the pages", async () => {
    const { api, request, page, as } = consoleOf(payouts().workflow, { rateLimit: 2 });
    expect([(await api("/inbox")).status, (await api("/inbox")).status]).toEqual([200, 200]);

    expect(await api("/sessions", start)).toEqual(error(429, "limit of 2 a minute"));
    expect((await request("/api/inbox")).headers.get("Retry-After")).toMatch(/^[1-9]\d?$/);
    expect(await as("lee").api("/sessions")).toMatchObject({ status: 200, body: { total: 0 } });
    expect((await page("/")).status).toBe(200);
  });

  test("refuses an edit that fails the precondition, and takes the corrected one", async () => {
    const precondition = vi.fn(({ amount }) => (amount > 300 ? "the till holds 300" : undefined));
    const { workflow, paid } = payouts({ effect: { precondition } });
    const { api, as, ask } = consoleOf(workflow);
    const decision = `${await ask()}/decision`;

    expect((await as("lee").api(decision, { type: "edit", args: { amount: 400 } })).status).toBe(403);
    expect(precondition).not.toHaveBeenCalled();
    expect(await api(decision, { type: "edit", args: { amount: 400 } })).toEqual(
      error(400, "pay would not run as edited, since the till holds 300"),
    );
    await api(decision, { type: "edit", args: { amount: 40 } });
    expect(paid).toEqual([{ amount: 40 }]);
  });

  test("leaves an edit to the runner's check if the console cannot try the precondition", async () => {
    const precondition = vi.fn().mockRejectedValueOnce(new Error("no route to the bank"));
    const { workflow, paid } = payouts({ effect: { precondition } });
    const { api, ask } = consoleOf(workflow);

    await api(`${await ask()}/decision`, { type: "edit", args: { amount: 40 } });
    expect(precondition).toHaveBeenCalledTimes(3);
    expect(paid).toEqual([{ amount: 40 }]);
  });

  test("adds a message to a session", async () => {
    const { api } = consoleOf(payouts().workflow);
    await api("/sessions", start);

    expect((await api("/sessions/s1/messages", { text: "Any news?" })).status).toBe(200);
    expect((await api("/sessions/s1")).body.messages).toContainEqual(
      expect.objectContaining({ text: "Any news?" }),
    );
  });

  test("filters and pages the inbox", async () => {
    const { api } = consoleOf(payouts().workflow);
    for (const sessionId of ["a", "b", "c"]) await api("/sessions", { ...start, sessionId });
    const listed = async (query) => (await api(`/inbox?${query}`)).body.items.map((item) => item.sessionId);
    await api(`/questions/${(await api("/sessions/b")).body.pending[0].id}/claim`, {});

    expect(await listed("limit=2&offset=1&risk=")).toEqual(["b", "c"]);
    expect(await listed("claimed=me")).toEqual(["b"]);
    expect(await listed("claimed=nobody&risk=money")).toEqual(["a", "c"]);
    expect(await listed("reason=conflict")).toEqual([]);
  });

  test.each([
    ["/sessions", { ...start, workflow: "nope" }, 400, /no workflow "nope"/],
    ["/sessions", { ...start, messages: [] }, 400, /conversation/],
    ["/sessions", { ...start, mesages: [] }, 400, /mesages/],
    ["/sessions", start, 409, /exists already/],
    ["/sessions/s1/messages", { text: " " }, 400, /must not be empty/],
    ["/sessions/s2/messages", { text: "Hello" }, 404, /no session s2/],
    ["/sessions/%00", undefined, 404, /no session/],
    ["/questions/q-1/decision", { type: "approve" }, 404, /q-1/],
    ["/questions/q-1/decision", [], 400, /expected object/],
    ["/inbox?limit=0", undefined, 400, /limit/],
    ["/inbox?offset=many", undefined, 400, /offset/],
    ["/inbox?rsik=money", undefined, 400, /rsik/],
    ["/metrics?since=2026-03-02&until=2026-03-01", undefined, 400, /after/],
    ["/metrics?workflows=payouts", undefined, 400, /workflows/],
    ["/nothing", undefined, 404, /no GET \/api\/nothing/],
  ])("answers %s with %j by a %i in JSON", async (path, body, status, message) => {
    const { api } = consoleOf(payouts().workflow);
    await api("/sessions", start);

    expect(await api(path, body)).toEqual(error(status, message));
  });

  test("refuses a body that is not JSON, or is not declared as JSON", async () => {
    const { request } = consoleOf(payouts().workflow);
    const post = (body, type) =>
      request("/api/sessions", { method: "POST", body, headers: { "Content-Type": type } });

    expect((await post("{", "application/json")).status).toBe(400);
    expect((await post(JSON.stringify(start), "text/plain")).status).toBe(415);
  });

  test("lets one of two decisions win, and tells the other who did", async () => {
    const { workflow, paid } = payouts();
    const { api, ask } = consoleOf(workflow);
    const path = `${await ask()}/decision`;

    const answers = await Promise.all([api(path, { type: "approve" }), api(path, { type: "approve" })]);

    expect(answers).toContainEqual(error(409, /dana approved/));
    expect(paid).toHaveLength(1);
  });

  test("refuses a decision on a question that has lapsed, and has it asked afresh", async () => {
    const { workflow, paid } = payouts();
    const { api, ask, wait } = consoleOf(workflow);
    const question = await ask();
    wait(61);

    expect(await api(`${question}/decision`, { type: "approve" })).toEqual(error(409, /has lapsed/));
    expect(paid).toEqual([]);
    expect((await api(question)).body.successor).toBe((await api("/inbox")).body.items[0].id);
  });

  test("keeps the cause of its own failure to the log", async () => {
    const { api, storage } = consoleOf(payouts().workflow);
    const log = vi.spyOn(console, "error").mockImplementation(() => {});
    storage.sessions.list = () => Promise.reject(new Error("password=secret"));

    expect(await api("/sessions")).toEqual(error(500, /^(?!.*secret)The server failed/));
    expect(log).toHaveBeenCalledOnce();
  });

  test("with workers, stores a request, wakes one and runs nothing", async () => {
    const woken = [];
    const { api } = consoleOf(payouts().workflow, { wake: async (session) => woken.push(session) });

    expect(await api("/sessions", start)).toEqual({
      status: 202,
      body: { sessionId: "s1", status: "queued", requestId: expect.any(String) },
    });
    expect(woken).toMatchObject([{ sessionId: "s1", workflow: "payouts" }]);
    expect((await api("/sessions/s1")).body).toMatchObject({ status: "queued", messages: [] });
  });
});

describe("authority", () => {
  test("the ledger has the credential's name, as authenticated, whatever the body says", async () => {
    const { api, ask, events } = consoleOf(payouts().workflow);

    await api(`${await ask()}/decision`, { type: "approve", by: "the board" });

    expect(await events("decision.made")).toMatchObject([
      { decision: { by: "dana" }, identity: "authenticated" },
    ]);
    expect(JSON.stringify(await events("decision.made"))).not.toContain("token");
  });

  test.each([
    ["lee", { type: "approve" }, /250 is over lee's limit of 100/],
    ["lee", { type: "edit", args: { amount: 101 } }, /101 is over/],
    ["reader", { type: "reject" }, /reader may not reject/],
    ["outsider", { type: "approve" }, /no authority in payouts/],
  ])("%s is refused %j, that is recorded, and the question waits on", async (name, decision, why) => {
    const { workflow, paid } = payouts();
    const { as, api, ask, events } = consoleOf(workflow);

    expect(await as(name).api(`${await ask()}/decision`, decision)).toEqual(error(403, why));
    expect(await events("decision.refused")).toMatchObject([
      { approver: { name }, identity: "authenticated" },
    ]);
    expect(paid).toEqual([]);
    expect((await api("/inbox")).body.total).toBe(1);
  });

  test("an edit that comes under the limit runs", async () => {
    const { workflow, paid } = payouts();
    const { as, ask } = consoleOf(workflow);

    await as("lee").api(`${await ask()}/decision`, { type: "edit", args: { amount: 100 } });

    expect(paid).toEqual([{ amount: 100 }]);
  });

  test("someone who may only read cannot start, send or claim", async () => {
    const { as, ask } = consoleOf(payouts().workflow);
    const { api } = as("reader");
    const question = await ask();

    expect((await api(question)).status).toBe(200);
    expect(await api("/sessions", { ...start, sessionId: "s2" })).toEqual(error(403, /may not converse/));
    expect(await api("/sessions/s1/messages", { text: "Hello" })).toEqual(error(403, /may not converse/));
    expect(await api(`${question}/claim`, {})).toEqual(error(403, /Nothing was claimed/));
  });

  test("an outsider learns nothing of a workflow, not even from a refusal", async () => {
    const { as, ask, api: asDana } = consoleOf(payouts().workflow);
    const { api, page } = as("outsider");
    const question = await ask();
    const barred = error(403, /^outsider has no authority in payouts\.$/);

    expect(await api(`${question}/decision`, { type: "edit", args: { nope: 1 } })).toEqual(barred);
    expect((await api("/inbox?workflow=payouts")).body).toEqual({ items: [], total: 0, unverified: [] });
    await asDana(`${question}/decision`, { type: "reject", clarity: 1 });
    expect(await api(`${question}/decision`, { type: "approve" })).toEqual(barred);
    for (const path of [question, "/sessions/s1", "/sessions/s1/audit"])
      expect(await api(path)).toEqual(barred);
    for (const path of [question, "/sessions/s1", "/sessions/s1/history"])
      expect((await page(path)).status).toBe(403);
    expect((await api("/sessions")).body).toEqual({ items: [], total: 0 });
    expect((await api("/metrics")).body.totals.handoffs).toBe(0);
    expect((await asDana("/failures")).body.failures).toHaveLength(1);
    expect((await api("/failures")).body.failures).toEqual([]);
  });
});
