import { tool } from "@langchain/core/tools";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { calling, chatOf, finding, routing } from "../fixtures/chat.js";
import { inOrder, payment, sessionOf } from "../fixtures/team.js";

const pays = (amount) => calling("pay", { amount });

async function till(effect = {}, role = {}, more = {}) {
  const { pay, paid } = payment(effect);
  const roles = { clerk: { purpose: "Take payments.", proposes: [pay], ...role } };
  return { paid, chat: await chatOf(defineWorkflow({ name: "till", roles, ...more })) };
}

describe("an effect that is called as a tool", () => {
  it.each([
    ["approve", {}, [{ amount: 9 }], /done\. paid$/],
    ["edit", { args: { amount: 4 } }, [{ amount: 4 }], /changed the arguments to \{"amount":4\}.*paid$/],
    ["reject", { reason: "Not due." }, [], /^Not run.*dana rejected it: Not due\./],
  ])("waits for staff, and its result tells the role of %s", async (type, fields, ran, result) => {
    const { chat, paid } = await till();
    const { pending, reply } = await chat.say("Pay.", {
      text: "It is paid!",
      rawCalls: [{ name: "pay", arguments: '{"amount":9}' }],
    });
    expect([paid, reply]).toEqual([[], "Your request is waiting for a member of staff."]);

    expect(await chat.decide(pending[0], type, fields, "Told.")).toMatchObject({
      status: "done",
      reply: "Told.",
    });
    expect(chat.shown().at(-1)).toMatch(result);
    expect(paid).toEqual(ran);
  });

  it("is not spoken of by its role once staff have taken over", async () => {
    const { chat } = await till();
    const { pending } = await chat.say("Pay.", pays(9));

    expect((await chat.decide(pending[0], "take_over", { reply: "I will ring." })).reply).toBe(
      "I will ring.",
    );
    await chat.say("When?", "Soon.");
    expect(chat.shown().slice(-4).join()).toMatch(/dana took over.*I will ring.*When\?/s);
  });

  it("has its outcome given whole, and a later call may use an identifier from it", async () => {
    const receipt = `${"Every line of it matters. ".repeat(80)}Receipt RC-90417.`;
    const { chat } = await till({
      risk: "harmless",
      schema: z.object({ of: z.string() }),
      run: () => receipt,
    });
    await chat.say("Pay.", calling("pay", { of: "rent" }), calling("pay", { of: "RC-90417" }), "Both paid.");

    expect(chat.shown().at(-3)).toBe(receipt);
    expect(await chat.session.events("review.failed")).toEqual([]);
  });

  it("is answered together with the others of its message, whatever order staff decide in", async () => {
    const { chat } = await till();
    const { pending } = await chat.say("Pay both.", { calls: [...pays(1).calls, ...pays(2).calls] });
    await chat.decide(pending[1], "reject", {});
    await chat.decide(pending[0], "approve", {}, "One of two.");

    expect(chat.shown().slice(-2)).toEqual([
      expect.stringContaining("paid"),
      expect.stringContaining("rejected"),
    ]);
  });

  it("is answered in the order of the calls, each with its own outcome", async () => {
    const rate = tool(() => "nine a day", { name: "rate", description: "Read.", schema: z.object({}) });
    const { chat } = await till(
      { risk: "harmless", run: ({ amount }) => `paid ${amount}` },
      { tools: [rate] },
    );
    const calls = [pays(1), calling("rate"), pays(2)].flatMap((each) => each.calls);
    await chat.say("Pay both.", { calls }, "Paid.");

    expect(chat.shown().slice(-3)).toEqual(["paid 1", "nine a day", "paid 2"]);
  });

  it("is held to the role's checks, which the call's result then names", async () => {
    const checks = [
      ({ effects }) => (effects.some(({ args }) => args.amount > 10) ? "it is over ten" : undefined),
    ];
    const { chat, paid } = await till({ risk: "harmless" }, { checks });
    await chat.say("Pay.", pays(50), pays(5), "Paid five.");

    expect(chat.shown().at(-3)).toMatch(/^Not run.*over ten/);
    expect(paid).toEqual([{ amount: 5 }]);
  });

  it("runs once however often it is called in a turn, and a role that goes on calling it ends at staff", async () => {
    const { chat, paid } = await till({ risk: "harmless" });

    expect((await chat.say("Pay.", pays(5), pays(5), pays(5))).pending[0].question).toContain("no progress");
    expect(paid).toHaveLength(1);
  });

  it("can be taken back and called afresh when the user changes their mind", async () => {
    const { chat, paid } = await till();
    await chat.say("Pay nine.", pays(9));
    const { pending } = await chat.say("No, four.", calling("withdraw_effect", { name: "pay" }), pays(4));

    expect(pending).toHaveLength(1);
    expect((await chat.decide(pending[0], "approve", {}, "Paid four.")).reply).toBe("Paid four.");
    expect(paid).toEqual([{ amount: 4 }]);
  });

  it.each([
    ["its model fails", {}, Array(3).fill({ status: 500, message: "Down." })],
    [
      "its reply fails a check",
      { checks: [({ reply }) => (reply === "Meh." ? "be polite" : undefined)] },
      ["Meh."],
    ],
  ])("stays taken back if %s afterwards", async (_, role, setback) => {
    const { chat } = await till({}, role);
    await chat.say("Pay nine.", pays(9));
    const takesBack = calling("withdraw_effect", { name: "pay" });

    expect((await chat.say("Stop.", takesBack, ...setback, "It is off.")).pending).toEqual([]);
  });

  it("can be proposed in a return packet instead, if a check wants a reply beside it", async () => {
    const checks = [({ reply }) => (reply ? undefined : "it must reply to the user")];
    const { chat, paid } = await till({ risk: "harmless" }, { checks });
    const effects = [{ name: "pay", args: { amount: 9 }, reason: "Due." }];
    await chat.say("Pay.", pays(9), { output: { summary: "Paying.", effects, reply: "Paid." } });

    expect(paid).toEqual([{ amount: 9 }]);
  });

  it("has the words beside it given above a request for confirmation, and only then", async () => {
    const { chat } = await till({ confirmedBy: () => "user" });
    const saying = (text) => ({ text, rawCalls: [{ name: "pay", arguments: '{"amount":9}' }] });

    expect((await chat.say("Any fee? Pay nine.", saying("There is none."))).reply).toMatch(
      /^There is none\.\n\nRun pay/,
    );
    expect((await chat.say("Yes, use the blue card.", saying("It is paid!"), "Paid.")).reply).toBe("Paid.");
  });

  it("is not put to the user if its precondition objects already", async () => {
    const precondition = ({ amount }) => (amount > 5 ? "the card holds five" : undefined);
    const { chat } = await till({ confirmedBy: () => "user", precondition });

    expect((await chat.say("Pay nine.", pays(9), "Your card holds five.")).reply).toBe(
      "Your card holds five.",
    );
    expect(chat.shown().at(-1)).toMatch(/^Not run.*the card holds five/);
  });

  it("makes a draft of the text that it is given, which staff can edit", async () => {
    const effect = { schema: z.object({ body: z.string() }), draft: "body" };
    const { chat, paid } = await till(effect, { drafts: ["letter"] });
    const { pending } = await chat.say("Write.", calling("pay", { body: "Dear Ann" }));

    expect(pending[0].effect.arguments).toMatchObject([{ value: "Dear Ann", basis: "draft" }]);
    await chat.decide(pending[0], "edit", { args: { body: "Hello Ann" } }, "Sent.");
    expect(paid).toEqual([{ body: "Hello Ann" }]);
    expect(chat.shown().at(-1)).toContain("Hello Ann");
  });

  it("lets a role with a typed result return it afterwards, and routing then sees the effect", async () => {
    const seen = [];
    const route = ({ after }) => seen.push(after) && { to: after === "message" ? ["clerk"] : [] };
    const { chat } = await till({ risk: "harmless" }, { returns: z.object({ ok: z.boolean() }) }, { route });
    const returned = { output: { summary: "Paid.", result: { ok: true }, reply: "Paid." } };

    expect(await chat.say("Pay.", pays(5), "Paid.", returned)).toMatchObject({
      reply: "Paid.",
      result: { clerk: { ok: true } },
    });
    expect(seen).toEqual(["message", "effect"]);
  });

  it("is followed by no call for routing, nor is the reply", async () => {
    const roles = { clerk: { purpose: "Pay.", proposes: [payment().pay] }, other: { purpose: "Help." } };
    const chat = await chatOf(defineWorkflow({ name: "till", roles }));
    const { pending } = await chat.say("Pay.", routing("clerk"), pays(5));

    expect((await chat.decide(pending[0], "approve", {}, "Paid.")).status).toBe("done");
  });
});

describe("a yes in a sentence", () => {
  const YES = "Yes, that's correct, please use the blue card.";
  const asked = async (effect = {}, role = {}, more = {}) => {
    const { chat, paid } = await till({ confirmedBy: () => "user", ...effect }, role, more);
    const { reply } = await chat.say("Pay nine.", ...(more.facts ? [finding()] : []), pays(9));
    return { chat, paid, reply };
  };

  it.each([
    ["in the tail", {}, {}],
    ["in a fresh packet", { tailBudget: 0 }, {}],
    ["with no call for intake", {}, { facts: { card: { schema: z.string() } } }],
  ])("is read by the holder %s, whose same call then runs in that turn", async (_, role, more) => {
    const { chat, paid } = await asked({}, role, more);

    expect((await chat.say(YES, pays(9), "Paid.")).reply).toBe("Paid.");
    expect(JSON.stringify(chat.bodies().at(-2))).toContain("make the same call again");
    expect(paid).toEqual([{ amount: 9 }]);
    const [{ effects }] = await chat.session.events("confirmation.asked");
    expect(await chat.session.events("confirmation.answered")).toMatchObject([
      { confirmed: true, words: YES, effect: { id: effects[0].id } },
    ]);
  });

  it("costs only the call for the reply when it is plain", async () => {
    const { chat } = await asked();

    expect((await chat.say("Yes, that's correct. Please go ahead, thanks!", "Paid.")).reply).toBe("Paid.");
    expect(chat.shown().at(-1)).toMatch(/done\. paid$/);
  });

  it("makes a new request of other arguments, and only that can then run", async () => {
    const { chat, paid } = await asked();
    const { reply } = await chat.say("Yes, and make it twelve.", pays(12));

    expect(reply.match(/amount: \d+/g)).toEqual(["amount: 12"]);
    expect(paid).toEqual([]);
    await chat.say("yes", "Paid.");
    expect(paid).toEqual([{ amount: 12 }]);
  });

  it("counts in no later turn, if the holder did not take it for one", async () => {
    const { chat, paid } = await asked();
    await chat.say("Yes, I have read that. Tell me the fee.", "There is none.");

    expect((await chat.say(YES, pays(9))).reply).toContain("amount: 9");
    expect(paid).toEqual([]);
  });

  it.each([
    "No, I would rather not.",
    "Is that correct?",
    "Okay, what would the fee be?",
    "Yes, but use my other card",
    "Sure... wait, hold on.",
    "OK, I don't want it after all.",
    "I'm not sure about that.",
    "Use the other card.",
    "Okay, cancel it.",
    "Absolutely no way.",
    "Ok. I can't afford that.",
    "OK what would the fee be",
    "Confirm the fee first.",
    "Correct the amount to twelve.",
    "Yes, as long as there is no fee.",
    "对不起，我再想想",
    "好贵啊",
    "可以退款吗",
    "好的，我不要了",
  ])("is not found in %j, which runs nothing though the model makes the same call", async (answer) => {
    const { chat, paid } = await asked();

    expect((await chat.say(answer, pays(9))).reply).toContain("amount: 9");
    expect(paid).toEqual([]);
  });

  it.each(["Okay, use the blue card.", "Go ahead and use the blue card", "好的，用蓝色的卡"])(
    "is found in %j",
    async (answer) => {
      const { chat, paid } = await asked();
      await chat.say(answer, pays(9), "Paid.");

      expect(paid).toEqual([{ amount: 9 }]);
    },
  );

  it("goes to the workflow's route first, which withdraws the effect by choosing otherwise", async () => {
    const route = ({ message }) => (/fraud/.test(message) ? { to: [], reply: "Fraud desk." } : undefined);
    const { chat, paid } = await asked({}, {}, { route });

    expect((await chat.say("Yes, this is fraud.")).reply).toBe("Fraud desk.");
    expect((await chat.session.events("effect.settled"))[0].effect.status).toBe("withdrawn");
    expect(paid).toEqual([]);
  });

  it("is read for corrections while staff have a question that rests on the facts", async () => {
    const order = payment({ name: "order", schema: z.object({ frame: z.string() }) }).pay;
    const proposes = [order, payment({ confirmedBy: () => "user" }).pay];
    const { chat } = await till({}, { proposes }, { facts: { frame: { schema: z.string() } } });
    const said = (value, more) => finding({ key: "frame", value, quote: value, ...more });
    const both = { calls: [...calling("order", { frame: "FR-5001" }).calls, ...pays(9).calls] };
    await chat.say("Order FR-5001, and pay nine.", said("FR-5001"), both);
    const corrected = said("FR-5002", { corrects: "FR-5001" });

    expect((await chat.say("Yes, and make it FR-5002.", corrected, "Noted.")).pending).toEqual([]);
  });

  it("runs nothing if it could answer another question in the same reply", async () => {
    const { pay, paid } = payment({ confirmedBy: () => "user" });
    const { chat } = await till({}, { proposes: [payment({ name: "book" }).pay, pay] });
    const { pending } = await chat.say("Book it.", calling("book", { amount: 1 }));
    await chat.say("What about the fee?", pays(9));
    await chat.decide(pending[0], "approve", {}, "It is booked. Would you like a receipt?");
    await chat.say("Yes please", "Here it is.");

    expect(paid).toEqual([]);
  });

  it("is not read by code, which may propose the same whatever was said", async () => {
    const { pay, paid } = payment({ confirmedBy: () => "user" });
    const run = () => ({ effects: [{ name: "pay", args: { amount: 9 } }] });
    const session = sessionOf(
      defineWorkflow({ name: "till", roles: { clerk: { purpose: "Pay.", proposes: [pay], run } } }),
    );
    await session.start();
    await session.send("Yes, and make it twelve.");

    expect(paid).toEqual([]);
  });

  it.each([
    [async ({ amount }) => `Shall I take $${amount}?`, /^Shall I take \$9\?\n\nReply/],
    [() => JSON.parse("{"), /^Run pay\?\n- amount: 9/],
  ])(
    "answers a request in the effect's own words, or else its exact arguments (%#)",
    async (confirmation, request) => {
      expect((await asked({ confirmation })).reply).toMatch(request);
    },
  );
});

it("keeps a fact from staying confirmed once an effect has acted on its subject, until it is looked up again", async () => {
  const statuses = { "L-1001": "out", "L-1002": "out" };
  const loan = tool(({ id }) => ({ status: statuses[id] }), {
    name: "loan",
    description: "Read.",
    schema: z.object({ id: z.string() }),
  });
  const { pay } = payment({
    risk: "harmless",
    schema: z.object({ id: z.string() }),
    run: ({ id }) => (statuses[id] = "back"),
  });
  const look =
    (...ids) =>
    async (_, kit) => {
      for (const id of ids) await kit.call(loan, { id });
      return { effects: ids.length > 1 ? [{ name: "pay", args: { id: ids[0] } }] : [], reply: "Done." };
    };
  const run = inOrder(look("L-1001", "L-1002"), look("L-1001"), look());
  const facts = { "loan.status": { schema: z.string(), from: loan, subject: "id" } };
  const session = sessionOf(
    defineWorkflow({
      name: "till",
      facts,
      roles: { clerk: { purpose: "Lend.", tools: [loan], proposes: [pay], run } },
    }),
  );
  await session.start("Return L-1001, and keep L-1002.");
  await session.send("And the status of each loan?");
  await session.send("And the status of each loan now?");
  const [, stale, fresh] = await session.envelopes();
  const standings = ({ facts }) =>
    facts.map(({ subject, value, standing }) => `${subject} ${value} ${standing}`).sort();

  expect(standings(stale)).toEqual(["L-1001 out hypothesis", "L-1002 out confirmed"]);
  expect(stale.context).toContain("(L-1001) = out (before pay ran)");
  expect(standings(fresh)).toEqual(["L-1001 back confirmed", "L-1002 out confirmed"]);
});
