import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { listen } from "../../src/console/listen.js";
import conflicting from "../../src/workflows/procurement/conflict.json" with { type: "json" };
import { procurement } from "../../src/workflows/procurement/workflow.js";
import { freshDataDir } from "../fixtures/databases.js";
import { outboxOf } from "../fixtures/outbox.js";
import { sparePort } from "../fixtures/spare-port.js";
import { proposing } from "../fixtures/team.js";
import { until } from "../fixtures/until.js";
import { client, running } from "./baton-process.js";
import { newTab, overflowOf, PHONE, pageWith, signedIn, useBrowser } from "./browser.js";
import { consoleOf, payouts, tokenOf } from "./console-of.js";

useBrowser();

/** Presses Tab until the target has the focus. */
async function tabTo(page, target) {
  await pageWith(target);
  for (let presses = 0; presses < 40; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`The keyboard does not reach ${target}.`);
}

test("an approver signs in, edits an order by keyboard across a restart, and reads the finished timeline", async () => {
  const token = tokenOf("dana");
  const env = {
    BATON_DATA_DIR: await freshDataDir(),
    BATON_APPROVERS: JSON.stringify([{ name: "dana", limit: 26_000, token }]),
  };
  const serve = ["serve", "--port", `${await sparePort()}`];
  const first = await running(env, ...serve);
  const { url } = first;
  const { messages, context } = JSON.parse(readFileSync("src/workflows/procurement/example.json", "utf8"));
  const api = client(url, { Authorization: `Bearer ${token}` });
  const { sessionId } = (await api("/sessions", { workflow: "procurement", messages, context })).body;
  const page = await newTab();
  const enter = async (target) => {
    await tabTo(page, target);
    await page.keyboard.press("Enter");
  };

  await page.goto(url);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await enter(page.getByRole("link", { name: /^Order 24/ }));
  await enter(page.getByRole("button", { name: "Claim it" }));
  await pageWith(page.getByText("Claimed by you"));
  const question = page.url();
  expect(await page.getByRole("row", { name: /Quantity/ }).innerText()).toMatch(/24\s+Stated\s+.*make it 24/);
  expect(await page.getByRole("region", { name: "Decide" }).innerText()).toContain("over dana's limit");

  await enter(page.locator("summary", { hasText: "Edit" }));
  await tabTo(page, page.getByLabel("quantity"));
  await page.keyboard.type("22");
  await tabTo(page, page.getByRole("radio", { name: "1" }));
  for (const key of ["Space", "ArrowRight", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);

  await enter(page.getByRole("button", { name: "Check the changes" }));
  const preview = page.getByRole("region", { name: "Your changes" });
  await pageWith(preview);
  expect(await preview.innerText()).toMatch(/24 → 22.*\$27,576.00 → \$25,278.00/s);

  expect(await first.stop()).toEqual({ code: 0, stderr: "" });
  const second = await running(env, ...serve);
  expect(outboxOf(env.BATON_DATA_DIR)).toEqual([]);
  await enter(page.getByRole("button", { name: "Approve with changes" }));

  await enter(page.getByRole("link", { name: "See the timeline" }));
  await pageWith(page.getByRole("heading", { name: `Session ${sessionId}` }));
  const main = await page.getByRole("main").innerText();
  expect(main).toMatch(
    /Ended\s+Purchase order done\s+Ledger verified.*The user said.*3 in parallel.*Purchase order: done.*dana \(authenticated\).*24 → 22/s,
  );
  expect(outboxOf(env.BATON_DATA_DIR)).toMatchObject([
    { effect: "placeOrder", args: { quantity: 22, unitPrice: 1149 } },
  ]);
  expect((await api("/metrics")).body.totals.values.escalationClarity).toBe(4);

  const branches = page.locator(".parallel:has(> :nth-child(3)) > details");
  const tops = await branches.evaluateAll((all) => all.map((each) => each.getBoundingClientRect().top));
  expect(new Set(tops).size).toBe(1);
  await enter(branches.locator("> summary", { hasText: "vendorRisk" }));
  expect(await page.locator(".handoff[open]").innerText()).toMatch(
    /Sent.*Left out.*Superseded.*Came back.*elevated/s,
  );

  await enter(page.getByRole("link", { name: /^List all \d+/ }).and(page.locator(".handoff[open] a")));
  await pageWith(page.getByRole("heading", { name: /^Left out of/ }));
  const [count] = /\d+(?= items that)/.exec(await page.getByRole("main").innerText());
  expect(await page.getByRole("main").getByRole("listitem").count()).toBe(Number(count));

  await page.goto(`${url}/sessions`);
  await page.getByLabel("Search").fill("LISBON Dana");
  await page.keyboard.press("Enter");
  await page.waitForURL(/q=LISBON/);
  expect(await page.getByRole("main").innerText()).toMatch(
    /1 session.*Order 22.*CC-410.*Decided by dana.*\$25,278\.00/s,
  );

  await page.setViewportSize(PHONE);
  const session = `${url}/sessions/${sessionId}`;
  for (const each of [question, session, `${session}/history`, `${url}/sessions`, `${url}/metrics`]) {
    await page.goto(each);
    expect([each, await overflowOf(page)]).toEqual([each, 0]);
  }
  expect(await second.stop()).toEqual({ code: 0, stderr: "" });
});

test("on a phone, awkward text neither widens a page nor counts as an edit", async () => {
  const args = {
    amount: 0.1,
    reference: "x".repeat(300),
    memo: " <b>a</b>\u202e\0 ",
    letter: "\nDear Noor,\r\n\rThanks.\n",
    urgent: false,
    speed: "slow",
    to: { city: "Oslo", tags: ["a\r\nb"] },
  };
  const schema = z.object({
    amount: z.number(),
    reference: z.string(),
    memo: z.string(),
    letter: z.string(),
    urgent: z.boolean(),
    speed: z.enum(["fast", "slow"]),
    to: z.object({ city: z.string(), tags: z.array(z.string()), floor: z.int().optional() }),
  });
  const { workflow, paid } = payouts({
    effect: { schema },
    role: { run: () => ({ effects: [{ name: "pay", args }] }) },
  });
  const { app, ask } = consoleOf(workflow);
  const question = await ask();
  const server = await listen(app, { host: "127.0.0.1", port: 0 });
  onTestFinished(server.close);
  const extraHTTPHeaders = { Authorization: `Bearer ${tokenOf("dana")}` };
  const page = await newTab({ viewport: PHONE, isMobile: true, colorScheme: "dark", extraHTTPHeaders });
  const submit = () => page.getByRole("button", { name: "Check the changes" }).click();

  for (const path of ["/", "/sessions/s1", question]) {
    await page.goto(server.url + path);
    expect([path, await overflowOf(page)]).toEqual([path, 0]);
  }
  await submit();
  await pageWith(page.getByRole("alert"));
  expect(await page.getByRole("alert").innerText()).toContain("Nothing was changed");

  await page.getByLabel("urgent").selectOption("Yes");
  await page.getByLabel("to › city").fill("Rome");
  await submit();
  await page.getByRole("button", { name: "Approve with changes" }).click();
  await page.getByText("Ledger verified").waitFor();
  expect(paid).toEqual([{ ...args, urgent: true, to: { ...args.to, city: "Rome" } }]);
});

test("a second click on Approve, while the first is being paid, ends at the receipt", async () => {
  const bank = new EventEmitter();
  const paid = [];
  const run = (args) => paid.push(args) && once(bank, "answer").then(() => "paid");
  const { app, ask } = consoleOf(payouts({ effect: { run } }).workflow);
  const { url, page } = await signedIn(app);
  await page.goto(url + (await ask()));
  const approve = page.getByRole("button", { name: "Approve", exact: true });
  await approve.scrollIntoViewIfNeeded();
  const { x, y } = await approve.boundingBox();

  await page.mouse.click(x + 9, y + 9);
  await until(() => paid.length > 0);
  const second = page.waitForResponse((response) => response.request().method() === "POST");
  await page.mouse.click(x + 9, y + 9);
  expect((await second).status()).toBe(303);
  bank.emit("answer");

  await page.getByText("pay: done. paid").first().waitFor();
  expect(paid).toHaveLength(1);
});

test("on a phone, a conflict is ruled on by its button, and Enter in a field rules for nobody", async () => {
  const { app, start, events } = consoleOf(procurement);
  const [{ id }] = (await start(conflicting.messages, conflicting.context)).pending;
  const { url, page } = await signedIn(app, { viewport: PHONE, isMobile: true });
  await page.goto(`${url}/questions/${id}`);
  expect(await page.getByRole("main").innerText()).toMatch(/What this is about\s+2 × Lab freezer/i);

  await page.getByText("Correct or add a detail").click();
  await page.getByLabel(/^Quote\s*The number/).press("Enter");
  await page.getByRole("button", { name: /^Send the order for approval/ }).click();

  await page.getByText("Ledger verified").waitFor();
  expect(await events("decision.made")).toMatchObject([{ decision: { side: "compliance" } }]);
});

test("an approver takes a claim, is signed out in mid-sentence, and comes back to the same page of the inbox", async () => {
  const { workflow } = payouts({ role: { run: () => proposing(1, 2, 3) }, limits: { decideWithin: "7d" } });
  const { app, start, as, wait } = consoleOf(workflow);
  const { pending } = await start();
  await as("lee").api(`/questions/${pending[1].id}/claim`, {});
  const server = await listen(app, { host: "127.0.0.1", port: 0 });
  onTestFinished(server.close);
  const page = await newTab({ viewport: PHONE });
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const signIn = async () => {
    await page.getByLabel("Token").fill(tokenOf("dana"));
    await press("Sign in");
  };
  const reason = () => page.locator("details[open]").getByLabel("Reason");

  await page.goto(`${server.url}/?risk=money&limit=1&offset=1`);
  await signIn();
  await page.getByRole("link", { name: /^Run pay/ }).click();
  await press("Claim it instead");
  await pageWith(page.getByRole("heading", { name: "Take it from lee?" }));
  await press("Take it");
  await pageWith(page.getByText("Claimed by you"));

  await page.locator("summary", { hasText: "Reject" }).click();
  await reason().fill("Not ours:\n发票 & <b>");
  wait(13 * 60);
  await press("Reject");
  await signIn();
  await pageWith(page.getByText("What you typed is kept below"));
  expect(await reason().inputValue()).toBe("Not ours:\n发票 & <b>");
  expect(await page.content()).not.toContain(tokenOf("dana"));
  await press("Reject");

  await pageWith(page.getByRole("heading", { name: "Inbox" }));
  expect(await page.getByLabel("Risk").inputValue()).toBe("money");
  expect(await page.getByRole("main").innerText()).toMatch(/dana rejected.*2 to 2 of 2/s);
});
