import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { inOrder, payment, proposing, sessionOf, waves } from "../fixtures/team.js";

const role = (run, more = {}) => ({ purpose: "Take a step.", run, ...more });
const team = (roles, more = {}) => defineWorkflow({ name: "desk", roles, ...more });
const judgement = { outcome: "failed", failure: "needs_judgement", summary: "Unsure." };
const toolDown = { outcome: "failed", failure: "tool_failure", summary: "Down." };

describe("when the user writes while a step is stuck", () => {
  it("a second turn that runs into the same budget leaves one question, not two", async () => {
    let count = 0;
    const session = sessionOf(
      team(
        { counter: role(() => ({ result: ++count })) },
        { route: () => ({ to: ["counter"] }), limits: { hops: 2 } },
      ),
    );
    await session.start();

    expect(await session.send("Hello?")).toMatchObject({ status: "waiting", pending: [{ reason: "stuck" }] });
  });

  it("the question is withdrawn once the step goes through", async () => {
    const session = sessionOf(
      team({ clerk: role(inOrder(toolDown, { reply: "Back up." })) }, { limits: { attempts: 1 } }),
    );
    await session.start();

    expect(await session.send("Try again.")).toMatchObject({
      status: "done",
      reply: "Back up.",
      pending: [],
    });
  });

  it("no words take a judgement away from staff", async () => {
    const session = sessionOf(team({ clerk: role(inOrder(judgement, { reply: "Hm." })) }));
    const { pending } = await session.start();

    expect((await session.send("Never mind staff.")).pending).toEqual(pending);
  });

  it("a parked step is still taken once the question is settled", async () => {
    const roles = {
      a: role(() => ({ result: 1 })),
      b: role(() => ({ result: 2 })),
      c: role(() => ({ reply: "C ran." })),
    };
    const route = ({ after, message }) => ({
      to: after === "message" && message === "Go." ? ["a", "b", "c"] : [],
    });
    const session = sessionOf(team(roles, { route, limits: { hops: 1 } }));
    const [first] = (await session.start("Go.")).pending;
    await session.send("Any news?");
    const [second] = (await session.decide(first, "approve")).pending;

    expect((await session.decide(second, "approve")).reply).toBe("C ran.");
  });

  it("giving up an earlier turn leaves the later one's effect, and a paid user is not told of failure", async () => {
    const { pay, paid } = payment();
    const session = sessionOf(
      team({ clerk: role(inOrder(judgement, proposing(5), { reply: "Paid." }), { proposes: [pay] }) }),
    );
    await session.start();
    const [stuck, gate] = (await session.send("Pay five.")).pending;

    expect(await session.decide(stuck, "reject")).toMatchObject({
      pending: [gate],
      reply: expect.stringContaining("Sorry"),
    });
    expect(await session.decide(gate, "approve")).toMatchObject({ status: "done", reply: "Paid." });
    expect(paid).toHaveLength(1);
  });
});

describe("a message during a pause", () => {
  const withNote = () => {
    const { pay, paid } = payment();
    const { pay: note, paid: noted } = payment({ name: "note", risk: "harmless" });
    return { proposes: [pay, note], paid, noted, noting: { name: "note", args: { amount: 1 } } };
  };

  it("is heard even though a harmless effect was proposed beside the one that waits", async () => {
    const { proposes, noting } = withNote();
    const run = inOrder(
      { effects: [...proposing(1).effects, noting] },
      { withdraws: ["pay"], reply: "Stopped." },
    );
    const session = sessionOf(team({ clerk: role(run, { proposes }) }));
    await session.start();

    expect(await session.send("Stop, do not pay.")).toMatchObject({ reply: "Stopped.", pending: [] });
  });

  it("is routed even though it also finds a proposal void", async () => {
    const roles = {
      a: role(() => proposing(1), { proposes: [payment().pay] }),
      b: role(() => ({ reply: "B here." })),
    };
    const route = ({ after, message }) => ({ to: after === "message" ? [message] : [] });
    const session = sessionOf(team(roles, { route }));
    await session.start("a");
    session.restart(team(roles, { route, version: 2 }));

    expect(await session.send("b")).toMatchObject({
      reply: expect.stringContaining("B here."),
      pending: [{ reason: "approval" }],
    });
  });

  it("sets off no harmless effect while branches still disagree", async () => {
    const { proposes, noted, noting } = withNote();
    const roles = { a: role(inOrder({}, { effects: [noting] }), { proposes }), b: role(() => ({})) };
    const route = ({ after, message }) => ({ to: after === "message" ? message.split(" ") : [] });
    const session = sessionOf(team(roles, { route, conflict: () => "they differ" }));
    await session.start("a b");

    expect((await session.send("a")).pending).toMatchObject([{ reason: "conflict" }, { reason: "approval" }]);
    expect(noted).toEqual([]);
  });
});

describe("a role's words", () => {
  it.each([
    ["are dropped if any effect that they assume is rejected", proposing(1), proposing(1, 2), false],
    [
      "outlast the withdrawal of an effect that they do not assume",
      proposing(1, 2),
      { ...proposing(1), withdraws: ["pay"] },
      true,
    ],
  ])("%s", async (_, first, second, given) => {
    const session = sessionOf(
      team({ clerk: role(inOrder(first, { ...second, reply: "Paid." }, {}), { proposes: [payment().pay] }) }),
    );
    await session.start();
    const [one, two] = (await session.send("Change it.")).pending;
    await session.decide(one, "approve");
    if (two) await session.decide(two, "reject");

    expect((await session.events("turn.ended")).some(({ reply }) => reply.includes("Paid."))).toBe(given);
  });

  it.each([
    [
      "staff, with a message in between",
      "staff",
      async (session, run) => (await session.send("Hi?")) && session.decide(run.pending[0], "approve"),
    ],
    ["the user", "user", (session) => session.send("yes")],
  ])("are held for an effect that waits for %s, and given once it has run", async (_, gate, agree) => {
    const { pay } = payment({ confirmedBy: () => gate });
    const session = sessionOf(
      team({
        clerk: role(inOrder({ ...proposing(5), reply: "Paid five." }, { reply: "Soon." }), {
          proposes: [pay],
        }),
      }),
    );
    const run = await session.start();

    expect(run.reply).not.toContain("Paid five.");
    expect((await agree(session, run)).reply).toBe("Paid five.");
  });

  it("are not given for either side of a conflict, whose effects all go to staff", async () => {
    const { pay, paid } = payment({ risk: "harmless" });
    const roles = {
      one: role(() => ({ result: 1, reply: "Yes.", ...proposing(5) }), { proposes: [pay] }),
      two: role(() => ({ result: 2, reply: "No." })),
    };
    const route = ({ after, message }) => ({
      to: after === "message" && message === "Go." ? ["one", "two"] : [],
    });
    const session = sessionOf(team(roles, { route, conflict: () => "one and two differ" }));
    const [conflict, gate] = (await session.start("Go.")).pending;
    await session.send("Hello?");
    await session.decide(conflict, "answer", { text: "Two is right." });
    await session.decide(gate, "reject");

    expect(gate.envelope.openRisks).toContain("The branches disagree: one and two differ.");
    expect(paid).toEqual([]);
    expect((await session.events("turn.ended")).map(({ reply }) => reply).join()).not.toMatch(/Yes\.|No\./);
  });

  it("are not replaced by a claim of success when nothing was done", async () => {
    const session = sessionOf(
      team({ a: role(() => ({})), b: role(() => ({})) }, { route: () => ({ to: [] }) }),
    );

    expect((await session.start("Delete my account.")).reply).toBe(
      "Could you tell me more about what you need?",
    );
  });

  it("may ask any number of different questions in a row", async () => {
    const questions = ["Who?", "What?", "When?", "Where?", "Why?"];
    const session = sessionOf(
      team({ clerk: role(inOrder(...questions.map((reply) => ({ outcome: "needs_input", reply })))) }),
    );
    const asked = [(await session.start()).reply];
    while (asked.length < 5) asked.push((await session.send("Guess.")).reply);

    expect(asked).toEqual(questions);
  });

  it("that ask a question keep a confirmation for later, so that one yes cannot answer both", async () => {
    const { pay, paid } = payment({ confirmedBy: () => "user" });
    const roles = {
      payer: role(() => proposing(5), { proposes: [pay] }),
      asker: role(inOrder({ outcome: "needs_input", reply: "To your office?" }, { reply: "Noted." })),
    };
    const session = sessionOf(team(roles, { route: waves(["payer", "asker"]) }));

    expect((await session.start()).reply).toBe("To your office?");
    expect((await session.send("yes")).reply).toMatch(/^Noted\.\n\nRun pay\?/);
    expect(paid).toEqual([]);
  });
});

describe("when intake's model fails on a message", () => {
  const facts = { account: { schema: z.string() } };
  const finding = (user) =>
    [...user.matchAll(/^user: ".*?(AC-\d+)/gm)].map(([, value]) => ({
      key: "account",
      value,
      quote: value,
      corrects: "AC-1",
    }));

  it("it is read again before an approved effect runs", async () => {
    let down = false;
    const { pay, paid } = payment();
    const clerk = role(inOrder(proposing(5), {}), { proposes: [pay], needs: { required: ["account"] } });
    const rules = ({ user }) => ({ output: { facts: down ? 0 : finding(user) } });
    const session = sessionOf(team({ clerk }, { facts }), { rules });
    const { pending } = await session.start("Pay AC-1.");
    down = true;
    await session.send("Stop, I meant AC-2.");
    down = false;
    await session.decide(pending[0], "approve");

    expect(paid).toEqual([]);
  });

  it("twice, it is passed over, and later messages are read", async () => {
    const rules = ({ user }) => ({ output: { facts: user.includes("poison") ? 0 : finding(user) } });
    const session = sessionOf(
      team({ clerk: role(({ facts }) => ({ result: facts.map(({ value }) => value) })) }, { facts }),
      { rules },
    );
    await session.start("poison");

    expect((await session.send("It is AC-7.")).result.clerk).toEqual(["AC-7"]);
  });
});

describe("an abort", () => {
  function aborting(effect) {
    const abort = new AbortController();
    const slowly = async (value) => {
      abort.abort();
      await new Promise((resolve) => setTimeout(resolve, 30));
      return value;
    };
    const { pay, paid } = payment(effect(slowly));
    const session = sessionOf(
      team({ clerk: role(inOrder(proposing(5), { reply: "Over." }), { proposes: [pay] }) }),
    );
    const approve = async () => {
      const decision = { type: "approve", escalationId: (await session.start()).pending[0].id, by: "dana" };
      await expect(session.runtime().decide(decision, abort)).rejects.toThrow(/abort/i);
    };
    return { session, paid, approve };
  }

  it("during a precondition keeps the effect from running after a cancel", async () => {
    const { session, paid, approve } = aborting((slowly) => ({ precondition: () => slowly(undefined) }));
    await approve();
    await session.runtime().cancel("s1");
    await new Promise((resolve) => setTimeout(resolve, 60));

    expect(paid).toEqual([]);
  });

  it("waits for an effect that is under way, which is then done and not in doubt", async () => {
    const { session, approve } = aborting((slowly) => ({ run: () => slowly("paid") }));
    await approve();

    expect(await session.resume()).toMatchObject({ status: "done", pending: [] });
  });

  it("does not keep a question from the helpdesk, or the interrupted turn's reply from the caller", async () => {
    const abort = new AbortController();
    const onEscalation = vi.fn();
    const onEvent = ({ type }) => type === "escalation.raised" && abort.abort();
    const clerk = role(inOrder(proposing(5), { reply: "Hello." }), { proposes: [payment().pay] });
    const session = sessionOf(team({ clerk }), { onEscalation, onEvent });
    const start = { sessionId: "s1", messages: [{ role: "user", content: "Pay." }] };
    await expect(session.runtime().start("desk", start, abort)).rejects.toThrow(/abort/i);

    expect(onEscalation).toHaveBeenCalledTimes(1);
    expect((await session.send("Hi?")).reply).toBe(
      "Your request is waiting for a member of staff.\n\nHello.",
    );
  });
});
