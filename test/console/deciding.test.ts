import { beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import conflicting from "../../src/workflows/procurement/conflict.json" with { type: "json" };
import { procurement } from "../../src/workflows/procurement/workflow.js";
import refunding from "../../src/workflows/support/example.json" with { type: "json" };
import { support } from "../../src/workflows/support/workflow.js";
import { emptyDir } from "../fixtures/databases.js";
import { outboxOf } from "../fixtures/outbox.js";
import { consoleOf, payouts } from "./console-of.js";

beforeEach(async () => vi.stubEnv("BATON_DATA_DIR", await emptyDir()));

const ran = () => outboxOf(process.env.BATON_DATA_DIR).map(({ args }) => args);
const previewedIn = ({ html }) => /name="previewed" value="(\w*)"/.exec(html)[1];
const CHAIRS = "Please order 12 chairs on quote Q-5501, charged to cost centre CC-900.";

describe("a form that is posted twice", () => {
  test.each([
    ["the server", {}],
    ["a worker", { wake: async () => {} }],
  ])("leads to the receipt both times, where %s runs it", async (_, options) => {
    const { workflow, paid } = payouts();
    const { page, ask, resume } = consoleOf(workflow, options);
    const question = await ask();

    const both = await Promise.all([1, 2].map(() => page(question, { type: "approve" })));
    await resume();
    const late = await page(question, { type: "approve" });

    expect([...both, late].map(({ status }) => status)).toEqual([303, 303, 303]);
    expect(paid).toHaveLength(1);
  });

  test("releases a claim with no complaint", async () => {
    const { page, api, ask } = consoleOf(payouts().workflow);
    const question = await ask();
    await page(question, { type: "claim" });

    for (const _ of [1, 2]) expect((await page(question, { type: "release" })).status).toBe(303);
    expect((await api(question)).body.claimedBy).toBeNull();
  });

  test.each([
    ["dana", { type: "edit", "args.amount": "5" }],
    ["dana", { type: "edit" }],
    ["kim", { type: "approve" }],
  ])("is not mistaken for %s posting %j", async (name, form) => {
    const accounts = ["dana", "kim"].map((each) => ({ name: each, token: `${each}-token-`.padEnd(24, "0") }));
    const { as, page, ask } = consoleOf(payouts().workflow, { accounts });
    const question = await ask();
    await page(question, { type: "approve" });

    expect((await as(name).page(question, form)).text).toMatch(
      /has changed nothing.*dana \(authenticated\) approved.*What ran/,
    );
  });
});

describe("where a worker runs the session", () => {
  const wake = async () => {};

  test("a claim is said to wait until the worker has taken it", async () => {
    const { page, ask, resume } = consoleOf(payouts().workflow, { wake });
    const question = await ask();

    await page(question, { type: "claim" });
    expect((await page(question)).text).toContain("still waits for a worker");
    await resume();

    const { text } = await page(question);
    expect(text).toContain("Claimed by you");
    expect(text).not.toContain("waits for a worker");
  });

  test("the receipt says that the worker refused an edit, and why", async () => {
    let isFrozen = false;
    const precondition = () => (isFrozen ? "the account is frozen" : undefined);
    const { workflow, paid } = payouts({ effect: { precondition } });
    const { page, ask, runtime } = consoleOf(workflow, { wake });
    const { headers } = await page(await ask(), { type: "edit", "args.amount": "5" });

    isFrozen = true;
    await runtime().work("s1");

    const { text } = await page(headers.get("Location"));
    expect(text).toMatch(/Not done, and the question still waits: .*the account is frozen/);
    expect(paid).toEqual([]);
  });
});

test("an unknown sum of money is called unknown, and not over a limit", async () => {
  const { as, ask } = consoleOf(payouts({ effect: { amount: undefined } }).workflow);

  for (const path of [await ask(), "/"])
    expect((await as("lee").page(path)).text).toMatch(/May be over your limit.*Unknown amount/);
});

test("a ruling is told in the words of its button, in the receipt and on the timeline", async () => {
  const { page, start } = consoleOf(procurement);
  const [{ id }] = (await start(conflicting.messages, conflicting.context)).pending;

  const { headers } = await page(`/questions/${id}`, { type: "answer", side: "vendorRisk" });

  expect((await page(headers.get("Location"))).text).toMatch(
    /dana ruled “Do not order”\..*Ruled “Do not order”/,
  );
});

test("an edit runs only as it was last shown, and the settled page has what ran", async () => {
  const { page, ask } = consoleOf(procurement);
  const question = await ask(CHAIRS);
  const edit = (quantity, previewed) =>
    page(question, { type: "edit", "args.quantity": quantity, previewed });

  const ten = await edit("10", "");
  const nine = await edit("9", previewedIn(ten));
  expect(ten.text).toContain("Quantity 12 → 10 At stake $3,478.80 → $2,899.00");
  expect([nine.status, ran()]).toEqual([200, []]);

  await edit("9", previewedIn(nine));
  expect(ran()).toMatchObject([{ quantity: 9 }]);
  expect((await page(question)).text).toMatch(
    /What ran Purchase order At stake \$3,478.80 → \$2,609.10.*12 → 9/,
  );
});

test.each([
  [{ amount: 12.345 }, "whole cents"],
  [{ orderId: "A-1033" }, "and not orderId"],
  [{ paymentId: "P-1" }, "no captured payment"],
])("a refund is not edited to %j", async (args, why) => {
  const { api, start } = consoleOf(support);
  const [{ id }] = (await start(refunding.messages, refunding.context)).pending;

  const { status, body } = await api(`/questions/${id}/decision`, { type: "edit", args });

  expect([status, body.error, ran()]).toEqual([400, expect.stringContaining(why), []]);
});

test("an order is told in the workflow's words, from its evidence to its outcome", async () => {
  const { page, ask } = consoleOf(procurement);
  const question = await ask(CHAIRS);
  expect((await page(question)).text).toMatch(/Evidence.*Quote unit price Q-5501 \$289\.90/);

  const receipt = (await page(question, { type: "approve" })).headers.get("Location");

  expect((await page(receipt)).text).toMatch(
    /dana approved\. Purchase order: done.*Effects.*Unit price \$289\.90/,
  );
  expect((await page("/sessions")).text).toContain("Ended Purchase order done");
  expect((await page(question)).text).toContain(
    "This is settled. dana (authenticated) approved, 2026-03-01 09:00 UTC",
  );
});

test("a conflict stands in the inbox under its page's heading, with what is being bought", async () => {
  const { page, start } = consoleOf(procurement);
  await start(conflicting.messages, conflicting.context);

  expect((await page("/")).text).toContain("Vendor risk and Compliance disagree 2 × Lab freezer");
});

test.each([
  ["approve", "had it tried again"],
  ["reject", "gave up"],
])("a stuck step's page names the request and its customer, and %s reads as: %s", async (type, told) => {
  const run = () => Promise.reject(new Error("the bank is down"));
  const { page, start } = consoleOf(
    payouts({ role: { run }, context: z.object({ customerId: z.string() }) }).workflow,
  );
  const [{ id }] = (await start("Pay the plumber.", { customerId: "c-7" })).pending;
  expect((await page(`/questions/${id}`)).text).toMatch(/broke down Pay the plumber\..*For customer id c-7/);

  const { headers } = await page(`/questions/${id}`, { type, reason: "The bank said so." });

  expect((await page(headers.get("Location"))).text).toContain(`dana ${told}.`);
});

test("two approvers are told in turn where it stands, and the first has no form for the second", async () => {
  const { workflow, paid } = payouts({ effect: { twoApprovers: true, amount: () => 50 } });
  const { as, page, api, ask } = consoleOf(workflow);
  const first = await ask();
  expect((await page(first)).text).toContain("first of two approvals");

  const receipt = (await page(first, { type: "approve" })).headers.get("Location");
  const second = `/questions/${(await api(first)).body.successor}`;

  expect((await page(receipt)).text).toContain("Nothing has run yet");
  expect((await page(second)).html).not.toContain('value="approve"');
  expect((await page(second, { type: "approve" })).status).toBe(403);
  expect((await as("lee").page(second)).text).toContain("dana has approved it");
  await as("lee").page(second, { type: "approve" });
  expect(paid).toHaveLength(1);
  expect((await page("/sessions/s1")).text).toMatch(/Approvals dana \(authenticated\) lee .*limit of 100/);
});

test("a supplied result of the buyer's places no order, as the page, the receipt and the reply say", async () => {
  const { page, api, start, decide } = consoleOf(procurement);
  const [conflict] = (await start(conflicting.messages, conflicting.context)).pending;
  const [{ id }] = (await decide(conflict, "answer", { text: "Hard to say." })).pending;

  expect((await page(`/questions/${id}`)).text).toContain("No “Purchase order” is made or sent");
  const { headers } = await page(`/questions/${id}`, { type: "take_over", "result.decision": "order" });

  expect((await page(headers.get("Location"))).text).toContain("it orders, pays and sends nothing");
  expect([(await api("/sessions/s1")).body.reply, ran()]).toEqual(["No order was placed.", []]);
});
