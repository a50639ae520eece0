import { expect, test } from "vitest";
import { findSupplement } from "../../src/packets/supplement.js";
import { countTokens } from "../../src/packets/tokens.js";
import { call, compile, fact, memoryOf, NOW, ticket, ticketFacts, user } from "./sessions.js";

const memory = memoryOf(ticket, [...ticketFacts, fact("context.customerId", "c-207")]);
const find = (wanted, request = {}) =>
  findSupplement({ memory, wanted: [wanted], alreadySent: "", budget: 300, now: NOW, ...request });

test("a fact is found by its key or by words, with its standing", () => {
  const lines = ["stated by the user: request.orderId = KD-4401"];
  expect(find("request.orderId").lines).toEqual(lines);
  expect(find("the order number").lines).toEqual(lines);
});

test("records name their tool, and their artifact is referred to", () => {
  const { lines, artifactRefs } = find("charge ids");
  expect(lines).toEqual([
    "tool list_charges(orderId=KD-4401) [t16]: chargeId=ch_7002, amount=189, card=visa 4242",
    "tool list_charges(orderId=KD-4401) [t16]: chargeId=ch_7001, amount=189, card=visa 4242",
  ]);
  expect(artifactRefs).toMatchObject([{ id: "t16" }]);
});

test("what the user said is found, with who said it", () => {
  expect(find("refund to card or voucher").lines).toEqual([
    "user: I want a refund to my card, not a voucher.",
  ]);
});

test.each([
  ["was never given", "the customer's phone number"],
  ["shares only a word with something else", "delivery address"],
  ["is about another identifier", "total of order KD-9999"],
  ["was superseded", "tea towels"],
  ["is the caller's context", "context.customerId"],
])("nothing is found for what %s", (_, wanted) => {
  expect(find(wanted)).toEqual({ lines: [], artifactRefs: [] });
});

test.each(["request.orderId", "charge ids", "refund to card or voucher"])(
  "%s is not sent twice",
  (wanted) => {
    expect(find(wanted, { alreadySent: compile(ticket, { facts: ticketFacts }).text }).lines).toEqual([]);
  },
);

test("the lines keep within the budget", () => {
  const { lines } = find("charge ids", { budget: 50 });
  expect(lines).toHaveLength(1);
  expect(countTokens(`- ${lines[0]}`)).toBeLessThanOrEqual(50);
});

test.each([
  ["only speaks of the thing", "delivery address", [user("I want to change my delivery address.")]],
  ["says that the user lacks it", "booking code", [user("I don't have the booking code for room 2210.")]],
  [
    "is the old value, and a new one is wanted",
    "new delivery address",
    [call("get", {}, { deliveryAddress: "4 Mill Lane" })],
  ],
  [
    "lists the options, and the choice is wanted",
    "which colour",
    [call("list", {}, [{ colour: "red" }, { colour: "blue" }])],
  ],
  [
    "came before the agreement that is wanted",
    "the user's confirmation of the move",
    [user("The move is on the 4th.")],
  ],
])("a line does not answer if it %s", (_, wanted, history) => {
  expect(find(wanted, { memory: memoryOf(history) }).lines).toEqual([]);
});

test("a sentence that gives the value does answer", () => {
  const memory = memoryOf([user("My new delivery address is 9 Kiln Row.")]);
  expect(find("new delivery address", { memory }).lines).toEqual([
    "user: My new delivery address is 9 Kiln Row.",
  ]);
});
