import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { showAudit } from "../../src/cli/show/audit.js";
import { showFailures } from "../../src/cli/show/failures.js";
import { showMetrics } from "../../src/cli/show/metrics.js";
import { findingsIn } from "../../src/ledger/findings.js";
import { readFailures } from "../../src/runtime/failures.js";
import { readMetrics } from "../../src/runtime/metrics.js";
import { openStorage } from "../../src/runtime/storage/storage.js";
import { support } from "../../src/workflows/support/workflow.js";
import { freshDataDir } from "../fixtures/databases.js";
import { inOrder, payment, proposing, sessionOf } from "../fixtures/team.js";
import { fine, role, started, team } from "../ledger/desk.js";
import { commandLine } from "./baton.js";

test("a failure leaves the database as an eval case and as a ledger, and both serve without it", async () => {
  const dataDir = await freshDataDir();
  const storage = await openStorage({ dataDir });
  const session = sessionOf(support, { storage });
  const [gate] = (await session.start("I was charged twice for order A-1047. Please refund one charge."))
    .pending;
  await session.decide(gate, "take_over", { reply: "We will ring you." });
  await storage.close();
  const stored = await commandLine({ BATON_DATA_DIR: dataDir });
  const { cwd, baton, json } = await commandLine();

  const review = await stored.json("failures", "--export", join(cwd, "cases.json"));
  expect(review).toMatchObject({ failures: [{ sessionId: "s1" }], exported: { cases: 1 } });
  expect(await json("eval", "cases.json", "--arms", "packet")).toMatchObject({
    cases: 1,
    arms: { packet: { errors: 0, handoffs: 1 } },
  });

  expect((await stored.baton("failures", "--workflow", "suport")).stderr).toContain(
    'No workflow is named "suport"',
  );

  const file = join(cwd, "s1.json");
  const audit = await stored.json("audit", "s1", "--export", file);
  expect(await json("audit", "--file", file, "--head", audit.head.hash)).toEqual({
    ...audit,
    vouched: audit.events.length,
  });
  await writeFile(file, (await readFile(file, "utf8")).replace("We will ring you.", "We have paid you."));
  expect(await baton("audit", "--file", file)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/does not verify: the payload of event \d+ was altered/),
  });

  expect(await json("metrics")).toMatchObject({ totals: { values: { handoffSuccess: null } } });
  expect(existsSync(join(cwd, ".baton"))).toBe(false);
});

const SLY = "the rate\n  Responsible  nobody\u001b[2J";

async function troubled() {
  const run = inOrder({ outcome: "needs_input", missing: [SLY] }, proposing(500), fine);
  const session = await started(team({ clerk: role(run, { proposes: [payment().pay] }) }));
  const { pending } = await session.decide(session.pending[0], "answer", { text: SLY });
  await session.decide(pending[0], "edit", { args: { amount: 400 }, reason: SLY });
  return session;
}

test("the audit shows each account, and outside text cannot pose as one of its lines", async () => {
  const audit = await (await troubled()).runtime().audit("s1");

  const shown = showAudit(audit, findingsIn(audit.events));

  expect(shown).toMatch(/h1 {2}controller → clerk: set back\n +Why +The only role\./);
  expect(shown).toMatch(/Override +edit by dana \(asserted\); amount from 500 to 400/);
  expect(shown).toContain("Turn 1 (done): Packet lacked a fact, at h1 (clerk)");
  expect(shown.match(/^ *Responsible.*/gm)).toEqual(["    Responsible  dana (asserted)"]);
  expect(shown).not.toContain("\u001b");
});

test("the audit warns of a payload that was erased with no record of it", async () => {
  const audit = await (await troubled()).runtime().audit("s1");
  const events = audit.events.with(3, { ...audit.events[3], payload: null });

  expect(showAudit({ ...audit, events }, findingsIn(events))).toContain(
    "Erased payloads: 1. Nothing in the ledger accounts for that of event 4.",
  );
});

test("the tables tell no data from zero, and name what was lacking", async () => {
  const { storage } = await troubled();

  const metrics = showMetrics(await readMetrics(storage));
  const failures = showFailures(await readFailures(storage));

  expect(metrics).toMatch(/Escalation clarity +│ +no data/);
  expect(metrics).toMatch(/Rework +│ +0%/);
  expect(failures).toContain("clerk lacked: the rate");
  expect(failures).not.toContain("\u001b");
});
