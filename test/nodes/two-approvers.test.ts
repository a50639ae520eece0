import { describe, expect, test } from "vitest";
import { z } from "zod";
import { showEffect } from "../../src/cli/show/accounts.js";
import { effectsIn } from "../../src/ledger/replay/effects.js";
import { payouts } from "../fixtures/payouts.js";
import { sessionOf } from "../fixtures/team.js";

/** A payment of 250 that waits. `as` decides whatever question is then open. */
async function waiting(effect = {}, options = {}, role = {}) {
  const { workflow, paid } = payouts({ effect: { twoApprovers: true, ...effect }, role });
  const session = sessionOf(workflow, options);
  const [first] = (await session.start()).pending;
  const open = async () => (await session.runtime().read("s1")).pending[0];
  const as = async (by, type = "approve", more = {}) => session.decide(await open(), type, { by, ...more });
  const account = async () => effectsIn((await session.runtime().audit("s1")).events)[0];
  return { ...session, paid, first, open, as, account };
}

describe("an effect that needs two approvers", () => {
  test("runs only on the second approval, and the ledger and the audit name both", async () => {
    const { as, paid, first, events, account } = await waiting();

    const { status, pending } = await as("dana");
    expect([status, paid, (await account()).status]).toEqual(["waiting", [], "pending"]);
    expect(pending).toMatchObject([{ effect: { id: first.effect.id, firstApprover: "dana" } }]);

    expect(await as("lee")).toMatchObject({ status: "done" });
    expect(paid).toEqual([{ amount: 250 }]);
    expect(await events("decision.made")).toMatchObject([{ approval: "first" }, { approval: "second" }]);
    expect(await events("effect.settled")).toMatchObject([{ effect: { approvedBy: "dana and lee" } }]);
    expect(showEffect(await account())).toMatch(/Approvals +dana \(asserted\)\n +lee \(asserted\)\n/);
  });

  test.each([
    ["dana", "approve", {}],
    [" DANA ", "approve", {}],
    ["dana", "edit", { args: { amount: "250" } }],
  ])("refuses the first approver again, as %j by %s, and records that", async (by, type, more) => {
    const { as, paid, events } = await waiting();
    await as("dana");

    await expect(as(by, type, more)).rejects.toThrow("the second must come from someone else");

    expect([paid.length, (await events("decision.refused")).length]).toEqual([0, 1]);
    await as("lee");
    expect(paid).toHaveLength(1);
  });

  test("takes an edit as its maker's first approval, which voids the one before", async () => {
    const { as, paid, account, events } = await waiting({ question: ({ amount }) => `Pay ${amount}?` });
    await as("dana");

    const { pending } = await as("lee", "edit", { args: { amount: 200 } });
    expect(pending).toMatchObject([{ question: "Pay 200?", effect: { amount: 200, firstApprover: "lee" } }]);
    expect((await events("decision.made"))[1]).toMatchObject({ approval: "first", voids: "dana" });
    await expect(as("lee")).rejects.toThrow("someone else");
    expect(paid).toEqual([]);

    await as("dana");
    expect(paid).toEqual([{ amount: 200 }]);
    expect((await account()).approvals.map(({ name, isVoid }) => [name, isVoid])).toEqual([
      ["dana", true],
      ["lee", false],
      ["dana", false],
    ]);
  });

  test("shows the second approver an edited draft, and sends that", async () => {
    const role = {
      drafts: ["note"],
      run: () => ({
        drafts: [{ name: "note", content: "Hello." }],
        effects: [{ name: "pay", args: { amount: 250, note: "note" } }],
      }),
    };
    const effect = { schema: z.object({ amount: z.number(), note: z.string() }), draft: "note" };
    const { as, paid, account } = await waiting(effect, {}, role);

    const [second] = (await as("dana", "edit", { args: { note: "Dear Noor." } })).pending;
    await as("lee");

    expect(second.effect.arguments.at(-1)).toMatchObject({ basis: "draft", value: "Dear Noor." });
    expect([...paid, (await account()).args]).toEqual(Array(2).fill({ amount: 250, note: "Dear Noor." }));
  });

  test("holds each approver to their own limit", async () => {
    const approvers = [{ name: "dana" }, { name: "lee", limit: 100 }, { name: "kim", limit: 250 }];
    const { as, paid } = await waiting({}, { approvers });

    await expect(as("lee")).rejects.toThrow("over lee's limit");
    await as("dana");
    await expect(as("lee")).rejects.toThrow("over lee's limit");
    await as("kim");

    expect(paid).toHaveLength(1);
  });

  test.each(["dana", "lee"])("can be rejected by %s after the first approval", async (by) => {
    const { as, paid, account } = await waiting();
    await as("dana");

    await as(by, "reject");

    expect([paid, await account()]).toMatchObject([[], { status: "rejected", responsible: { name: by } }]);
  });

  test("keeps the first approval through a restart, a message and a missed deadline", async () => {
    const { as, paid, restart, send, wait, resume } = await waiting();
    await send("Any news?");
    await as("dana");
    restart();
    await send("And now?");
    wait(90);
    await resume();

    await expect(as("dana")).rejects.toThrow("someone else");
    await as("lee");
    expect(paid).toHaveLength(1);
  });

  test("starts over under a new version of its workflow", async () => {
    const { as, restart, resume } = await waiting();
    await as("dana");
    restart(payouts({ effect: { twoApprovers: true }, version: 2 }).workflow);

    const [{ effect }] = (await resume()).pending;

    expect([effect.twoApprovers, effect.firstApprover]).toEqual([true, undefined]);
  });

  test.each([{ risk: "harmless" }, { confirmedBy: () => "user" }])(
    "goes to staff despite %o",
    async (effect) => {
      expect((await waiting(effect)).first).toMatchObject({ effect: { twoApprovers: true } });
    },
  );
});

test.each([
  ["at the sum", { above: 250 }, undefined, 1],
  ["above it", { above: 249.99 }, undefined, 0],
  ["edited up past it", { above: 300 }, 301, 0],
  ["edited down to it", { above: 200 }, 200, 1],
])(
  "one approval of an amount %s makes the right number of payments",
  async (_, twoApprovers, amount, runs) => {
    const { as, paid } = await waiting({ twoApprovers });

    await (amount ? as("dana", "edit", { args: { amount } }) : as("dana"));

    expect(paid).toHaveLength(runs);
  },
);

test("an amount that is unknown needs two approvers", async () => {
  const { first } = await waiting({ twoApprovers: { above: 1000 }, amount: () => Number.NaN });

  expect(first.effect.twoApprovers).toBe(true);
});

test.each([
  [{ twoApprovers: 500 }, "must be true, or like"],
  [{ twoApprovers: { above: 5 }, amount: undefined }, "needs an `amount`"],
  [{ currency: "dollars" }, "must be a code"],
  [{ display: { amount: { format: "money" } } }, "needs a `currency`"],
  [{ display: { sum: { label: "Sum" } } }, "not a field of its schema"],
])("a workflow with an effect of %o is refused", (effect, why) => {
  expect(() => payouts({ effect })).toThrow(why);
});
