import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { crashing, inOrder, payment, proposing, sessionOf } from "../fixtures/team.js";

const answering = () => ({ output: { summary: "Done.", reply: "Done." } });

describe("a receiver's ack", () => {
  it("refuses a handoff that lacks required facts, names them, and calls no model", async () => {
    const workflow = defineWorkflow({
      name: "desk",
      facts: {
        room: { schema: z.string(), ask: "Which room?" },
        day: { schema: z.string(), ask: "Which day?" },
      },
      roles: { booker: { purpose: "Book a room.", needs: { required: ["room", "day"] } } },
    });
    const session = sessionOf(workflow, { rules: () => ({ output: { facts: [] } }) });

    expect(await session.start()).toMatchObject({ status: "done", reply: "Which room? Which day?" });
    expect(await session.events("handoff.refused")).toMatchObject([
      { check: "context_complete", missing: ["room", "day"] },
    ]);
    expect(session.prompts.map((prompt) => prompt.output)).toEqual(["findings"]);
  });

  it("does not take a guess for a required fact", async () => {
    const workflow = defineWorkflow({
      name: "desk",
      facts: { room: { schema: z.string() } },
      roles: { booker: { purpose: "Book a room.", needs: { required: ["room"] } } },
    });
    const guess = { key: "room", value: "Oak", quote: "I want the Oak room" };
    const session = sessionOf(workflow, { rules: () => ({ output: { facts: [guess] } }) });
    await session.start("Any room will do.");

    expect(await session.events("handoff.refused")).toMatchObject([{ missing: ["room"] }]);
  });

  it.each([
    ["the policy has changed", "2", 0, "policy 1 is now 2"],
    ["its time has run out", "1", 6, "the ack was due by 2026-03-01T09:05:00.000Z"],
  ])("refuses an authority when %s, and takes a fresh one", async (_, version, minutes, missing) => {
    const under = (policy) =>
      defineWorkflow({
        name: "desk",
        policy: { version: policy, rules: [] },
        roles: { clerk: { purpose: "Answer." } },
      });
    const { storage, crashWhen, recover } = crashing();
    const session = sessionOf(under("1"), { storage, rules: answering });
    crashWhen(() => session.prompts.length > 0);
    await expect(session.start()).rejects.toThrow("crashed");
    recover();
    session.wait(minutes);
    session.restart(under(version));

    expect(await session.resume()).toMatchObject({ status: "done", reply: "Done." });
    expect(await session.events("handoff.refused")).toMatchObject([
      { check: "authority_valid", missing: [missing] },
    ]);
    expect((await session.envelopes()).at(-1)).toMatchObject({
      trigger: "retry",
      authoritySnapshot: { policyVersion: version },
    });
  });

  it("refuses while an earlier effect is in doubt, and goes on once a person has settled it", async () => {
    const { pay } = payment({
      run() {
        throw new Error("the line went dead");
      },
    });
    const run = inOrder(proposing(5), { reply: "It went through." });
    const session = sessionOf(
      defineWorkflow({ name: "desk", roles: { payer: { purpose: "Pay.", proposes: [pay], run } } }),
    );
    await session.decide((await session.start()).pending[0], "approve");

    const { pending } = await session.send("Did it work? Try again.");
    expect(await session.events("handoff.refused")).toMatchObject([
      { check: "effects_frozen", missing: ["the outcome of pay"] },
    ]);
    expect(pending).toMatchObject([{ reason: "in_doubt" }]);
    expect(await session.decide(pending[0], "answer", { happened: true })).toMatchObject({
      status: "done",
      reply: "It went through.",
    });
  });

  it("refuses a resume policy that the role does not know, and is sent the step from its start", async () => {
    const run = inOrder({ outcome: "needs_input", reply: "Which day?" }, { reply: "Booked." });
    const workflow = defineWorkflow({
      name: "desk",
      roles: { booker: { purpose: "Book.", resumes: ["restart"], run } },
    });
    const session = sessionOf(workflow);
    await session.start();

    expect((await session.send("Monday.")).reply).toBe("Booked.");
    expect(await session.events("handoff.refused")).toMatchObject([
      { check: "resume_policy_understood", missing: ['resume policy "continue"'] },
    ]);
    expect((await session.envelopes()).map((each) => each.resumePolicy)).toEqual([
      "restart",
      "continue",
      "restart",
    ]);
  });
});
