import { expect, test } from "vitest";
import { renderFact } from "../../src/packets/render-facts.js";
import { fact } from "./sessions.js";

const quoting = (quote) => ({ source: { kind: "message", id: "m1", quote } });

test.each([
  [fact("order.status", "in transit"), "order.status = in transit"],
  [fact("order.total", 189, { subject: "KD-4401" }), "order.total (KD-4401) = 189"],
  [fact("address.zip", "10115"), 'address.zip = "10115"'],
  [fact("order.lines", ["a", "b"]), 'order.lines = ["a","b"]'],
  [fact("note", "a\nb\u2028c"), 'note = "a\\nb\\u2028c"'],
  [fact("request.wants", "refund", quoting("A refund, please")), "request.wants = refund"],
  [
    fact("request.wants", "refund", quoting("my money back")),
    'request.wants = refund (said: "my money back")',
  ],
])("a fact is one line that can be read back: %#", (each, line) => {
  expect(renderFact(each)).toBe(line);
});
