import { describe, expect, it } from "vitest";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { threadOf } from "../fixtures/bare-graph.js";
import { inOrder, payment, proposing, sessionOf } from "../fixtures/team.js";

function desk(till = { holds: () => 300 }) {
  const precondition = ({ amount }) => (amount > till.holds() ? "the till is short" : undefined);
  const { pay, paid } = payment({ precondition });
  const roles = { payer: { purpose: "Pay.", proposes: [pay], run: inOrder(proposing(10), {}) } };
  return { paid, workflow: defineWorkflow({ name: "desk", roles }) };
}
const to = (amount) => ({ args: { amount } });

describe("an edit that the precondition objects to", () => {
  it("is refused by the runtime before it is stored, and can be corrected", async () => {
    const { workflow, paid } = desk();
    const session = sessionOf(workflow);
    const [question] = (await session.start()).pending;

    await expect(session.decide(question, "edit", to(400))).rejects.toThrow("the till is short");
    expect(await session.storage.requests.waiting("s1")).toEqual([]);
    await session.decide(question, "edit", to(40));
    expect(paid).toEqual([{ amount: 40 }]);
  });

  it.each([
    ["objects by then", () => 100, "the till is short"],
    ["throws", () => JSON.parse("{"), "could not be checked"],
  ])("is refused by the worker that takes it, if the precondition %s", async (_, holds, why) => {
    const till = { holds: () => 300 };
    const { workflow, paid } = desk(till);
    const session = sessionOf(workflow);
    const [question] = (await session.start()).pending;
    await session
      .runtime()
      .mailbox.decide({ type: "edit", escalationId: question.id, by: "dana", ...to(200) });
    till.holds = holds;
    await session.runtime().work("s1");

    expect(await session.events("decision.refused")).toMatchObject([{ why: expect.stringContaining(why) }]);
    till.holds = () => 100;
    await session.decide(question, "edit", to(40));
    expect(paid).toEqual([{ amount: 40 }]);
  });

  it("leaves the question waiting under Studio, with the reason", async () => {
    const { workflow, paid } = desk();
    const { say, decide } = threadOf(workflow);
    const { question } = await say("Pay.");

    expect((await decide(question, "edit", to(400))).asked).toMatchObject({
      pending: [question],
      refusal: expect.stringContaining("the till is short"),
    });
    await decide(question, "edit", to(40));
    expect(paid).toEqual([{ amount: 40 }]);
  });
});
