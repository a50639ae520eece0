import { expect, test } from "vitest";
import { answerOf } from "../../../src/evals/bill/wording.js";
import { countTokens } from "../../../src/packets/tokens.js";
import { agent, bill, calling, renewal, result, system, user } from "./logs.js";

const renewals = (count: number) => Array.from({ length: count }, (_, number) => renewal(number));

test("the recorded agent pays once for each token that it writes to the cache, and a tenth to read it", async () => {
  const words = (tokens: number) => " cat".repeat(tokens - 4);
  const messages = [
    system(words(2000)),
    user(words(100)),
    agent(words(54)),
    user(words(46)),
    agent(words(14)),
  ];
  const [{ recorded }] = (await bill([{ messages }])).byJoin;
  expect(recorded).toMatchObject({
    modelCalls: 2,
    inputTokens: 4300,
    outputTokens: 60,
    largestRequest: 2200,
  });
  expect(recorded.bill.anthropic).toBeCloseTo(0.1 * (2000 + 2100) + 1.25 * 200 + 6 * 60);
  expect(recorded.bill.gemini).toBeCloseTo(4300 + 6 * 60);

  const priced = await bill([{ messages }], { prices: { input: 2, cached: 0.5, output: 8 } });
  expect(priced.byJoin[0].recorded.bill.anthropic * 1e6).toBeCloseTo(0.5 * 4100 + 2.5 * 200 + 8 * 60);
});

test("a short chat costs more on Baton, and the answer says so", async () => {
  const report = await bill([{ messages: [user("你好"), agent("您好，请讲。")] }]);
  expect(report.byJoin[0].baton.outputTokens).toBe(countTokens("您好，请讲。"));
  expect(report.byJoin[0].ratio.openai).toBeGreaterThan(1);
  expect(answerOf(report)[0]).toMatch(
    /^On Baton, this 1 conversation would cost [\d,]+% more than recorded\. .*not measured/,
  );
});

test("in a long session Baton's requests stay bounded, and the recorded agent's grow", async () => {
  const { byJoin, byLength } = await bill(renewals(8), { join: [1, 8], writes: ["renew"], tailBudget: 1500 });
  const [short, long] = byJoin;
  expect(long.baton.modelCalls).toBe(40);
  expect(long.recorded.largestRequest).toBeGreaterThan(3 * short.recorded.largestRequest);
  expect(long.baton.largestRequest).toBeLessThan(short.baton.largestRequest + 800 + 1500);
  expect(long.ratio.openai).toBeLessThan(short.ratio.openai);
  expect(byLength).toMatchObject([
    { fromTurns: 1, toTurns: 4, sessions: 8 },
    { fromTurns: 17, toTurns: 32, sessions: 1, turns: 24 },
  ]);
});

test("a value that a small packet drops is reported, and one that the tail keeps is not", async () => {
  const chatter = Array.from({ length: 6 }, (_, n) => [
    user(`Is floor ${n} open today?`),
    agent("It is open."),
  ]);
  const { tools } = renewal(1);
  const messages = [
    user("Hi"),
    calling("", ["a", "find_loan", {}]),
    result("a", `${"Nothing here. ".repeat(60)}marmalade`),
    agent("Hello."),
    ...chatter.flat(),
    user("Go on."),
    calling("", ["b", "renew", { loan: "marmalade" }]),
    result("b", "Done."),
    agent("Done."),
  ];
  const [roomy, tight] = await Promise.all(
    [{}, { budget: 80, tailBudget: 0 }].map((each) =>
      bill([{ id: "c", tools, messages }], { writes: ["renew"], ...each }),
    ),
  );
  expect(roomy.byJoin[0].writes).toEqual({ needing: 1, lacking: 0 });
  expect(tight.byJoin[0].writes).toEqual({ needing: 1, lacking: 1 });
  expect(tight.missing).toEqual([{ id: "c", join: 1, turn: 8, tool: "renew", missing: ["marmalade"] }]);
});

test("a log with no tool definitions and no system prompt is played, and that is noted", async () => {
  const { byJoin, adjusted } = await bill([{ id: "bare", messages: renewal(1).messages.slice(1) }]);
  expect(byJoin[0].baton.modelCalls).toBe(5);
  expect(adjusted).toEqual([
    { reason: expect.stringContaining("No system prompt"), ids: ["bare"] },
    { reason: expect.stringContaining("no definition"), ids: ["bare"] },
  ]);
});

test("what cannot be played is named, and billed on neither side", async () => {
  const again = [calling("", ["a", "renew", { loan: "LN-1" }]), result("a", "Busy.")];
  const records = [
    renewal(1),
    { id: "silent", messages: [user("Anyone?")] },
    {
      ...renewal(2),
      id: "loop",
      messages: [user("Renew LN-1."), ...Array(5).fill(again).flat(), agent("Sorry.")],
    },
    { id: "reserved", tools: [{ name: "return_packet" }], messages: [user("Hi"), agent("Hello.")] },
  ];
  const { byJoin, skipped } = await bill(records, { writes: ["renew"] });
  expect(byJoin).toEqual((await bill([renewal(1)], { writes: ["renew"] })).byJoin);
  expect(skipped).toEqual([
    { reason: expect.stringContaining("has an answer"), ids: ["silent"] },
    { reason: expect.stringContaining("asked staff"), ids: ["loop"] },
    { reason: expect.stringContaining("return_packet is reserved"), ids: ["reserved"] },
  ]);
});

test("a write that review would refuse costs its conversation, and not the session that it was in", async () => {
  const invented = [
    calling("", ["a", "renew", { loan: "LN-9999" }]),
    result("a", "Renewed."),
    agent("Done."),
  ];
  const records = [
    renewal(1),
    { ...renewal(2), messages: [user("Renew my loan."), ...invented] },
    renewal(3),
  ];
  const { byJoin, skipped } = await bill(records, { writes: ["renew"], join: [2] });
  expect(byJoin).toMatchObject([{ sessions: 1, turns: 6 }]);
  expect(skipped).toEqual([{ reason: expect.stringContaining("LN-9999"), ids: ["renewal-2"] }]);
});

test("the running bill ends at the sessions' mean bill, and leaves out turns that few sessions reach", async () => {
  const even = await bill(renewals(3));
  for (const side of ["recorded", "baton"] as const) {
    expect(even.byTurn[2][side].anthropic).toBeCloseTo(even.byJoin[0][side].bill.anthropic);
  }
  const longer = { ...renewal(3), messages: [...renewal(3).messages, user("Bye."), agent("Bye.")] };
  expect((await bill([...renewals(2), longer])).byTurn.map(({ turn }) => turn)).toEqual([1, 2, 3]);
});

test("only conversations of one source are joined, and those left over are named", async () => {
  const records = renewals(4).map((each, number) => ({ ...each, source: number === 1 ? "phone" : "desk" }));
  const { byJoin, skipped } = await bill(records, { join: [2] });
  expect(byJoin).toMatchObject([{ join: 2, sessions: 1, turns: 6 }]);
  expect(skipped).toEqual([{ reason: expect.stringContaining("--join 2"), ids: ["renewal-1", "renewal-3"] }]);
});

test("a limit bounds the conversations of each join, and leaves at least one session", async () => {
  const { byJoin } = await bill(renewals(6), { join: [1, 3], limit: 2 });
  expect(byJoin.map(({ sessions }) => sessions)).toEqual([2, 1]);
});

test.each([
  [[0.8, 0.93], "7% to 20% less than recorded"],
  [[1.04, 1.2], "4% to 20% more than recorded"],
  [[0.9, 1.05], "between 10% less and 5% more than recorded"],
  [[1, 1.001], "the same as recorded"],
])("ratios of %j read as %s", async ([low, high], words) => {
  const report = await bill([{ messages: [user("Hi"), agent("Hello.")] }]);
  report.byJoin[0].ratio = { openai: high, "openai-5.6": low, anthropic: low, gemini: low };
  expect(answerOf(report)[0]).toContain(`would cost ${words}`);
});
