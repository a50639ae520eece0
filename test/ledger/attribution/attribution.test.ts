import { tool } from "@langchain/core/tools";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { attributionsIn } from "../../../src/ledger/attribution/attribution.js";
import { inOrder, payment, proposing, waves } from "../../fixtures/team.js";
import { fine, role, sloppy, started, team } from "../desk.js";
import { erased } from "../ledgers.js";

const throwing = (message) => () => {
  throw new Error(message);
};
const archive = (run) => tool(run, { name: "archive", description: "Look up.", schema: z.object({}) });
const searching = async (_, kit) => ({ result: await kit.call("archive", {}) });
const payer = (overrides = {}) => role(inOrder(proposing(5), fine), { proposes: [payment(overrides).pay] });
const routeOf = ({ suggested, results }) => ({ to: "second" in results ? [] : [suggested ?? "first"] });

const blame = async (session) => attributionsIn(await session.ledger());
/** The fault is planted in the second role, so that the first bad handoff is not just the first. */
const after = (planted, more = {}) =>
  started(team({ opener: role(fine), planted }, { route: waves("opener", "planted"), ...more }));

describe("a fault planted in the real graph", () => {
  it("is a wrong delegation when the role says that the work is another's", async () => {
    const roles = {
      first: role(() => ({ outcome: "failed", failure: "wrong_role", next: "second" })),
      second: role(fine),
    };

    expect(await blame(await started(team(roles, { route: routeOf })))).toMatchObject([
      { cause: "wrong_delegation", handoffId: "h1", role: "first", status: "done" },
    ]);
  });

  it.each([
    ["calls a tool", searching],
    ["proposes an effect", () => proposing(5)],
  ])("is a wrong delegation when the role %s beyond its authority", async (_, run) => {
    expect(await blame(await after(role(run)))).toMatchObject([
      { cause: "wrong_delegation", handoffId: "h2", status: "open" },
    ]);
  });

  it("is a wrong delegation when staff give a proposal's work to another role", async () => {
    const session = await after(payer());
    await session.decide(session.pending[0], "take_over", { next: "opener" });

    expect(await blame(session)).toMatchObject([
      { cause: "wrong_delegation", handoffId: "h2", role: "planted" },
    ]);
  });

  it("is a lacking fact when the ack refuses the packet", async () => {
    const from = archive(() => JSON.stringify({ tier: "gold" }));
    const roles = {
      first: role(fine, { needs: { required: ["account.tier"] } }),
      finder: role(searching, { tools: [from] }),
    };
    const facts = { "account.tier": { schema: z.string(), from } };

    expect(await blame(await started(team(roles, { facts, route: waves("first") })))).toMatchObject([
      {
        cause: "missing_fact",
        handoffId: "h1",
        status: "done",
        evidence: expect.stringContaining("account.tier"),
      },
    ]);
  });

  it("is a lacking fact when the role asks for one", async () => {
    const session = await after(role(() => ({ outcome: "needs_input", missing: ["the parcel's weight"] })));

    expect(await blame(session)).toMatchObject([{ cause: "missing_fact", handoffId: "h2" }]);
  });

  it.each([
    ["its result has the wrong type", sloppy(({ trigger }) => trigger === "retry")],
    ["it is no return packet", role(inOrder({ surprise: true }, fine))],
  ])("is a broken contract when %s", async (_, planted) => {
    expect(await blame(await after(planted))).toMatchObject([{ cause: "broken_contract", handoffId: "h2" }]);
  });

  it("is an unclear escalation when staff rate the question so", async () => {
    const session = await after(role(() => ({ outcome: "failed", failure: "needs_judgement" })));
    await session.decide(session.pending[0], "reject", { clarity: 1 });

    expect(await blame(session)).toMatchObject([
      {
        cause: "unclear_escalation",
        handoffId: "h3",
        role: "controller",
        status: "failed",
        evidence: expect.stringContaining("rated 1 of 5"),
      },
    ]);
  });

  it.each([
    ["a tool throws", () => role(searching, { tools: [archive(inOrder(throwing("down"), "ok"))] })],
    [
      "a role lacks what its tool failed to give",
      () =>
        role(
          (...args) => searching(...args).catch(() => ({ outcome: "needs_input", missing: ["the file"] })),
          { tools: [archive(throwing("down"))] },
        ),
    ],
    ["an effect throws", () => payer({ risk: "harmless", run: throwing("timed out") })],
  ])("is a tool failure when %s", async (_, planted) => {
    expect(await blame(await after(planted()))).toMatchObject([{ cause: "tool_or_model", handoffId: "h2" }]);
  });

  it("is a model failure in the handoff whose model fails, and in none when routing's does", async () => {
    const options = { rules: throwing("overloaded") };
    const thinker = { purpose: "Think.", instructions: "Think." };

    expect(await blame(await started(team({ thinker }), options))).toMatchObject([
      { cause: "tool_or_model", handoffId: "h1" },
    ]);
    expect(await blame(await started(team({ a: role(fine), b: role(fine) }), options))).toMatchObject([
      { cause: "tool_or_model", handoffId: null },
    ]);
  });

  it("is the workflow's error when a role's code throws, and in no handoff when its route does", async () => {
    expect(await blame(await after(role(inOrder(throwing("oops"), fine))))).toMatchObject([
      { cause: "workflow_error", handoffId: "h2" },
    ]);
    expect(await blame(await started(team({ a: role(fine) }, { route: throwing("oops") })))).toMatchObject([
      { cause: "workflow_error", handoffId: null },
    ]);
  });

  it("is unknown when staff give up a run in which nothing went wrong", async () => {
    const session = await after(role(() => ({ outcome: "failed", failure: "needs_judgement" })));
    await session.decide(session.pending[0], "reject", { clarity: 4 });

    expect(await blame(session)).toMatchObject([{ cause: "unknown", handoffId: null, status: "failed" }]);
  });

  it.each([
    ["approve", {}, "h2", "planted"],
    ["edit", { args: { amount: 9 } }, "h3", "staff"],
  ])(
    "lies with whoever chose the arguments when a precondition fails after %s",
    async (type, more, handoffId, role) => {
      // An edit is tried before it is taken, so the account empties only once the decision is made.
      const precondition = async () =>
        (await session.events("decision.made")).length > 0 ? "the account is empty" : undefined;
      const session = await after(payer({ precondition }));
      await session.decide(session.pending[0], type, more);

      expect(await blame(session)).toMatchObject([{ cause: "precondition", handoffId, role }]);
    },
  );

  it("is unknown when the roles go round in circles", async () => {
    const session = await started(team({ clerk: role(fine) }, { route: () => ({ to: ["clerk"] }) }));

    expect(await blame(session)).toMatchObject([{ cause: "unknown", handoffId: null }]);
  });
});

describe("attribution", () => {
  it("takes the first of several faults, and one for each run", async () => {
    const roles = {
      a: sloppy(({ trigger }) => trigger === "retry"),
      b: role(inOrder(throwing("oops"), fine)),
    };
    const session = await started(team(roles, { route: waves("a", "b") }));
    await session.send("Once more.");

    expect(await blame(session)).toMatchObject([
      { turn: 1, cause: "broken_contract", handoffId: "h1" },
      { turn: 2, cause: "broken_contract", handoffId: "h5" },
    ]);
  });

  it("follows a run into the turn that began while it waited", async () => {
    const session = await after(sloppy(() => false));
    await session.send("Any news?");
    const [question] = await session.runtime().inbox();
    await session.decide(question, "reject");

    expect(await blame(session)).toMatchObject([{ turn: 1, cause: "broken_contract", handoffId: "h2" }]);
  });

  it.each(["approve", "reject"])("finds no fault in a gate at which staff %s", async (type) => {
    const session = await after(payer());
    await session.decide(session.pending[0], type, { clarity: 3 });

    expect(await blame(session)).toEqual([]);
  });

  it("finds no fault in asking the user what only they know", async () => {
    const asking = role(() => ({ outcome: "needs_input", missing: ["a colour"], reply: "Which colour?" }));

    expect(await blame(await after(asking))).toEqual([]);
  });

  it("says of an erased ledger only what the types of its events show", async () => {
    const session = await after(sloppy(({ trigger }) => trigger === "retry"));

    expect(attributionsIn(erased(await session.ledger()))).toMatchObject([
      { cause: "broken_contract", handoffId: "h2", role: "planted" },
    ]);
  });
});
