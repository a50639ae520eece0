import { expect, test } from "vitest";
import { assistant, call, compile, EARLIER, fact, ticket, ticketFacts, user } from "./sessions.js";

test("a corrected value comes back by no sentence, record or fact", () => {
  const total = fact("order.total", 12.5, {
    subject: "KD-4410",
    standing: "confirmed",
    source: { kind: "artifact", id: "t7" },
  });
  const { text } = compile(ticket, { facts: [...ticketFacts, total], goal: "Check the order", budget: 5000 });
  expect(text).toContain("request.orderId = KD-4401");
  expect(text).not.toMatch(/KD-4410|towels|12\.5/);
});

test("the newest message is carried even if it names the value that it corrects", () => {
  const { text } = compile([user("It is KD-4401, not KD-4410.")], { facts: ticketFacts });
  expect(text).toContain("user: It is KD-4401, not KD-4410.");
});

test("an expired fact takes its record with it, and the assistant's echo", () => {
  const history = [
    user("Where is parcel P-9001?"),
    call("track", { parcel: "P-9001" }, { status: "at the depot" }),
    assistant("Parcel P-9001 is at the depot."),
    user("Thanks."),
    user("Any news of parcel P-9001?"),
  ];
  const source = { kind: "artifact", id: "t3" };
  const status = fact("parcel.status", "at the depot", { standing: "confirmed", source });
  expect(compile(history, { facts: [status] }).text).toContain("depot");

  const { text, verdicts } = compile(history, { facts: [{ ...status, expiresAt: EARLIER }] });
  expect(text).not.toContain("depot");
  expect(verdicts.filter(({ reason }) => reason === "expired").map(({ kind }) => kind)).toEqual([
    "fact",
    "record",
    "excerpt",
  ]);
});

const order = (status) => ({ id: "KD-4401", status, total: 189 });

test.each([
  ["the same call", call("get_order", { id: "KD-4401" }, order("cancelled"))],
  [
    "another tool that returns the same entity",
    call("cancel", { id: "KD-4401", why: "late" }, order("cancelled")),
  ],
])("a result is replaced by a later one of %s", (_, later) => {
  const { text } = compile([
    user("Cancel order KD-4401."),
    call("get_order", { id: "KD-4401" }, order("open")),
    later,
  ]);
  expect(text).toContain("status=cancelled");
  expect(text).not.toContain("status=open");
});

test("a result is not replaced by a different kind of result about the same entity", () => {
  const { text } = compile([
    user("Where is order KD-4401?"),
    call("get_order", { id: "KD-4401" }, order("open")),
    call("track", { id: "KD-4401" }, { id: "KD-4401", status: "lost", carrier: "Post" }),
  ]);
  expect(text).toMatch(/status=open.*status=lost/s);
});
