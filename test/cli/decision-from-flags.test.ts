import { expect, test } from "vitest";
import { decisionFromFlags } from "../../src/cli/decision-from-flags.js";
import { InputError } from "../../src/contracts/errors.js";

const decide = (type, ...set) => decisionFromFlags("q-1", type, { as: "ada", set });

test.each([
  ["approve", [], {}],
  ["edit", ["amount=20", "note=a=b\nc"], { args: { amount: "20", note: "a=b\nc" } }],
  ["answer", ["text=Go on", "request.orderId=0042"], { text: "Go on", facts: { "request.orderId": "0042" } }],
  ["answer", ["happened=No"], { happened: false, facts: {} }],
  ["take_over", ["result.eligible=false", "next=writer"], { result: { eligible: "false" }, next: "writer" }],
  [
    "take_over",
    ["constraint=No refunds", "constraint=Be brief"],
    { constraints: ["No refunds", "Be brief"] },
  ],
  ["take_over", ["constraint="], { constraints: [] }],
  ["take_over", ["grant=read:lookUpOrder"], { grant: { kind: "read", name: "lookUpOrder" } }],
])("%s reads %j", (type, set, fields) => {
  expect(decide(type, ...set)).toEqual({ type, escalationId: "q-1", by: "ada", ...fields });
});

test("an answer with only a reason takes that as its text", () => {
  expect(decisionFromFlags("q-1", "answer", { as: "ada", reason: "Go on" }).text).toBe("Go on");
});

test.each([
  ["approve", ["amount=20"], "To change arguments, use edit"],
  ["edit", [], "--set NAME=VALUE"],
  ["edit", ["amount"], 'KEY=VALUE, and got "amount"'],
  ["edit", ["amount=1", "amount=2"], "gives amount twice"],
  ["answer", ["happened=maybe"], "--set happened"],
  ["take_over", ["by=ben"], 'and not "by"'],
  ["take_over", ["result={}", "result.a=1"], "not both"],
  ["take_over", ["grant=everything"], "grant.kind"],
])("%s refuses %j", (type, set, message) => {
  expect(() => decide(type, ...set)).toThrow(InputError);
  expect(() => decide(type, ...set)).toThrow(message);
});

test("a decision needs a name", () => {
  expect(() => decisionFromFlags("q-1", "approve", { as: " " })).toThrow("--as needs the name");
});
