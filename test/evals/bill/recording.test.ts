import { expect, test } from "vitest";
import { recordingOf } from "../../../src/evals/bill/recording.js";
import { agent, calling, conversationsOf, renewal, result, system, user } from "./logs.js";

const recorded = (...messages: object[]) =>
  recordingOf(conversationsOf({ messages: [system("Be brief."), ...messages] })[0], []);
const reply = (text: string) => ({ text, calls: [] });
const look = (result: string, args = {}) => ({ name: "look", args, result });

test("a clean conversation needs no adjustment", () => {
  const { turns, adjustments } = recordingOf(conversationsOf(renewal(1))[0], []);
  expect(turns.map(({ answers }) => answers.length)).toEqual([2, 2, 1]);
  expect([...adjustments]).toEqual([]);
});

test.each([
  ["opening", [agent("Hello."), user("Hi"), agent("Yes?")], "Hi", [reply("Yes?")]],
  ["usersInARow", [user("Hi"), user("There?"), agent("Yes.")], "Hi\n\nThere?", [reply("Yes.")]],
  ["answersInARow", [user("Hi"), agent("One."), agent("Two.")], "Hi", [reply("One.\n\nTwo.")]],
  ["unanswered", [user("Hi"), agent("Yes?"), user("Bye")], "Hi", [reply("Yes?")]],
  ["emptyMessage", [user(" "), agent(""), agent("Yes?")], "(empty)", [reply("Yes?")]],
  ["noCall", [user("Hi"), result("x", "Stray."), agent("Yes?")], "Hi", [reply("Yes?")]],
  [
    "noReply",
    [user("Hi"), calling("A moment.", ["a", "look", {}]), result("a", "Found.")],
    "Hi",
    [{ text: "A moment.", calls: [look("Found.")] }],
  ],
  [
    "noResult",
    [user("Hi"), calling("", ["a", "look", {}]), agent("Sorry.")],
    "Hi",
    [{ text: "", calls: [look("(no result was recorded)")] }, reply("Sorry.")],
  ],
  [
    "brokenArguments",
    [user("Hi"), calling("", ["a", "look", '{"q":']), result("a", "Bad."), agent("Sorry.")],
    "Hi",
    [{ text: "", calls: [look("Bad.", { text: '{"q":' })] }, reply("Sorry.")],
  ],
])("%s is made playable, and noted", (kind, messages, said, answers) => {
  const { turns, adjustments } = recorded(...messages);
  expect(turns).toEqual([{ user: said, answers }]);
  expect([...adjustments]).toEqual([kind]);
});

test("a later system message goes with the user's next, and leaves the instructions alone", () => {
  const { instructions, turns } = recorded(
    user("Hi"),
    agent("Yes?"),
    system("It is late."),
    user("So?"),
    agent("Bye."),
  );
  expect([instructions, turns[1].user]).toEqual(["Be brief.", "It is late.\n\nSo?"]);
});

test("results find their calls by id, in whatever order they come", () => {
  const calls = calling("", ["a", "look", { n: 1 }], ["b", "look", { n: 2 }]);
  const { turns } = recorded(user("Hi"), calls, result("b", "Two."), result("a", "One."), agent("Done."));
  expect(turns[0].answers[0].calls).toEqual([look("One.", { n: 1 }), look("Two.", { n: 2 })]);
});
