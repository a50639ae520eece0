import { cp, readFile, symlink, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { commandLine, failure } from "../cli/baton.js";
import { bundled } from "../fixtures/bundle.js";
import { emptyDir, freshDataDir } from "../fixtures/databases.js";
import { client, runningFrom } from "./baton-process.js";
import { PAYOUTS_CONFIG } from "./payouts-config.js";

/** What a fork writes to add two kinds of decision: each text goes after the first match of its pattern. */
const ADDITIONS: [file: string, after: RegExp, text: string][] = [
  [
    "contracts/decision.ts",
    /export const Decision = .*\[/,
    `decided.extend({ type: z.literal("put_off"), until: words.describe("When to look again"), days: z.int().optional() }),
     decided.extend({ type: z.literal("approve_with_note"), note: words }),`,
  ],
  [
    "contracts/decision.ts",
    /export const DECISIONS\b.*\{/,
    `put_off: { takenBy: { approval: 8 }, effect: "withdrawn", pastTense: "put off", about: "It waits for another day." },
     approve_with_note: { takenBy: { approval: 9 }, effect: "approved", pastTense: "noted", about: "It runs, with a note." },`,
  ],
  [
    "nodes/human/decisions.ts",
    /export const RULES\b.*\{/,
    `put_off: { apply: () => ({ update: {} }) },
     approve_with_note: { apply: (given, step) => RULES.approve.apply(given, step) },`,
  ],
];

async function makeFork() {
  const root = await emptyDir();
  for (const name of ["src", "package.json"]) await cp(name, join(root, name), { recursive: true });
  await symlink(resolve("node_modules"), join(root, "node_modules"), "junction");
  for (const [file, after, text] of ADDITIONS) {
    const path = join(root, "src", file);
    const source = await readFile(path, "utf8");
    expect(source).toMatch(after);
    await writeFile(path, source.replace(after, `$&${text}`));
  }
  return root;
}

let fork: Promise<string>;

/** The fork's command line, on a data folder of its own. */
async function forked() {
  fork ??= makeFork();
  const main = await bundled(join(await fork, "src/cli/main.ts"));
  const env = { BATON_DATA_DIR: await freshDataDir() };
  const line = await commandLine(env, [main]);
  for (const folder of [line.cwd, env.BATON_DATA_DIR])
    await writeFile(join(folder, "baton.config.ts"), PAYOUTS_CONFIG);
  return { ...line, main, env };
}

test("a kind that is added to the table and the rules alone can be decided on the command line", async () => {
  const { baton, json, cwd } = await forked();
  await writeFile(join(cwd, "said.txt"), "Pay me.");
  const { sessionId, pending } = await json("run", "payouts", "said.txt");
  const decide = (...words) => baton("decide", pending[0].id, ...words, "--as", "ada");

  expect((await baton("decide", "--help")).stdout).toMatch(
    /put-off +It waits for another day\.\n +until=WORDS +When to look again\n +days=NUMBER +\(optional\)/,
  );
  expect(await decide("put-off", "--set", "days=3")).toEqual(failure(2, /until/));
  expect(await decide("put-off", "--set", "by=ben")).toEqual(failure(2, /sets until, days, and not "by"/));
  expect((await decide("approve-with-note", "--set", "note=42")).stdout).toContain("With note: 42.");
  const { effects, handoffs } = await json("audit", sessionId);

  expect(handoffs.at(-1).decided.decision).toMatchObject({ type: "approve_with_note", note: "42" });
  expect(effects).toMatchObject([{ status: "done", responsible: { name: "ada" }, overrides: [] }]);
});

test("the console gives such a kind a form, a receipt and the approver's limit", async () => {
  const { main, env } = await forked();
  const token = "lee-token-".padEnd(24, "0");
  const approvers = JSON.stringify([{ name: "lee", limit: 100, token }]);
  const { url } = await runningFrom(main, { ...env, BATON_APPROVERS: approvers }, "serve", "--port", "0");
  const headers = { Authorization: `Bearer ${token}`, "Sec-Fetch-Site": "same-origin" };
  const api = client(url, headers);
  const { body } = await api("/sessions", {
    workflow: "payouts",
    messages: [{ role: "user", content: "Pay." }],
  });
  async function page(form = undefined) {
    const post = form && { method: "POST", body: new URLSearchParams(form) };
    const response = await fetch(`${url}/questions/${body.pending[0].id}`, { headers, ...post });
    return { status: response.status, html: await response.text() };
  }

  const { html } = await page();
  expect(html).toMatch(
    /Put off.*It waits for another day.*name="fields.until".*When to look again.*type="number"/s,
  );
  expect(html).toMatch(/Approve with note<\/summary>\s*<div[^>]*>This is beyond your authority/);
  expect((await page({ type: "approve_with_note", "fields.note": "Fine" })).status).toBe(403);
  expect(await page({ type: "put_off", "fields.until": "", "fields.days": "3" })).toEqual({
    status: 400,
    html: expect.stringContaining('name="fields.days" value="3"'),
  });

  const receipt = await page({ type: "put_off", "fields.until": "<b>Monday", "fields.days": "3" });
  expect(receipt.html).toContain("<b>lee put off.</b> pay did not run.");
  expect(receipt.html).toContain("until: &lt;b&gt;Monday");
  const { events } = (await api(`/sessions/${body.sessionId}/audit`)).body;
  expect(events.find(({ type }) => type === "decision.made").payload.decision).toMatchObject({ days: 3 });
});

test("a front end chooses such a kind by filling in its blanks", async () => {
  fork ??= makeFork();
  const { frontEndRequest, decisionFrom } = await import(join(await fork, "src/nodes/human/front-ends.ts"));
  const effect = { name: "pay", arguments: [{ name: "amount", value: 250 }] };
  const question = {
    id: "q1",
    reason: "approval",
    options: ["approve", "put_off"],
    effect,
    envelope: { openRisks: [] },
  };
  const session = { pending: [question], turn: {}, progress: { escalations: 1, spentAnswers: [] } };
  const [{ name, args }] = frontEndRequest(session).action_requests;
  const submit = (typed) =>
    decisionFrom([{ type: "edit", args: { action: name, args: { ...args, ...typed } } }], session);

  expect(args).toEqual({ amount: 250, "put_off.until": "", "put_off.days": "", "put_off.reason": "" });
  expect(submit({ "put_off.until": "Monday", "put_off.days": "3" })).toMatchObject({
    type: "put_off",
    until: "Monday",
    days: 3,
  });
  expect(submit({ "put_off.days": "3" })).toMatch(/no valid put_off \(until/);
  expect(submit({ "put_off.until": "Monday", amount: 1 })).toMatch(/cannot also change amount/);
  expect(submit({})).toMatchObject({ type: "approve" });
});
