import axe from "axe-core";
import { beforeEach, expect, test, vi } from "vitest";
import conflicting from "../../src/workflows/procurement/conflict.json" with { type: "json" };
import ordering from "../../src/workflows/procurement/example.json" with { type: "json" };
import { procurement } from "../../src/workflows/procurement/workflow.js";
import refunding from "../../src/workflows/support/example.json" with { type: "json" };
import { support } from "../../src/workflows/support/workflow.js";
import { emptyDir } from "../fixtures/databases.js";
import { overflowOf, PHONE, pageWith, signedIn, useBrowser } from "./browser.js";
import { consoleOf, payouts } from "./console-of.js";

const DESKTOP = { width: 1240, height: 900 };

useBrowser();
beforeEach(async () => vi.stubEnv("BATON_DATA_DIR", await emptyDir()));

const throwing = () => {
  throw new Error("the bank is down");
};

async function violationsIn(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** A tab on a console, with the check that each of its pages must pass. */
async function tourOf(app) {
  const { url, page } = await signedIn(app);

  /** Checks the page as it opens on a light desktop, and with everything unfolded on a dark phone. It stays unfolded. */
  async function check(heading) {
    await pageWith(page.getByRole("heading", { name: heading }).first());
    await page.setViewportSize(DESKTOP);
    await page.emulateMedia({ colorScheme: "light" });
    expect.soft(await violationsIn(page), `${heading} on a desktop`).toEqual([]);
    await page.setViewportSize(PHONE);
    await page.emulateMedia({ colorScheme: "dark" });
    expect.soft(await overflowOf(page), `${heading} is wider than a phone`).toBe(0);
    expect.soft(await violationsIn(page), `${heading} on a phone`).toEqual([]);
  }

  return {
    page,
    check,
    async visit(path, heading) {
      await page.goto(url + path);
      await check(heading);
    },
    press: (name) => page.getByRole("button", { name, exact: true }).press("Enter"),
  };
}

test("the pages of an order that is edited, and so needs two approvers, pass axe", async () => {
  const { app, start } = consoleOf(procurement);
  const [{ id }] = (await start(ordering.messages, ordering.context)).pending;
  const { page, check, visit, press } = await tourOf(app);

  await visit(`/questions/${id}`, /^Order 24/);
  await page.getByLabel("Quantity").fill("27");
  await press("Check the changes");
  await check("Your changes");
  await press("Approve with changes");
  await check("Session s1");
  const leftOut = await page.locator('a[href*="/left-out/"]').first().getAttribute("href");
  await page.getByRole("link", { name: "Decide" }).press("Enter");
  await check(/^Order 27/);
  await visit(leftOut, /^Left out/);
  await visit("/sessions?q=Dana", "Sessions");
});

test("the pages of a conflict and its claim pass axe", async () => {
  const { app, start, as } = consoleOf(procurement);
  const [{ id }] = (await start(conflicting.messages, conflicting.context)).pending;
  await as("lee").api(`/questions/${id}/claim`, {});
  const { check, visit, press } = await tourOf(app);

  await visit("/", "Inbox");
  await visit(`/questions/${id}`, /disagree/);
  await press("Claim it instead");
  await check("Take it from lee?");
});

test("the pages of a refund pass axe, before and after it is approved", async () => {
  const { app, start } = consoleOf(support);
  const [{ id }] = (await start(refunding.messages, refunding.context)).pending;
  const { check, visit, press } = await tourOf(app);

  await visit(`/questions/${id}?inbox=`, /^Refund/);
  await press("Approve");
  await check("Inbox");
  await visit(`/questions/${id}`, /^Was asked/);
  await visit("/sessions/s1/history", "Session s1");
  await visit("/metrics", "Metrics");
});

test("the pages of a stuck step, of failures and of mistakes pass axe", async () => {
  const { app, ask } = consoleOf(payouts({ role: { run: throwing } }).workflow);
  const { page, visit } = await tourOf(app);

  await visit(await ask(), /broke down/);
  await visit("/failures", "Failures");
  await visit("/?risk=huge", "Inbox");
  await visit("/questions/none", /./);
  await page.setExtraHTTPHeaders({ Authorization: "" });
  await visit("/sign-in", /Sign in/);
});

test("the page of an effect in doubt passes axe, but not with a field that has no label", async () => {
  const { app, ask, api } = consoleOf(payouts({ effect: { label: "Payout", run: throwing } }).workflow);
  await api(`${await ask()}/decision`, { type: "approve" });
  const [{ id }] = (await api("/inbox")).body.items;
  const { page, visit } = await tourOf(app);

  await visit(`/questions/${id}`, "Payout: did it go through?");
  await page.getByRole("main").evaluate((main) => main.append(document.createElement("input")));

  expect(await violationsIn(page)).toEqual(["label: <input>"]);
});
