import { describe, expect, test } from "vitest";
import { z } from "zod";
import { showEffect } from "../../src/cli/show/accounts.js";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { effectsIn } from "../../src/ledger/replay/effects.js";
import { inOrder, proposing, waves } from "../fixtures/team.js";
import { consoleOf, payouts } from "./console-of.js";

const formsIn = ({ html }) => [...html.matchAll(/name="type" value="(\w+)"/g)].map(([, type]) => type);
const needsJudgement = { outcome: "failed", failure: "needs_judgement", summary: "Two accounts are on file" };

const taking = (schema, args) =>
  payouts({
    effect: { schema, amount: undefined },
    role: { run: () => ({ effects: [{ name: "pay", args }] }) },
  });

/** From now on, the events of one type are read with this payload. */
function alter({ ledger }, type, payload) {
  const { read } = ledger;
  ledger.read = async (id) =>
    (await read(id)).map((event) => (event.type === type ? { ...event, payload } : event));
}

function disagreeing() {
  const side = (summary, value) => ({
    purpose: "Check.",
    run: () => ({ summary, facts: [{ key: "payee.account", value }] }),
  });
  return defineWorkflow({
    name: "checks",
    facts: { "payee.account": { schema: z.string() } },
    roles: {
      bank: side("The bank has one account.", "NO-1"),
      files: side("Our files have another.", "NO-2"),
    },
    route: waves(["bank", "files"]),
  });
}

describe("a question's page", () => {
  test("gives the question, the effect, the risks, the recommendation and the forms, in that order", async () => {
    const role = { run: () => ({ ...proposing(250), risks: ["The payee is new."] }) };
    const { page, ask } = consoleOf(payouts({ role, effect: { question: () => "Pay 250?" } }).workflow);

    const shown = await page(await ask("Please pay me 250."));

    expect(shown.text).toMatch(
      /Pay 250\?.*amount 250 Stated message 1.*The payee is new.*recommends.*Approve/,
    );
    expect(formsIn(shown)).toEqual(["claim", "approve", "edit", "reject", "take_over"]);
  });

  test("flags an argument that no evidence holds", async () => {
    const { page, ask } = consoleOf(payouts().workflow);

    expect((await page(await ask())).text).toContain("amount 250 Not in the evidence");
  });

  test("offers only what the person may do, and says why", async () => {
    const { as, ask } = consoleOf(payouts().workflow);
    const question = await ask();

    const limited = await as("lee").page(question);

    expect(formsIn(limited)).toEqual(["claim", "edit", "reject", "take_over"]);
    expect(limited.text).toContain("250 is over lee&#39;s limit of 100");
    expect(limited.text).toMatch(/Over your limit.*What would run/);
    expect(formsIn(await as("reader").page(question))).toEqual([]);
  });

  test("opens on the form for an answer when a role asks for a ruling", async () => {
    const { page, ask } = consoleOf(payouts({ role: { run: () => needsJudgement } }).workflow);

    expect((await page(await ask())).html).toMatch(/name="decision" open>\s*<summary>Answer/);
  });

  test("shows colleagues who has claimed it", async () => {
    const { as, page, ask } = consoleOf(payouts().workflow);
    const question = await ask();

    await page(question, { type: "claim" });

    expect((await as("lee").page(question)).text).toContain("Claimed by dana");
    expect((await page("/")).text).toContain("Claimed by you");
  });

  test("shows each side of a conflict with its own evidence, and takes a ruling", async () => {
    const { page, ask, events } = consoleOf(disagreeing());
    const question = await ask();

    const { text } = await page(question);
    await page(question, { type: "answer", text: "The bank is right.", "facts.payee.account": "NO-1" });

    expect(text).toMatch(
      /Bank says The bank has one account\. Guessed.*NO-1.* Files says Our files have another\..*NO-2/,
    );
    expect(await events("decision.made")).toMatchObject([
      { decision: { text: "The bank is right.", facts: { "payee.account": "NO-1" } } },
    ]);
  });

  test("confirms the disputed finding of the side that is ruled for", async () => {
    const { page, ask, events } = consoleOf(disagreeing());

    await page(await ask(), { type: "answer", side: "files" });

    expect(await events("decision.made")).toMatchObject([
      { changes: [{ what: "payee.account", to: "NO-2" }] },
    ]);
  });

  test.each([
    [{ type: "answer", text: "Only on delivery." }],
    [{ type: "take_over", constraints: "Only on delivery." }],
  ])("gives an approver a colleague's earlier %j in their own words", async (form) => {
    const role = { run: inOrder(needsJudgement, proposing(250)) };
    const { as, page, ask, api } = consoleOf(payouts({ role }).workflow);
    await as("lee").page(await ask(), form);

    const { text } = await page(`/questions/${(await api("/inbox")).body.items[0].id}`);

    expect(text).toMatch(
      /Staff have said .*needs a person.* lee \(authenticated\).*Only on delivery.*Recommendation/,
    );
  });

  test.each([
    ["yes", "done"],
    ["no", "failed"],
  ])("takes %s for an effect in doubt", async (happened, status) => {
    const run = () => Promise.reject(new Error("timed out"));
    const { page, ask, api, events } = consoleOf(payouts({ effect: { run } }).workflow);
    await page(await ask(), { type: "approve" });
    const doubt = `/questions/${(await api("/inbox")).body.items[0].id}`;

    expect((await page(doubt)).text).toMatch(/What may have run pay At stake 250.*It went through/);
    await page(doubt, { type: "answer", happened });

    expect((await events("effect.settled")).at(-1).effect.status).toBe(status);
  });

  test.each([
    [{ type: "approve", clarity: "5" }, { clarity: 5 }],
    [{ type: "reject", reason: "Not ours." }, { reason: "Not ours." }],
    [
      { type: "answer", "facts.payee.account": "", "facts.payee.verified": "false" },
      { facts: { "payee.verified": false } },
    ],
    [{ type: "take_over", "result.due": "12", constraints: "", next: "" }, { result: { due: 12 } }],
    [{ type: "take_over", reply: "One\r\nTwo", "result.due": "" }, { reply: "One\nTwo" }],
    [
      { type: "take_over", constraints: "Be brief.\r\n\r\nBe kind." },
      { constraints: ["Be brief.", "Be kind."] },
    ],
    [
      { type: "take_over", next: "auditor", grant: "decide:pay" },
      { next: "auditor", grant: { kind: "decide", name: "pay" } },
    ],
  ])("of a stuck step turns the form %j into just that decision", async (form, decision) => {
    const role = {
      returns: z.object({ due: z.number() }),
      run: inOrder(needsJudgement, { result: { due: 0 } }),
    };
    const { page, ask, events } = consoleOf(payouts({ role }).workflow);
    const question = await ask();
    const { html } = await page(question);

    const { status } = await page(question, form);

    for (const name of Object.keys(form)) expect(html).toContain(`name="${name}"`);
    expect(status).toBe(303);
    expect((await events("decision.made"))[0].decision).toEqual({
      ...decision,
      type: form.type,
      by: "dana",
      escalationId: question.split("/").at(-1),
    });
  });

  test.each([
    ["dana", { type: "edit", "args.amount": "-5" }, 400, "breaks the schema"],
    ["dana", { type: "edit", "args.amount": "250.0" }, 400, "Nothing was changed"],
    ["lee", { type: "edit", "args.amount": "200" }, 403, "200 is over"],
  ])(
    "gives %s the refused form %j back as it was typed, with the reason",
    async (name, form, status, why) => {
      const { workflow, paid } = payouts();
      const { as, ask } = consoleOf(workflow);

      const refused = await as(name).page(await ask(), { ...form, reason: "As agreed", clarity: "2" });

      expect(refused).toMatchObject({ status, text: expect.stringContaining(why) });
      const [open] = /<details name="decision" open>.*?<\/details>/s.exec(refused.html);
      for (const typed of [`"${form["args.amount"]}"`, '"As agreed"', '"2" checked'])
        expect(open).toContain(`value=${typed}`);
      expect(paid).toEqual([]);
    },
  );

  test("lets an edit empty an optional text, and not drop an optional number", async () => {
    const schema = z.object({ amount: z.number(), memo: z.string().optional(), fee: z.number().optional() });
    const run = () => ({ effects: [{ name: "pay", args: { amount: 1, memo: "Rent", fee: 2 } }] });
    const { workflow, paid } = payouts({ effect: { schema }, role: { run } });
    const { page, ask } = consoleOf(workflow);
    const question = await ask();

    expect((await page(question, { type: "edit", "args.fee": "" })).text).toContain("cannot remove it");
    await page(question, { type: "edit", "args.memo": "" });

    expect(paid).toEqual([{ amount: 1, memo: "", fee: 2 }]);
  });

  test.each([
    ["no arguments", { schema: z.object({}) }, {}],
    ["no editable argument", { editable: [] }, { amount: 1 }],
  ])("offers no edit of an effect with %s, on the page or in the API", async (_, effect, args) => {
    const role = { run: () => ({ effects: [{ name: "pay", args }] }) };
    const { page, api, ask } = consoleOf(payouts({ effect, role }).workflow);
    const question = await ask();

    expect(formsIn(await page(question))).not.toContain("edit");
    expect((await api(question)).body.escalation.options).toEqual(["approve", "reject", "take_over"]);
  });

  test("has a field for each editable argument, and for no other", async () => {
    const effect = {
      schema: z.object({ amount: z.number(), to: z.string().default("Noor") }),
      editable: ["to"],
    };
    const { page, ask } = consoleOf(payouts({ effect }).workflow);

    const { html, text } = await page(await ask());

    expect(html.match(/(?<=name="args\.)\w+/g)).toEqual(["to"]);
    expect(text).toContain("To change anything else, reject it");
  });

  test("refuses arguments that are no object", async () => {
    const open = consoleOf(taking(z.record(z.string(), z.number()), {}).workflow);

    expect(await open.page(await open.ask(), { type: "edit", args: "null" })).toMatchObject({
      status: 400,
      text: expect.stringContaining("must be a JSON object"),
    });
  });

  test("offers a blank choice only where an edit can take it", async () => {
    const wrap = z.enum(["gift", "plain"]).optional();
    const schema = z.object({ held: wrap, unset: wrap, nullable: wrap.nullable(), box: z.object({ wrap }) });
    const args = { held: "gift", nullable: "gift", box: { wrap: "gift" } };
    const { page, ask } = consoleOf(taking(schema, args).workflow);

    const blanks = (await page(await ask())).html.matchAll(/name="args\.([\w.]+)">\s*<option value=""/g);

    expect([...blanks].map(([, name]) => name)).toEqual(["unset", "nullable", "box.wrap"]);
  });

  test("lays a long text across the card, even with no line break", async () => {
    const args = { short: "Rent", long: "Rent is due. ".repeat(20) };
    const { page, ask } = consoleOf(taking(z.record(z.string(), z.string()), args).workflow);

    const wide = (await page(await ask())).html.matchAll(/class="draft">\s*<th scope="row">(\w+)/g);

    expect([...wide].map(([, name]) => name)).toEqual(["long"]);
  });

  test("of a stuck step says in plain words what happened and what can be done", async () => {
    const { page, ask } = consoleOf(payouts({ role: { run: () => needsJudgement } }).workflow);

    expect((await page(await ask())).text).toMatch(
      /needs a person&#39;s judgement.*Answer with what should be done.*Try again The work.*Give up This request/,
    );
  });

  test("wants a reason for a rejection", async () => {
    const { page, ask } = consoleOf(payouts().workflow);

    expect((await page(await ask(), { type: "reject", reason: " " })).text).toContain("Give a reason");
  });

  test("records an outsider's form as refused, and shows them nothing", async () => {
    const { as, ask, events } = consoleOf(payouts().workflow);

    const refused = await as("outsider").page(await ask(), { type: "approve" });

    expect(refused).toMatchObject({ status: 403, text: expect.not.stringContaining("250") });
    expect(await events("decision.refused")).toHaveLength(1);
  });
});

describe("a stale page", () => {
  test("cannot decide what is settled, nor the next question in its place", async () => {
    const { workflow, paid } = payouts({ role: { run: () => proposing(250, 30) } });
    const { as, page, ask, api } = consoleOf(workflow);
    const question = await ask();
    await as("lee").page(question, { type: "reject", reason: "No." });

    const late = await page(question, { type: "approve" });

    expect(late).toMatchObject({ status: 409, text: expect.stringContaining("lee rejected") });
    expect(formsIn(late)).toEqual([]);
    expect([paid, (await api("/inbox")).body.total]).toEqual([[], 1]);
  });

  test("of a lapsed question says why, and leads to the one that is asked afresh", async () => {
    const { workflow, paid } = payouts();
    const { page, ask, wait } = consoleOf(workflow);
    const question = await ask();
    wait(90);

    const lapsed = await page(question);
    await page(question, { type: "renew" });
    const [, successor] = /href="([^"]+)">Open the new question/.exec((await page(question)).html);

    expect(lapsed.text).toContain("nobody decided by");
    expect(formsIn(lapsed)).toEqual(["renew"]);
    expect((await page(question, { type: "approve" })).status).toBe(409);
    expect((await page(successor)).text).toContain("Overdue by 30 minutes");
    await page(successor, { type: "approve" });
    expect(paid).toEqual([{ amount: 250 }]);
  });
});

describe("a session's page", () => {
  test("puts parallel handoffs in one step, each with what was sent, left out and returned", async () => {
    const { page, ask } = consoleOf(disagreeing());
    await ask();

    const { html, text } = await page("/sessions/s1");

    expect(html.match(/class="parallel"/g)).toHaveLength(2);
    expect(text).toMatch(
      /2 in parallel( (bank|files) from controller.*? Sent .*? Left out .*? Came back .*?){2} staff/,
    );
  });

  test("names the first fault, as the page of failures does", async () => {
    const role = { returns: z.number(), run: inOrder({ result: "many" }, { result: 1 }) };
    const { page, start } = consoleOf(payouts({ role }).workflow);
    await start();

    expect((await page("/sessions/s1")).text).toContain("First fault: return broke its contract");
    expect((await page("/failures")).text).toMatch(/Return broke its contract, at clerk.*Run ended/);
  });

  test("says of a rejection that nothing ran, and that the user was told to wait before it", async () => {
    const { page, ask } = consoleOf(payouts().workflow);
    const { headers } = await page(await ask(), { type: "reject", reason: "Not ours." });

    expect((await page(headers.get("Location"))).text).toMatch(
      /dana rejected\. pay did not run\. Back.*Rejected.*While it waited, the user was told/,
    );
  });

  test("reloads for someone whose decision waits for a worker, and no longer", async () => {
    const { page, ask, resume } = consoleOf(payouts().workflow, { wake: async () => {} });
    const next = (await page(await ask(), { type: "approve" })).headers.get("Location");

    const waiting = await page(next);
    await resume();
    const taken = await page(next);

    expect([waiting.headers.get("Refresh"), taken.headers.get("Refresh")]).toEqual(["2", null]);
    expect(waiting.text).toContain("waits for a worker");
    expect(taken.text).toContain("dana approved");
  });

  test("tells an approver at once if the effect did not take hold", async () => {
    const { page, ask } = consoleOf(
      payouts({ effect: { precondition: () => "the account is closed" } }).workflow,
    );

    const next = (await page(await ask(), { type: "approve" })).headers.get("Location");

    expect((await page(next)).text).toMatch(
      /dana approved\. pay: failed\. .*the account is closed.* Back to the inbox/,
    );
  });

  test("says that an altered ledger does not verify, and its question cannot be decided", async () => {
    const { workflow, paid } = payouts();
    const { page, ask, storage } = consoleOf(workflow);
    const question = await ask();
    alter(storage, "escalation.raised", {});

    expect(await page("/sessions/s1")).toMatchObject({
      status: 200,
      text: expect.stringContaining("does not verify"),
    });
    expect(await page(question)).toMatchObject({
      status: 409,
      text: expect.stringContaining("does not verify"),
    });
    expect((await page(question, { type: "approve" })).status).toBe(409);
    expect(paid).toEqual([]);
  });

  test.each([
    ["decision.made", /Responsible +unknown: erased\s+Overrides? +unknown: erased/],
    ["escalation.raised", /Responsible +unknown: erased\s+Overrides? +unknown: erased/],
    ["effect.settled", /pay.* unknown: erased.*Responsible +dana/s],
    ["handoff.sent", /Responsible +dana.*rivilege +unknown: erased/s],
  ])("says, as the audit does, what an erased %s leaves unknown", async (type, unknown) => {
    const { page, ask, storage } = consoleOf(payouts().workflow);
    const question = await ask();
    await page(question, { type: "approve" });
    alter(storage, type, null);

    const { text } = await page("/sessions/s1");

    expect(text).toMatch(/Ledger partly erased.*accounts for the erasure of event \d+/);
    expect(text).toMatch(unknown);
    expect(showEffect(effectsIn(await storage.ledger.read("s1"))[0])).toMatch(unknown);
    expect(formsIn(await page(question))).toEqual([]);
  });

  test("of a forgotten session keeps its shape and none of its words", async () => {
    const { page, ask, runtime } = consoleOf(payouts().workflow);
    await ask("My secret is 250.");
    await runtime().forget("s1");

    for (const path of ["/sessions/s1", "/sessions/s1/history"]) {
      const { status, text } = await page(path);
      expect([path, status, text]).toEqual([
        path,
        200,
        expect.stringMatching(/^(?!.*secret).*(erased|forgotten)/),
      ]);
    }
  });
});

describe("a session whose workflow was removed", () => {
  async function retired() {
    const { ask, storage } = consoleOf(payouts().workflow);
    return { question: await ask(), ...consoleOf(disagreeing(), { storage }) };
  }

  test("is shown from its ledger, with no forms", async () => {
    const { page, api, question } = await retired();

    const asked = await page(question);

    expect(asked.text).toMatch(/cannot be decided: its workflow, payouts, was removed.*amount 250/);
    expect(formsIn(asked)).toEqual([]);
    expect((await page("/sessions/s1")).text).toMatch(/Workflow removed.*Waiting: Run pay.*clerk/);
    expect((await page("/sessions/s1/history")).text).toContain("The conversation is kept");
    expect((await api("/sessions/s1")).body).toMatchObject({
      retired: true,
      pending: [{ reason: "approval" }],
    });
    expect((await api(question)).body).toMatchObject({ retired: true, lapsed: expect.any(String) });
  });

  test("refuses every act with a 409 that names no other workflow", async () => {
    const { page, api, question } = await retired();
    const refusal = { status: 409, body: { error: expect.stringMatching(/^(?!.*checks).*payouts/) } };

    expect(await api(`${question}/decision`, { type: "approve" })).toEqual(refusal);
    expect(await api(`${question}/claim`, {})).toEqual(refusal);
    expect(await api("/sessions/s1/messages", { text: "Any news?" })).toEqual(refusal);
    for (const type of ["approve", "renew"]) expect((await page(question, { type })).status).toBe(409);
  });
});

test("outside text stays text on every page", async () => {
  const said = '<img src=x onerror="alert(1)"></textarea>\u202egnp\u0007\0';
  const effect = { schema: z.object({ amount: z.number(), memo: z.string() }), question: ({ memo }) => memo };
  const proposal = { name: "pay", args: { amount: 1, memo: said }, reason: said };
  const role = { run: () => ({ summary: said, risks: [said], effects: [proposal] }) };
  const { page, ask } = consoleOf(payouts({ effect, role }).workflow);
  const question = await ask(said);

  for (const path of [
    "/",
    question,
    "/sessions/s1",
    "/sessions/s1/history",
    `/sessions/${encodeURIComponent(said)}`,
  ]) {
    const { html } = await page(path);
    expect(html).toContain("&lt;/textarea&gt;\\u202egnp\\u0007\\u0000");
    expect(html).not.toMatch(/<img src=x|(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
  }
});

test("a character that shows as nothing is spelt out, unless it joins or shapes its neighbours", async () => {
  const kept = "می\u200cروم 👩\u200d🔬 ❤\ufe0f";
  const { page, ask } = consoleOf(
    taking(z.object({ memo: z.string() }), { memo: `${kept}\u2062\u3164\u{e0041}` }).workflow,
  );

  expect((await page(await ask())).text).toContain(`memo ${kept}\\u2062\\u3164\\udb40\\udc41`);
});

test("the inbox's pages keep its filters", async () => {
  const { page, ask } = consoleOf(payouts({ role: { run: () => proposing(1, 2, 3) } }).workflow);
  await ask();

  const { html, text } = await page("/?risk=money&limit=1&offset=1");

  expect(text).toContain("2 to 2 of 3");
  expect(html).toContain('href="?limit=1&amp;offset=2&amp;risk=money">Next');
  expect((await page("/?risk=promise")).text).toContain("Nothing matches");
});

test("the metrics show no data as no data, and plot the rest", async () => {
  const { page, ask } = consoleOf(payouts().workflow);
  expect((await page("/metrics")).text).toContain("No data.");
  await ask();

  const { html, text } = await page("/metrics?workflow=&role=&since=&until=&period=day");

  expect(text).toMatch(/Handoff success 100%.*Recovery time no data/);
  expect(html).toContain("<title>2026-03-01: 100%</title>");
});
