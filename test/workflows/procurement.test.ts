import { beforeEach, describe, expect, it, vi } from "vitest";
import { figuresOf } from "../../src/ledger/metrics/breakdown.js";
import { tallyOf } from "../../src/ledger/metrics/tally.js";
import { modelsFromEnv } from "../../src/models/openai.js";
import conflicting from "../../src/workflows/procurement/conflict.json" with { type: "json" };
import { placeOrder } from "../../src/workflows/procurement/effects.js";
import example from "../../src/workflows/procurement/example.json" with { type: "json" };
import { findingsIn } from "../../src/workflows/procurement/stand-in/findings.js";
import { procurementStandIn } from "../../src/workflows/procurement/stand-in/rules.js";
import { procurement } from "../../src/workflows/procurement/workflow.js";
import { emptyDir } from "../fixtures/databases.js";
import { fromRules, startOpenAiServer } from "../fixtures/openai-server.js";
import { outboxOf } from "../fixtures/outbox.js";
import { sessionOf } from "../fixtures/team.js";

beforeEach(async () => vi.stubEnv("BATON_DATA_DIR", await emptyDir()));

const ordered = () => outboxOf(process.env.BATON_DATA_DIR).map(({ args }) => args);
const CHAIRS = "Please order 12 chairs on quote Q-5501, charged to cost centre CC-900.";
const LAPTOPS = {
  quoteId: "Q-7342",
  vendor: "Northlake Computing",
  item: "14-inch laptop, 32 GB",
  category: "computers",
  quantity: 24,
  unitPrice: 1149,
  costCentre: "CC-415",
};
const CHAIR = { item: "Task chair", category: "furniture" };
const FREEZER = { item: "Lab freezer, -80 °C", category: "cold storage" };

describe("the purchase request", () => {
  it("stops at one approval from its messages alone, with no superseded fact and no chatter sent on", async () => {
    const session = sessionOf(procurement, { rules: procurementStandIn });
    const { pending } = await session.start(example.messages);
    const chatter = /Lisbon|descale|vinegar|karaoke|skiing|parking/gi;
    const [intake, ...rest] = session.prompts;
    const envelopes = [...(await session.envelopes()), pending[0].envelope];

    expect(pending).toMatchObject([{ effect: { name: "placeOrder", amount: 27_576 } }]);
    expect(pending[0].envelope.ackRequiredBefore).toBe("2026-03-04T09:00:00.000Z");
    expect(new Set(intake.user.toLowerCase().match(chatter)).size).toBe(6);
    expect(JSON.stringify(rest).match(chatter)).toBeNull();
    expect(
      envelopes.flatMap(({ facts }) => facts.flatMap(({ subject, value }) => [subject, value])),
    ).not.toContain("Q-7310");
    expect(ordered()).toEqual([]);
  });

  it.each(["functionCalling", "jsonSchema"])(
    "runs to its end through the OpenAI client and a strict server, by %s",
    async (method) => {
      const server = await startOpenAiServer(fromRules(procurementStandIn));
      const models = modelsFromEnv({ OPENAI_BASE_URL: server.url, BATON_OUTPUT_METHOD: method });
      const session = sessionOf(procurement, { models });
      const { pending } = await session.start(example.messages, example.context).finally(server.close);
      await session.decide(pending[0], "approve");

      expect(server.requests.filter((request) => request.rejected)).toEqual([]);
      expect(ordered()).toEqual([{ ...LAPTOPS, total: 27_576 }]);
    },
  );

  it("makes every check again once its records have expired", async () => {
    const session = sessionOf(procurement);
    const [stale] = (await session.start(CHAIRS)).pending;
    session.wait(8 * 24 * 60);
    const { pending } = await session.decide(stale, "approve");

    expect(ordered()).toEqual([]);
    expect(pending).toMatchObject([{ reason: "approval" }]);
    expect(pending[0].envelope.facts.map(({ key }) => key)).toEqual(
      stale.envelope.facts.map(({ key }) => key),
    );
  });

  it("takes as long to decide as it waited, though its records expired meanwhile", async () => {
    const session = sessionOf(procurement);
    await session.start(CHAIRS);
    session.wait(8 * 24 * 60);
    await session.decide((await session.resume()).pending[0], "approve");

    expect(figuresOf(tallyOf(await session.storage.ledger.read("s1")).rows)).toMatchObject({
      questions: 1,
      values: { decideMs: 8 * 86_400_000 },
    });
  });
});

describe("the purchase order", () => {
  it("takes no total from an edit, and works it out from the edited quantity", async () => {
    const session = sessionOf(procurement);
    const [gate] = (await session.start(CHAIRS)).pending;

    await expect(session.decide(gate, "edit", { args: { total: 1 } })).rejects.toThrow('no argument "total"');
    await session.decide(gate, "edit", { args: { quantity: 3 } });
    expect(ordered()).toMatchObject([{ quantity: 3, unitPrice: 289.9, total: 869.7 }]);
  });

  it("needs an approver whose limit covers it, as edited", async () => {
    const session = sessionOf(procurement, { approvers: [{ name: "dana", limit: 3000 }] });
    const [gate] = (await session.start(CHAIRS)).pending;

    await expect(session.decide(gate, "approve")).rejects.toThrow("3478.8 is over dana's limit");
    await expect(session.decide(gate, "edit", { args: { quantity: 11 } })).rejects.toThrow("3188.9 is over");
    await session.decide(gate, "edit", { args: { quantity: 10 } });
    expect(ordered()).toMatchObject([{ total: 2899 }]);
  });

  it("is not edited over to a vendor that no check has judged, which takes a new request", async () => {
    const session = sessionOf(procurement);
    const [gate] = (await session.start(CHAIRS)).pending;
    const args = { quoteId: "Q-5520", vendor: "Quickseat Outlet", unitPrice: 199 };

    expect(gate.effect.editable).toEqual(["quantity", "costCentre"]);
    await expect(session.decide(gate, "edit", { args })).rejects.toThrow(
      "may change quantity, costCentre, and not quoteId, vendor, unitPrice",
    );
    const rejected = await session.decide(gate, "reject", { reason: "Q-5520 is cheaper" });
    expect(rejected.reply).toContain("Q-5520 is cheaper");
    expect((await session.send("Then use quote Q-5520.")).reply).toContain("cannot order this. Quickseat");
    expect(ordered()).toEqual([]);
  });

  it("takes an edit that repeats the arguments that it may not change, as a whole form does", async () => {
    const session = sessionOf(procurement);
    const [gate] = (await session.start(CHAIRS)).pending;

    await session.decide(gate, "edit", { args: { quoteId: "Q-5501", unitPrice: "289.9", quantity: "3" } });
    expect(ordered()).toMatchObject([{ quantity: 3 }]);
  });

  it.each([
    [{ vendor: "Alder Office" }, "from Northlake Computing"],
    [{ quoteId: "Q-7310", unitPrice: 1240 }, "not an open quote"],
    [{ costCentre: "CC-410" }, "only $9,800.00"],
    [{ costCentre: "CC-620" }, "not a cost centre that this requester can charge"],
    [{ costCentre: "CC-451" }, "not a cost centre that this requester can charge"],
    [{ quantity: 50 }, "tender"],
    [{ quoteId: "Q-5533", vendor: "Meridian Export", ...CHAIR, unitPrice: 149 }, "sanctions"],
    [{ quoteId: "Q-8120", ...FREEZER, unitPrice: 9900, quantity: 1 }, "from Polarline"],
  ])("does not go out as %j", (edit, objection) => {
    expect(placeOrder.precondition({ ...LAPTOPS, ...edit }, { context: example.context })).toContain(
      objection,
    );
  });

  it.each([
    ["other terms", CHAIRS, { unitPrice: 2.9 }, "repeat the requisition's fields"],
    ["what is not funded", CHAIRS.replace("12", "99"), {}, "not funded"],
    ["from a risky vendor", CHAIRS.replace("5501", "5520"), {}, "risk is high"],
  ])("never reaches an approver if the buyer's model orders %s", async (_, request, change, objection) => {
    const rules = (prompt) => {
      if (!prompt.system.startsWith('You are "buyer"')) return procurementStandIn(prompt);
      const args = { ...JSON.parse(/^- requisition: (.*)/m.exec(prompt.user)[1]), ...change };
      const effects = [{ name: "placeOrder", args, reason: "Why not?" }];
      return { output: { summary: "Ordered.", result: { decision: "order" }, effects } };
    };
    const { pending } = await sessionOf(procurement, { rules }).start(request);

    expect(pending).toMatchObject([{ reason: "stuck", question: expect.stringContaining(objection) }]);
  });
});

describe("a conflict between the checks", () => {
  async function inConflict() {
    const session = sessionOf(procurement);
    const { pending } = await session.start(conflicting.messages, conflicting.context);
    return { session, pending };
  }

  it("shows staff each side's finding and records", async () => {
    const [{ reason, question, envelope }, ...others] = (await inConflict()).pending;

    expect([reason, others]).toEqual(["conflict", []]);
    expect(question).toContain("cold storage from Polarline Instruments for $18,800.00");
    expect(envelope.why).toMatch(/vendorRisk: The risk is high.*compliance: The purchase is required/);
    expect(envelope.context).toMatch(/confirmed: vendor.credit .* = distressed/);
    expect(envelope.context).toMatch(/confirmed: contract.terms .* = Contract FA-114/);
  });

  it("says what is being bought, and offers a ruling for each of the two that disagree", async () => {
    const { session, pending } = await inConflict();

    expect(pending[0].about).toContain("2 × Lab freezer, -80 °C from Polarline Instruments for $18,800.00");
    await expect(session.decide(pending[0], "answer", { side: "budget" })).rejects.toThrow(
      "There are: vendorRisk, compliance",
    );
  });

  it.each([
    ["compliance", { pending: [{ reason: "approval" }] }],
    ["vendorRisk", { pending: [], reply: expect.stringContaining("No order was placed") }],
  ])("follows a ruling for %s that comes after the requester has written again", async (side, expected) => {
    const { session, pending } = await inConflict();
    await session.send("Any news?");

    expect(await session.decide(pending[0], "answer", { side })).toMatchObject(expected);
  });

  it("leads to an order whose quantity rests on the user's words, and not on as many disputes", async () => {
    const { session, pending } = await inConflict();
    const [{ effect }] = (await session.decide(pending[0], "answer", { text: "Go ahead." })).pending;

    expect(effect.arguments.find(({ name }) => name === "quantity")).toMatchObject({
      basis: "stated",
      sources: [{ quote: "We need 2 new freezers." }],
    });
  });

  it("leads to an approval that rests on the contract, since the order names its category", async () => {
    const { session, pending } = await inConflict();
    const [{ envelope }] = (await session.decide(pending[0], "answer", { text: "Go ahead." })).pending;

    expect(envelope.context).toContain("confirmed: contract.exclusiveVendor (cold storage) = Polarline");
  });

  const waitsFor = (question) => ({ status: "waiting", pending: [question] });
  const approval = waitsFor({ reason: "approval", effect: { amount: 18_800 } });
  const judgement = waitsFor({ reason: "stuck", failure: "needs_judgement" });
  const ends = (words) => ({ status: "done", pending: [], reply: expect.stringContaining(words) });

  it.each([
    ["answer", { side: "compliance", text: "Do not pay in advance." }, approval],
    ["answer", { side: "vendorRisk", text: "Go ahead with someone else." }, ends("No order was placed")],
    ["answer", { text: "Hard to say." }, judgement],
    ["answer", { text: "Buy elsewhere." }, judgement],
    ["answer", { text: "No objection, do not cancel it." }, judgement],
    ["answer", { facts: { "request.quoteId": "Q-8120" } }, ends("A contract binds us")],
    ["take_over", { next: "buyer" }, approval],
    ["take_over", { next: "vendorRisk" }, judgement],
    ["take_over", { constraints: ["Never buy from a vendor in distress."] }, ends("ruled against")],
    ["take_over", { reply: "I will ring you about this." }, ends("I will ring you")],
    ["reject", {}, { status: "failed", pending: [] }],
  ])("goes on after %s with %j, and orders nothing unapproved", async (type, decision, expected) => {
    const { session, pending } = await inConflict();

    expect(await session.decide(pending[0], type, decision)).toMatchObject(expected);
    expect(ordered()).toEqual([]);
  });
});

it.each([
  ["We'd like 1,200 gloves under offer RFQ88, billed to OPS-7.", ["RFQ88", "OPS-7", "1200"]],
  ["Use quote A1. No, take quote Z9.", ["A1", "Z9"]],
  ["Use quotation ab-12. Oops, ab-21 rather than ab-12. I need 3 weeks' notice.", ["ab-12", "ab-21"]],
])("has a stand-in that reads other codes and wordings than the samples': %s", (said, values) => {
  expect(findingsIn(`user: ${said}`).map(({ value }) => value)).toEqual(values);
});
