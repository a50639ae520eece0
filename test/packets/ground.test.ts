import { describe, expect, it } from "vitest";
import { z } from "zod";
import { ground } from "../../src/packets/ground.js";
import { artifactsIn } from "../../src/packets/history.js";

const NOW = "2026-03-01T09:00:00.000Z";
const messages = [
  { role: "user", text: "It’s order A-1047. I paid $1,200.50 and want my money back. 订单号是Ｂ-2210。" },
  { role: "assistant", text: "It is probably lost." },
  { role: "tool", text: '{"depot": "North"}' },
];
const evidence = { messages, artifacts: artifactsIn(messages, NOW) };
const grounded = (value, quote, schema = z.string(), more = {}) =>
  ground(
    { key: "k", subject: null, corrects: null, value, quote },
    { schema, ...more },
    evidence,
    "intake",
    NOW,
  );

describe("a finding's standing", () => {
  it.each([
    ["stated", "the user's words hold the value", "A-1047", "it's  order a-1047"],
    ["stated", "the user wrote it in full-width letters", "B-2210", "订单号是Ｂ-2210"],
    ["stated", "an amount is written another way", "1200.5", "I paid $1,200.50", z.number()],
    ["stated", "it is one of a closed set", "refund", "want my money back", z.enum(["refund", "swap"])],
    ["confirmed", "a tool's result holds it", "North", '"depot":"North"'],
    ["hypothesis", "the quote is in no source", "A-1047", "My order is A-1047"],
    ["hypothesis", "the quote holds another value", "A-104", "order A-1047"],
    ["hypothesis", "only part of an amount matches", "1200", "I paid $1,200.50", z.number()],
    ["hypothesis", "only the assistant said it", "lost", "probably lost"],
    ["hypothesis", "there is no quote", "A-1047", null],
  ])("is %s when %s", (standing, _, value, quote, schema = undefined) => {
    expect(grounded(value, quote, schema).standing).toBe(standing);
  });

  it("is never confirmed by a model's reading where the fact has a tool of its own", () => {
    expect(grounded("North", '"depot": "North"', z.string(), { from: {} }).standing).toBe("hypothesis");
  });

  it.each([
    ["Yes, that one.", "stated"],
    ["No, not that one.", "hypothesis"],
  ])("for a value that the assistant asked about and the user met with %j is %s", (quote, standing) => {
    const talk = [
      { role: "assistant", text: "Do you mean A-1047?" },
      { role: "user", text: quote },
    ];
    const finding = { key: "k", subject: "A-1047", corrects: null, value: "A-1047", quote };

    expect(
      ground(finding, { schema: z.string() }, { messages: talk, artifacts: [] }, "intake", NOW),
    ).toMatchObject({ standing, subject: null });
  });

  it("is none when the value breaks its schema", () => {
    expect(grounded("many", "I paid", z.number())).toBeUndefined();
  });
});
