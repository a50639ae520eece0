import { expect, test } from "vitest";
import { sentencesOf } from "../../src/packets/sentences.js";
import { assistant, call, compile, smallTalk, tool, user } from "./sessions.js";

test.each([
  "I have a severe shellfish allergy.",
  "Sesame makes me ill.",
  "My son uses a wheelchair.",
  "Nothing over 40 euros, please.",
  "Never ring the doorbell.",
  "Mornings don't work.",
  "I keep the Sabbath.",
  "我对花生过敏。",
])("what a user lays down once travels thirty turns later: %s", (need) => {
  const history = [...smallTalk(3), user(need), ...smallTalk(30), user("Send the noodles at seven.")];
  expect(compile(history, { goal: "Take the order" }).text).toContain(need);
});

test("word that a step has worked is no standing need", () => {
  const history = [user("Good, I am logged in."), ...smallTalk(8), user("Send the noodles at seven.")];
  expect(compile(history, { goal: "Take the order" }).text).not.toContain("logged in");
});

test("standing needs keep to a share of the budget, and an allergy outranks later likings", () => {
  const likings = Array.from({ length: 80 }, (_, at) =>
    user(`I prefer shade${"s".repeat(at % 9)} number ${at}.`),
  );
  const { text, tokens } = compile(
    [user("I am allergic to wool."), ...likings, ...smallTalk(6), user("Order a scarf.")],
    { goal: "Order a scarf" },
  );
  expect(text).toContain("allergic to wool");
  expect(tokens).toBeLessThan(200);
});

test("a yes travels with all of the summary that it answers", () => {
  const summary = [
    "Here is the plan:",
    "- Studio on the third floor",
    "- Breakfast at extra cost",
    "- No refund after Friday",
    "Reply to confirm.",
  ];
  const { text } = compile([assistant(summary.join("\n")), user("Um, yes, that works.")], { budget: 300 });
  for (const line of summary) expect(text).toContain(line);
});

test("the day that the user chose picks its row, however it is written", () => {
  const slots = Array.from({ length: 28 }, (_, at) => ({
    slotId: `SL-${4100 + at}`,
    day: `2031-03-${String(at + 1).padStart(2, "0")}`,
  }));
  const history = [call("list_slots", {}, slots), user("I'll take March 17th.")];
  expect(compile(history, { budget: 80 }).text).toContain("SL-4116");
});

test("the row that the assistant offered by its price travels, though the talk has moved on", () => {
  const seats = Array.from({ length: 20 }, (_, at) => ({ seatId: `SE-${4100 + at}`, price: 110.25 + at }));
  const history = [
    call("list_seats", {}, seats),
    assistant("One is left at $117.25, near the aisle. Shall I reserve it?"),
    user("Which card would that go on?"),
    assistant("The debit card. Shall I reserve it?"),
    user("Yes."),
  ];
  expect(compile(history).text.match(/SE-\d+/)[0]).toBe("SE-4107");
});

test("the first rows of a long list that was just fetched travel", () => {
  const seats = Array.from({ length: 60 }, (_, at) => ({ id: `SE-${4100 + at}` }));
  expect(compile([user("What is free?"), call("list", {}, seats)]).text).toContain("SE-4100");
});

test("rows that differ share a header, and each names the fields that it alone has", () => {
  const wallets = [
    { id: "WL-7714", kind: "debit", bank: "Nord" },
    { kind: "voucher", left: 30, id: "WL-7715" },
  ];
  expect(compile([user("How can I pay?"), call("get", {}, { wallets })]).text).toContain(
    " wallets: id|kind\n |WL-7714|debit|bank=Nord\n |WL-7715|voucher|left=30",
  );
});

test("the way of paying travels though nobody names it", () => {
  const history = [
    call("get_guest", { guest: "GU-3100" }, { wallets: [{ id: "WL-7714", kind: "debit" }] }),
    call("get_stay", { stay: "ST-9020" }, { guest: "GU-3100", nights: [{ room: "RM-204" }] }),
    ...smallTalk(2),
    user("Add a night to ST-9020."),
  ];
  expect(compile(history, { goal: "Serve the guest." }).text).toContain("wallets: id=WL-7714, kind=debit");
});

test.each([
  ["an error", { error: "card declined", codes: [{ code: 51 }] }],
  ["nothing", ""],
])("values that stand only in the arguments of a call that returned %s travel", (_, result) => {
  const guests = [
    { name: "Ida Voss", born: "1984-02-11" },
    { name: "Per Voss", born: "2015-07-30" },
  ];
  const history = [call("book_stay", { room: "RM-204", guests }, result), user("Try RM-204 again.")];
  expect(compile(history, { tools: [tool("book_stay", "name", "born")] }).text).toContain(
    "Per Voss|2015-07-30",
  );
});

test("a sentence does not end at an abbreviation", () => {
  const first = "See Prof. Lind or dr. Amis at 4 Elm Ave. on Sept. 3, in room no. 5. ";
  expect(sentencesOf(`${first}No. Ask Dr. Roy.`)).toEqual([first, "No. ", "Ask Dr. Roy."]);
});
