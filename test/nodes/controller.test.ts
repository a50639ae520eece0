import { RunnableLambda } from "@langchain/core/runnables";
import { tool } from "@langchain/core/tools";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { inOrder, sessionOf, waves } from "../fixtures/team.js";

const role = (run, more = {}) => ({ purpose: "Take a step.", run, ...more });
const team = (roles, more = {}) => defineWorkflow({ name: "desk", roles, ...more });
const throwing = () => {
  throw new Error("the archive is down");
};
const remedies = async (session) => (await session.events("setback.routed")).map((each) => each.remedy);

describe("handing off", () => {
  it("gives role B the result of role A unchanged, as data and in the packet", async () => {
    const found = { rows: [{ id: "007", weight: 1.5, note: null }], text: "两行  字\n" };
    const roles = {
      finder: role(() => ({ result: found })),
      user: role((envelope) => ({ result: envelope.results.finder })),
    };
    const session = sessionOf(team(roles, { route: waves("finder", "user") }));

    expect((await session.start()).result).toEqual({ finder: found, user: found });
    const line = (await session.envelopes())[1].context
      .split("\n")
      .find((each) => each.startsWith("- finder: "));
    expect(JSON.parse(line.slice("- finder: ".length))).toEqual(found);
  });

  it("drives a role by any Runnable, with the handoff's id and the caller's context in its config", async () => {
    const run = RunnableLambda.from((envelope, { metadata, context }) => ({
      result: [envelope.handoffId, metadata.baton_handoff_id, metadata.baton_role, context.tenant],
    }));
    const session = sessionOf(team({ clerk: role(run) }, { context: z.object({ tenant: z.string() }) }));

    expect((await session.start("Hi.", { tenant: "north" })).result.clerk).toEqual([
      "h1",
      "h1",
      "clerk",
      "north",
    ]);
  });

  it("merges parallel returns, keeps the good ones, and tries only the failed branch again", async () => {
    const roles = {
      left: role(() => ({ result: "L", reply: "Left." })),
      flaky: role(inOrder(throwing, { result: "F" })),
      right: role(() => ({ result: "R", reply: "Right." })),
    };
    const session = sessionOf(team(roles, { route: waves(["left", "flaky", "right"]) }));

    expect(await session.start()).toMatchObject({
      result: { left: "L", flaky: "F", right: "R" },
      reply: "Left.\n\nRight.",
    });
    expect((await session.envelopes()).map((each) => [each.handoffTo, each.trigger])).toEqual([
      ["left", "first_try"],
      ["flaky", "first_try"],
      ["right", "first_try"],
      ["flaky", "retry"],
    ]);
  });

  it("runs the branches of a fan-out at the same time", async () => {
    let arrive = (_) => {};
    const other = new Promise((resolve) => {
      arrive = resolve;
    });
    const roles = {
      first: role(async () => ({ result: await other })),
      second: role(() => ({ result: arrive("met") })),
    };

    expect((await sessionOf(team(roles, { route: waves(["first", "second"]) })).start()).result.first).toBe(
      "met",
    );
  });

  it("does not outgrow its budget, however many values a required fact has had", async () => {
    const ids = Array.from({ length: 60 }, (_, index) => `A-${1000 + index}`);
    const rules = () => ({ output: { facts: ids.map((value) => ({ key: "order", value, quote: value })) } });
    const clerk = role(({ facts }) => ({ result: facts.at(-1).value }), {
      needs: { required: ["order"] },
      budget: 200,
    });
    const session = sessionOf(team({ clerk }, { facts: { order: { schema: z.string() } } }), { rules });

    expect((await session.start(ids.join(". "))).result.clerk).toBe("A-1059");
  });

  it("fails loudly, and sends nothing, when must-carry content is over the budget", async () => {
    const roles = {
      talker: role(() => ({ result: "word ".repeat(200) })),
      small: role(() => ({}), { budget: 50 }),
    };
    const session = sessionOf(team(roles, { route: waves("talker", "small") }));

    expect((await session.start()).pending[0].question).toMatch(
      /Nothing could be sent to small: must-carry .* budget is 50/,
    );
    expect(await session.envelopes()).toHaveLength(1);
  });
});

describe("budgets", () => {
  const counting = () => {
    let count = 0;
    return role(() => ({ result: ++count }));
  };

  it("let a valid run go far past 25 steps", async () => {
    const route = ({ results }) => ({ to: results.counter === 40 ? [] : ["counter"] });
    const session = sessionOf(team({ counter: counting() }, { route, limits: { hops: 40 } }));

    expect(await session.start()).toMatchObject({ status: "done", result: { counter: 40 } });
  });

  it("end an endless run at a person, who can give it a fresh budget or give it up", async () => {
    const session = sessionOf(team({ counter: counting() }, { route: () => ({ to: ["counter"] }) }));

    const first = await session.start();
    expect(first.pending[0].question).toContain("used its 20 handoffs");
    const second = await session.decide(first.pending[0], "approve");
    expect(second.result.counter).toBe(40);
    expect(await session.decide(second.pending[0], "reject")).toMatchObject({
      status: "failed",
      pending: [],
    });
  });

  it("ask a person once, however many branches they hold up", async () => {
    const roles = { a: counting(), b: counting(), c: counting() };
    const session = sessionOf(team(roles, { route: waves(["a", "b", "c"]), limits: { hops: 1 } }));

    expect((await session.start()).pending).toHaveLength(1);
  });

  it("stop a model that hands off in circles long before the hops run out", async () => {
    const rules = () => ({ output: { why: "Again.", handoffs: [{ role: "echo", goal: "Say it." }] } });
    const session = sessionOf(team({ echo: role(() => ({ result: 1 })), idle: role(() => ({})) }), { rules });

    expect((await session.start()).pending[0].question).toContain("no progress");
    expect(await session.envelopes()).toHaveLength(3);
  });

  it("count the tokens of a turn", async () => {
    let count = 0;
    const rules = () => ({ output: { summary: "More.", result: ++count } });
    const roles = { talker: { purpose: "Talk.", returns: z.number() } };
    const session = sessionOf(team(roles, { route: () => ({ to: ["talker"] }), limits: { tokens: 1500 } }), {
      rules,
    });

    expect((await session.start()).pending[0].question).toContain("used its 1500 tokens");
    expect(count).toBeLessThan(6);
  });
});

describe("a failure is routed by its type", () => {
  it("tries a failing step again, tells it why, and asks a person when its attempts are used", async () => {
    const session = sessionOf(team({ clerk: role(throwing) }));

    expect((await session.start()).pending[0].question).toContain(
      "clerk could not finish (role error): the archive is down",
    );
    expect(await remedies(session)).toEqual(["retry", "retry", "escalate"]);
    expect((await session.envelopes())[1].why).toBe("The last try failed: the archive is down");
  });

  it("goes straight to a person for a judgement, whose answer returns to the role", async () => {
    const run = inOrder(
      { outcome: "failed", failure: "needs_judgement", summary: "May we waive it?" },
      (envelope) => ({
        result: envelope.why,
      }),
    );
    const session = sessionOf(team({ clerk: role(run) }));
    const { pending } = await session.start();

    expect(pending[0].envelope).toMatchObject({ kind: "agent_to_human", handoffTo: "staff" });
    expect((await session.decide(pending[0], "answer", { text: "Waive it." })).result.clerk).toContain(
      "Waive it.",
    );
    expect((await session.envelopes()).map((each) => [each.kind, each.handoffFrom, each.trigger])).toEqual([
      ["agent_to_agent", "controller", "first_try"],
      ["human_to_agent", "dana", "human_remedy"],
    ]);
  });

  it("reroutes a step that a role says is another's", async () => {
    const roles = {
      wrong: role(() => ({ outcome: "failed", failure: "wrong_role", next: "right" })),
      right: role((envelope) => ({ reply: envelope.goal })),
    };
    const route = ({ after }) => ({
      to: after === "message" ? [{ role: "wrong", goal: "Mend the tap." }] : [],
    });

    expect((await sessionOf(team(roles, { route })).start()).reply).toBe("Mend the tap.");
  });

  it("tells the controller's model of a step that was declined with no suggestion", async () => {
    const roles = {
      wrong: role(() => ({ outcome: "failed", failure: "wrong_role", summary: "Not mine." })),
      right: role(() => ({ reply: "Mended." })),
    };
    const rules = ({ user }) => {
      const next = user.includes("right finished")
        ? []
        : [user.includes("wrong declined: Not mine.") ? "right" : "wrong"];
      return { output: { why: "Next.", handoffs: next.map((name) => ({ role: name, goal: "Mend it." })) } };
    };

    expect((await sessionOf(team(roles), { rules }).start()).reply).toBe("Mended.");
  });

  it("supplements from the history what a packet left out", async () => {
    const filler = Array.from({ length: 30 }, (_, index) => [
      { role: "user", content: `Tell me about the garden plan, part ${index}.` },
      { role: "assistant", content: `Part ${index} of the garden plan is about hedges.` },
    ]).flat();
    const messages = [
      { role: "user", content: "My locker combination is written as left eleven right forty." },
      ...filler,
      { role: "user", content: "Now finish the garden plan." },
    ];
    const run = ({ context }) =>
      context.includes("left eleven")
        ? { reply: "Got it." }
        : { outcome: "needs_input", missing: ["locker combination"] };
    const session = sessionOf(team({ clerk: role(run, { budget: 120 }) }));

    expect((await session.start(messages)).reply).toBe("Got it.");
    expect((await session.envelopes()).map((each) => each.trigger)).toEqual(["first_try", "supplement"]);
  });

  it("asks the user at once when the history only speaks of what a role lacks", async () => {
    const reply = "What is the new address?";
    const run = () => ({ outcome: "needs_input", missing: ["delivery address"], reply });
    const session = sessionOf(team({ clerk: role(run, { budget: 120 }) }));
    const messages = [
      { role: "user", content: "I may change my delivery address." },
      { role: "assistant", content: "Very well." },
      { role: "user", content: "Send the hedge trimmer." },
    ];

    expect((await session.start(messages)).reply).toBe(reply);
    expect((await session.envelopes()).map((each) => each.trigger)).toEqual(["first_try"]);
  });

  it("has another role fetch a required fact, and then returns to the step", async () => {
    const weigh = tool(() => ({ weight: 12 }), {
      name: "weigh",
      description: "Weigh.",
      schema: z.object({}),
    });
    const roles = {
      pricer: role(({ facts }) => ({ result: facts[0].value * 2 }), {
        needs: { required: ["parcel.weight"] },
      }),
      scales: role(async (_, kit) => ({ summary: await kit.call("weigh", {}) }), { tools: [weigh] }),
    };
    const facts = { "parcel.weight": { schema: z.number(), from: weigh } };
    const session = sessionOf(team(roles, { facts, route: waves("pricer") }));

    expect((await session.start()).result.pricer).toBe(24);
    expect((await session.envelopes()).map((each) => each.handoffTo)).toEqual(["pricer", "scales", "pricer"]);
  });

  it("asks the user what only they know, and sends the answer back with no routing", async () => {
    const run = inOrder(
      { outcome: "needs_input", missing: ["colour"], reply: "Red or blue?" },
      ({ context }) => ({
        result: context,
      }),
    );
    const session = sessionOf(
      team({ seller: role(run), other: role(() => ({})) }, { route: waves("seller") }),
    );

    expect(await session.start("I want a mug.")).toMatchObject({
      status: "done",
      reply: "Red or blue?",
      pending: [],
    });
    expect((await session.send("The second.")).result.seller).toMatch(/Red or blue\?\n.*The second\./);
    expect((await session.events("route.chosen")).map((each) => each.roles)).toEqual([["seller"], []]);
  });

  it("turns to staff when the user has been asked in vain, and their fact lets the step go on", async () => {
    const roles = {
      booker: role(({ facts }) => ({ result: facts[0] }), { needs: { required: ["guests"] } }),
    };
    const session = sessionOf(team(roles, { facts: { guests: { schema: z.int(), ask: "How many?" } } }));
    expect((await session.start()).reply).toBe("How many?");
    await session.send("A few.");
    await session.send("Some.");
    const { pending } = await session.send("Several.");

    expect(
      (await session.decide(pending[0], "answer", { facts: { guests: "4" } })).result.booker,
    ).toMatchObject({
      value: 4,
      standing: "confirmed",
      source: { kind: "decision", id: "dana" },
    });
  });

  it.each([
    ["throws", throwing, "the workflow's route failed: the archive is down"],
    ["returns no list", () => ({ to: "a" }), "`to` must be a list"],
    ["names no role of the workflow", () => ({ to: ["nobody"] }), "no role named nobody"],
    ["chooses nothing, and there is no model", () => undefined, "no model is set"],
  ])("asks a person when routing %s", async (_, route, question) => {
    const session = sessionOf(team({ a: role(() => ({})), b: role(() => ({})) }, { route }));

    expect((await session.start()).pending[0].question).toContain(question);
  });
});
