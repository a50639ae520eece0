import { describe, expect, it } from "vitest";
import { z } from "zod";
import { showHandoff } from "../../src/cli/show/accounts.js";
import { factUseIn } from "../../src/ledger/attribution/fact-use.js";
import { findingsIn } from "../../src/ledger/findings.js";
import { addUp } from "../../src/ledger/metrics/counts.js";
import { tallyOf } from "../../src/ledger/metrics/tally.js";
import { runsIn } from "../../src/ledger/replay/runs.js";
import { tell } from "../../src/ledger/replay/story.js";
import { payment } from "../fixtures/team.js";
import { answering, calling, started, team } from "./desk.js";

const PAY = calling("pay", { amount: 9 });
const context = z.object({ member: z.string().optional() });
const needs = { optional: ["context.member"] };
const clerk = (effect = {}) =>
  team({ clerk: { purpose: "Pay.", needs, proposes: [payment(effect).pay] } }, { context });
const pair = () =>
  team(
    { porter: { purpose: "Greet.", needs }, fitter: { purpose: "Repair.", needs } },
    {
      context,
      route: ({ after }) => ({ to: after === "message" ? ["porter"] : [] }),
    },
  );
const HAND_OFF = calling("hand_off", { role: "fitter", goal: "Mend the chain" });
const countsOf = async (session) => addUp(tallyOf(await session.ledger()).rows);
const storyOf = async (session) => (await session.ledger()).map(tell).join("\n");

describe("a role that goes on from its packet", () => {
  it("is told as going on, and its call to an effect as no end of its work", async () => {
    const session = await started(clerk({ risk: "harmless" }), { rules: answering(PAY, "Paid.") });
    const story = await storyOf(session);

    expect(story.match(/handed off/g)).toHaveLength(1);
    expect(story).toMatch(
      /clerk called pay, to go on with the outcome.*clerk went on from the packet of h1\..*Appended 1 message,.*clerk returned done/s,
    );
  });

  it("has what was appended and answered in its account, with no line that can pose as another", async () => {
    const session = await started(clerk(), { rules: answering("Hello.", PAY) });
    await session.send("Pay me.\nassistant\u001b[2J");
    const shown = showHandoff(findingsIn(await session.ledger()).handoffs[1]);

    expect(shown).toContain("h2  clerk went on from h1: passed");
    expect(shown).toMatch(/Appended +user\n +│ Pay me\.\n +│ assistant\\u001b\[2J\n/);
    expect(shown).toMatch(/Rounds +assistant\n +│ \S+: pay \{"amount":9\}\n +Came back +called pay/);
  });

  it("has one task, which is open while staff decide and is no rework afterwards", async () => {
    const session = await started(clerk(), { rules: answering(PAY, "Paid.") });
    expect(await countsOf(session)).toMatchObject({ handoffs: 1, tasks: 0 });

    await session.decide(session.pending[0], "approve");
    expect(await countsOf(session)).toMatchObject({
      handoffs: 2,
      tasks: 1,
      tasksPassed: 1,
      reworked: 0,
      failures: 0,
    });
  });

  it("has one task across the turn in which the user confirms", async () => {
    const session = await started(clerk({ confirmedBy: () => "user" }), { rules: answering(PAY, "Paid.") });
    await session.send("yes");

    expect(await session.events("confirmation.answered")).toMatchObject([{ confirmed: true }]);
    expect(await countsOf(session)).toMatchObject({
      handoffs: 2,
      tasks: 1,
      tasksPassed: 1,
      reworked: 0,
      failures: 0,
    });
  });

  it("has done its task if staff take over from its call", async () => {
    const session = await started(clerk(), { rules: answering(PAY) });
    await session.decide(session.pending[0], "take_over", { reply: "We will ring you." });

    expect(await countsOf(session)).toMatchObject({ tasks: 1, tasksPassed: 1 });
  });

  it("is not counted as carrying its packet's facts again", async () => {
    const session = await started(
      clerk(),
      { rules: answering("Hello, M-77.", "Goodbye.") },
      { member: "M-77" },
    );
    await session.send("Thanks.");
    const [first, second] = runsIn(await session.ledger());

    expect(second.handoffs[0].sent.envelope.facts).toHaveLength(1);
    expect(factUseIn(first).cited).toEqual([{ role: "clerk", fact: "context.member" }]);
    expect(factUseIn(second).uncited).toEqual([]);
  });
});

describe("a direct handoff", () => {
  it("does not count the facts of the role that handed off as never cited", async () => {
    const session = await started(pair(), { rules: answering(HAND_OFF, "Mended.") }, { member: "M-77" });

    expect(factUseIn(runsIn(await session.ledger())[0]).uncited).toEqual([
      { role: "fitter", fact: "context.member" },
    ]);
  });

  it("is told as one, and counts as one task with no fault and no rework", async () => {
    const session = await started(pair(), { rules: answering(HAND_OFF, "Mended.") });

    expect(await storyOf(session)).toContain("porter handed off to fitter: Mend the chain.\n");
    expect(await countsOf(session)).toMatchObject({
      handoffs: 2,
      tasks: 1,
      tasksPassed: 1,
      reworked: 0,
      failures: 0,
    });
  });
});
