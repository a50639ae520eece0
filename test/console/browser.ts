import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { listen } from "../../src/console/listen.js";
import { tokenOf } from "./console-of.js";

export const PHONE = { width: 360, height: 740 };
const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

let browser: Browser;

/** Keeps one browser open for the tests of the file that calls it. */
export function useBrowser() {
  beforeAll(async () => {
    const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
    const executablePath = process.env.CHROMIUM_PATH ?? onPath.find(existsSync);
    if (!executablePath)
      throw new Error("Put chromium on PATH, or set CHROMIUM_PATH to a Chromium or Chrome.");
    browser = await chromium.launch({ executablePath, args: OFFLINE });
  });
  afterAll(() => browser?.close());
}

/** A tab of its own. Its test fails if any page breaks the content security policy. */
export async function newTab(options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(120_000);
  const violations = [];
  await page.exposeFunction("violated", (what) => violations.push(what));
  await page.addInitScript(
    "addEventListener('securitypolicyviolation', (event) => violated(event.violatedDirective))",
  );
  onTestFinished(async () => {
    await page.close();
    expect(violations).toEqual([]);
  });
  return page;
}

/** The top of a page can be there while its end and its styles are still to come. */
export async function pageWith(target) {
  await target.waitFor();
  await target.page().waitForLoadState();
}

export async function overflowOf(page) {
  return page.evaluate(() => {
    for (const details of document.querySelectorAll("details"))
      Object.assign(details, { name: "", open: true });
    return document.documentElement.scrollWidth - document.documentElement.clientWidth;
  });
}

/** A tab in which dana is signed in to a console, and that console's address. */
export async function signedIn(app, options = {}) {
  const server = await listen(app, { host: "127.0.0.1", port: 0 });
  onTestFinished(server.close);
  const extraHTTPHeaders = { Authorization: `Bearer ${tokenOf("dana")}` };
  return { url: server.url, page: await newTab({ extraHTTPHeaders, ...options }) };
}
