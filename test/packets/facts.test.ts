import { describe, expect, it } from "vitest";
import { admit, currentFacts } from "../../src/packets/facts.js";

const NOW = "2026-03-01T09:00:00.000Z";
const LATER = "2026-03-01T11:00:00.000Z";

const seen = (standing, value, more = {}) => ({
  key: "order",
  subject: null,
  value,
  standing,
  source: { kind: "message", id: "m1" },
  observedAt: NOW,
  expiresAt: null,
  ...more,
});
const holding = (observations, now = NOW) =>
  currentFacts(admit([], observations), now).map((fact) => fact.value);

describe("facts", () => {
  it.each([
    [
      "a correction replaces the value that it names",
      [seen("stated", "A"), seen("stated", "B"), seen("stated", "C", { corrects: "A" })],
      ["B", "C"],
    ],
    ["a second order does not correct the first", [seen("stated", "A"), seen("stated", "B")], ["A", "B"]],
    [
      "taking one thing back leaves the other",
      [seen("stated", "A"), seen("stated", "B"), seen("stated", null, { corrects: "B" })],
      ["A"],
    ],
    [
      "a value that was taken back can be asked for again",
      [seen("stated", "A"), seen("stated", null, { corrects: "A" }), seen("stated", "A")],
      ["A"],
    ],
    [
      "a newer observation of a subject replaces the older",
      [seen("confirmed", 1, { subject: "x" }), seen("confirmed", 2, { subject: "x" })],
      [2],
    ],
    [
      "an observation of another subject replaces nothing",
      [seen("confirmed", 1, { subject: "x" }), seen("confirmed", 2, { subject: "y" })],
      [1, 2],
    ],
    [
      "a newer statement about a subject replaces the older, in any case",
      [seen("stated", "A", { subject: "mug" }), seen("stated", "B", { subject: "Mug" })],
      ["B"],
    ],
    [
      "a thing is taken back by its name",
      [seen("stated", "A", { subject: "mug" }), seen("stated", null, { corrects: "mug" })],
      [],
    ],
    [
      "a guess cannot correct what was stated",
      [seen("stated", "A"), seen("hypothesis", "B", { corrects: "A" })],
      ["A", "B"],
    ],
    [
      "a user cannot correct what a tool confirmed",
      [seen("confirmed", "A"), seen("stated", "B", { corrects: "A" })],
      ["A", "B"],
    ],
    [
      "a guess stays visible beside the fact that belies it",
      [seen("hypothesis", "A"), seen("confirmed", "B")],
      ["A", "B"],
    ],
    [
      "what is said twice is one fact",
      [seen("stated", "A"), seen("stated", "A"), seen("hypothesis", "A")],
      ["A"],
    ],
  ])("%s", (_, observations, values) => {
    expect(holding(observations)).toEqual(values);
  });

  it("that the user says again become the latest", () => {
    const again = seen("stated", "A", { source: { kind: "message", id: "m3" } });

    expect(holding([seen("stated", "A"), seen("stated", "B"), again])).toEqual(["B", "A"]);
  });

  it("are not listed again as a guess when the assistant repeats them a little later", () => {
    const echo = seen("hypothesis", "A", { expiresAt: "2026-03-01T11:00:01.000Z" });

    expect(holding([seen("confirmed", "A", { expiresAt: LATER }), echo])).toEqual(["A"]);
  });

  it("expire, unless they are observed again", () => {
    const first = seen("confirmed", "A", { expiresAt: LATER });
    const again = seen("confirmed", "A", { observedAt: LATER, expiresAt: "2026-03-01T13:00:00.000Z" });

    expect(holding([first], LATER)).toEqual([]);
    expect(holding([first, again], LATER)).toEqual(["A"]);
  });
});
