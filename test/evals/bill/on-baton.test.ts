import { expect, test } from "vitest";
import { asRecorded } from "../../../src/evals/bill/as-recorded.js";
import { onBaton } from "../../../src/evals/bill/on-baton.js";
import { recordingOf } from "../../../src/evals/bill/recording.js";
import { sessionsOf } from "../../../src/evals/bill/sessions.js";
import { agent, calling, conversationsOf, renewal, result, SETTINGS, user } from "./logs.js";

async function played(messages: object[], tools: object[] = renewal(1).tools) {
  const [conversation] = conversationsOf({ tools, messages });
  const [session] = sessionsOf([recordingOf(conversation, [])], 1).sessions;
  const exchanges = await onBaton(session, { ...SETTINGS, writes: ["renew"] });
  if (!Array.isArray(exchanges)) throw new Error(exchanges.reason);
  expect(exchanges.map(({ answer }) => answer)).toEqual(asRecorded(session).map(({ answer }) => answer));
  const { request } = exchanges[exchanges.length - 1];
  return { request, results: request.messages.filter(({ type }) => type === "tool").map(({ text }) => text) };
}

test("the role is given the recorded instructions and schemas", async () => {
  const { request } = await played(renewal(1).messages);
  expect(request.messages[0].text).toContain("Renew a loan only when the reader agrees.");
  for (const { name, parameters } of renewal(1).tools) {
    expect(request.tools?.find((tool) => tool.function.name === name)?.function).toMatchObject({
      parameters,
    });
  }
});

test("reads and a write in one message, with words beside them, each get their own result", async () => {
  const { results } = await played([
    user("Renew LN-1, and look at LN-2 and LN-3."),
    calling(
      "A moment.",
      ["a", "renew", { loan: "LN-1" }],
      ["b", "find_loan", { loan: "LN-2" }],
      ["c", "find_loan", { loan: "LN-3" }],
    ),
    result("c", "Third."),
    result("a", "Renewed."),
    result("b", "Second."),
    agent("Done."),
  ]);
  expect(results).toEqual(["Renewed.", "Second.", "Third."]);
});

test.each(["find_loan", "renew"])(
  "a call to %s that broke its schema gets its recorded result",
  async (tool) => {
    const { results } = await played([
      user("Hi"),
      calling("", ["a", tool, { loan: 4 }]),
      result("a", "No such loan."),
      agent("Sorry."),
    ]);
    expect(results).toEqual([expect.stringContaining("No such loan.")]);
  },
);

test("a tool whose name a workflow would refuse is played", async () => {
  const messages = [user("Hi"), calling("", ["a", "_loans.get", {}]), result("a", "None."), agent("None.")];
  expect((await played(messages, [{ name: "_loans.get" }])).results).toEqual(["None."]);
});

test.each(["find_loan", "renew"])(
  "a turn of more calls to %s than Baton's default limits is played whole",
  async (tool) => {
    const rounds = Array.from({ length: 25 }, (_, n) => [
      calling("", ["a", tool, { loan: `LN-${n}` }]),
      result("a", "Fine."),
    ]);
    expect(
      (await played([user(rounds.map((_, n) => `LN-${n}`).join(" ")), ...rounds.flat(), agent("Done.")]))
        .results,
    ).toHaveLength(25);
  },
);

test("the conversation goes on after a turn that was cut off, with no call billed for the lost reply", async () => {
  const cutOff = [user("Renew LN-1."), calling("", ["a", "renew", { loan: "LN-1" }])];
  const { request } = await played([...cutOff, user("Hello?"), agent("Here.")]);
  expect(request.messages.at(-1)?.text).toContain("Hello?");
});
