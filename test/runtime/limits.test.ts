import { beforeAll, describe, expect, it } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { INPUT_LIMITS } from "../../src/contracts/limits.js";
import { inOrder, payment, proposing, sessionOf } from "../fixtures/team.js";

function desk(effect = {}, options = {}) {
  const { pay, paid } = payment(effect);
  const clerk = { purpose: "Pay.", proposes: [pay], run: inOrder(proposing(5000), { reply: "Heard." }) };
  return { paid, session: sessionOf(defineWorkflow({ name: "desk", roles: { clerk } }), options) };
}

describe("an approver who has a limit", () => {
  const approvers = [{ name: "dana", limit: 100 }, { name: "kim" }];
  const schema = z.object({ amount: z.union([z.number(), z.string(), z.null()]) });
  const amount = (args) => args.amount;

  it.each([
    ["is not declared", {}, undefined],
    ["is edited to null", { schema, amount }, { amount: null }],
    ["is edited to blank text", { schema, amount }, { amount: "" }],
    ["is worked out from null", { schema, amount: (args) => args.amount * 2 }, { amount: null }],
  ])("cannot approve an amount that %s, though one with no limit can", async (_, effect, args) => {
    const { session, paid } = desk(effect, { approvers });
    const [gate] = (await session.start()).pending;
    const decide = (by) => session.decide(gate, args ? "edit" : "approve", { by, ...(args && { args }) });

    await expect(decide("dana")).rejects.toThrow(
      "the amount is unknown, and may be over dana's limit of 100",
    );
    expect(paid).toEqual([]);
    await decide("kim");
    expect(paid).toHaveLength(1);
  });

  it.each([
    ["an effect that is not money and has no amount", { risk: "record_write" }],
    ["an amount of 0", { amount: () => 0 }],
    ["an amount in digits", { amount: () => "99.50" }],
  ])("can approve %s", async (_, effect) => {
    const { session, paid } = desk(effect, { approvers });
    await session.decide((await session.start()).pending[0], "approve");

    expect(paid).toHaveLength(1);
  });
});

describe("a full conversation", () => {
  // A session of the real length takes too long to run.
  beforeAll(() => {
    const real = { ...INPUT_LIMITS };
    Object.assign(INPUT_LIMITS, { messagesInConversation: 20, charactersInConversation: 500 });
    return () => Object.assign(INPUT_LIMITS, real);
  });

  const history = (length) =>
    Array.from({ length }, (_, at) => ({ role: (length - at) % 2 ? "user" : "assistant", content: "Hi." }));

  it("refuses a message that would take it past its characters, and takes a shorter one", async () => {
    const { session } = desk();
    await session.start();

    await expect(session.send("x".repeat(500))).rejects.toThrow("limited to 500 characters");
    expect((await session.send("Hello?")).reply).toContain("Heard.");
  });

  it("refuses the next message, queued or not, and its question can still be decided", async () => {
    const { session, paid } = desk();
    const { pending } = await session.start(history(INPUT_LIMITS.messagesInConversation - 2));
    const { mailbox } = session.runtime();
    await mailbox.send("s1", "The last that fits.");
    const tooLate = await mailbox.send("s1", "Stored while there was room.");
    const refusal = /limited to 20 messages.*new session/;

    await expect(session.runtime().take(tooLate)).rejects.toThrow(refusal);
    await expect(mailbox.send("s1", "One more.")).rejects.toThrow(refusal);
    const { messages } = await session.runtime().read("s1");
    expect(messages.findLast(({ role }) => role === "user").text).toBe("The last that fits.");
    await session.decide(pending[0], "approve");
    expect(paid).toHaveLength(1);
  });
});
