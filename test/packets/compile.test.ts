import { describe, expect, test } from "vitest";
import { createArtifact } from "../../src/contracts/artifact.js";
import { OverBudgetError } from "../../src/contracts/context-policy.js";
import {
  assistant,
  call,
  compile,
  fact,
  NOW,
  smallTalk,
  ticket,
  ticketFacts,
  tool,
  user,
} from "./sessions.js";

const billing = {
  goal: "Decide whether order KD-4401 was charged twice and should be refunded",
  tools: [tool("issue_refund", "orderId", "chargeId", "amount")],
  facts: ticketFacts,
};

const draft = (version, content) =>
  createArtifact({
    id: "d1",
    version,
    kind: "draft",
    name: "email",
    args: "",
    content,
    position: 1,
    author: "writer",
    observedAt: NOW,
  });

describe("must-carry content", () => {
  const request = {
    facts: [fact("request.orderId", "KD-4401")],
    required: ["request.*"],
    artifacts: [draft(1, "Dear Sir"), draft(2, "Dear Ines")],
    mustCarry: [{ heading: "Results", lines: ["billing: eligible"] }],
  };

  test("goes in whole, with only the latest version of a draft named", () => {
    const { text, artifactRefs } = compile([], request);
    expect(text.split("\n")).toEqual([
      "## Stated by the user",
      "- request.orderId = KD-4401",
      "## Drafts",
      expect.stringMatching(/^- d1: version 2, \d+ tokens$/),
      "## Results",
      "- billing: eligible",
    ]);
    expect(artifactRefs).toMatchObject([{ id: "d1", version: 2 }]);
  });

  test("fits a budget of exactly its size, and is never cut to fit a smaller one", () => {
    const { text, tokens } = compile([], request);
    expect(compile(ticket, { ...request, budget: tokens }).text).toBe(text);
    expect(() => compile(ticket, { ...request, budget: tokens - 1 })).toThrow(OverBudgetError);
  });
});

describe("facts", () => {
  test("keep their standing, and a disagreement stays visible", () => {
    const facts = [
      fact("parcel.status", "in transit", { standing: "confirmed" }),
      fact("parcel.status", "delivered", { standing: "hypothesis" }),
    ];
    const both =
      "## Confirmed facts\n- parcel.status = in transit\n## Guesses (unverified)\n- parcel.status = delivered";
    const texts = Array.from({ length: 40 }, (_, budget) => compile([], { facts, budget }).text);
    expect(new Set(texts)).toEqual(new Set(["", both]));
  });

  test("stay out if no pattern covers them, and `*` does not cover the caller's context", () => {
    const { facts, verdicts } = compile([], {
      facts: [fact("context.customerId", "c-1"), fact("order.total", 5)],
    });
    expect(facts.map(({ key }) => key)).toEqual(["order.total"]);
    expect(verdicts[0]).toMatchObject({ included: false, reason: "not needed" });
  });

  test("replace a record that says nothing more, which can still be opened", () => {
    const source = { kind: "artifact", id: "t3" };
    const { text, artifactRefs } = compile(
      [
        user("Where is order KD-4401?"),
        call("track", { order: "KD-4401" }, { order: "KD-4401", status: "lost" }),
      ],
      { facts: [fact("parcel.status", "lost", { subject: "KD-4401", standing: "confirmed", source })] },
    );
    expect(text).not.toContain("Tool results");
    expect(artifactRefs).toMatchObject([{ id: "t3" }]);
  });
});

describe("talk", () => {
  test.each([
    ["a role", billing],
    ["the controller", { goal: "Choose the next step.", facts: ticketFacts }],
    ["a receiver with no goal and no facts", {}],
  ])("reaches %s without asides or the system prompt, however large the budget", (_, request) => {
    const { text } = compile(ticket, { ...request, budget: 10_000 });
    expect(text).not.toMatch(/Sardinia|Biscuit|newsletter|Acme/);
    expect(text).toContain("user: I want a refund to my card, not a voucher.");
    expect(text).toContain("ch_7002|189");
  });

  test("keeps the complaint that names a related record, however long ago it was made", () => {
    const history = [
      user("I think I was charged twice for my espresso grinder."),
      call("get_order", { id: "KD-4401" }, { id: "KD-4401", lines: [{ name: "Espresso grinder" }] }),
      ...smallTalk(8),
      user("Refund the second charge on KD-4401."),
    ];
    expect(compile(history).text).toContain("charged twice");
  });

  test("carries a yes with what it answers, marked as unverified", () => {
    expect(compile(ticket, { ...billing, budget: 45 }).text).toContain(
      "- assistant (unverified): I can refund the second charge of $189. Shall I go ahead?\n- user: Yes please.",
    );
  });

  test("keeps a list's item with the line that opens it", () => {
    const offer = "Orders:\n1. Order KD-100:\n   - Kettle 5521\n2. Order KD-200:\n   - Lamp 7730";
    const history = [
      assistant(offer),
      user("Thanks."),
      assistant("You are welcome."),
      user("Return lamp 7730."),
    ];
    expect(compile(history, { goal: "Start a return" }).text).toContain(
      "Orders: … 2. Order KD-200: - Lamp 7730",
    );
  });

  test("takes what matters from a message that alone exceeds the budget", () => {
    const ramble = "The weather in the hills was grey and wet all week. ".repeat(200);
    const { text } = compile([user(`${ramble}Please cancel order KD-4401. ${ramble}`)], {
      goal: "Cancel the order",
      budget: 60,
    });
    expect(text).toContain("Please cancel order KD-4401.");
  });

  test("carries a refusal made of everyday words, with what it refuses", () => {
    const history = [assistant("Shall I cancel KD-4401?"), user("Thanks. Don't do that.")];
    expect(compile(history).text).toContain("cancel KD-4401?\n- user: Thanks. Don't do that.");
  });

  test("reads what an assistant wrapped in JSON", () => {
    const history = [assistant(JSON.stringify({ message: "Shall I cancel KD-4401?" })), user("Yes")];
    expect(compile(history).text).toContain("(unverified): Shall I cancel KD-4401?\n");
  });

  test("finds the related turns in Chinese, with what they point back to", () => {
    const { text } = compile(
      [
        user("我家的猫昨晚一直叫。帮我推荐一家酒店。"),
        assistant("推荐您住青松宾馆。"),
        user("这家的地址在哪？"),
        assistant("地址是湖滨路88号。"),
        user("明天天气怎么样？"),
        assistant("明天有小雨。"),
        user("帮我叫一辆出租车。"),
      ],
      { goal: "叫出租车，需要目的地的地址" },
    );
    expect(text).toMatch(/青松宾馆.*湖滨路88号.*出租车/s);
    expect(text).not.toMatch(/猫|小雨/);
  });
});

describe("records", () => {
  const rooms = ["single", "double", "suite"].flatMap((size, row) =>
    ["garden", "sea", "street"].map((view, column) => ({
      roomId: `R-${row + 1}0${column}`,
      size,
      view,
      floor: "upper",
    })),
  );

  test("that were just shown travel with a curt answer, but not with a new subject", () => {
    const after = (words) =>
      compile([user("What is there?"), call("list", {}, { file: "scan.pdf" }), user(words)]).text;
    expect(after("Open it.")).toContain("scan.pdf");
    expect(after("Change my delivery address to the office downtown.")).not.toContain("scan.pdf");
  });

  test("that stand alone and fit a parameter of the receiver's tool travel, though nobody names them", () => {
    const history = [
      call("whoami", {}, { patientId: "P-7731" }),
      user("Hello."),
      user("Book me a dental check-up for spring."),
    ];
    expect(compile(history, { tools: [tool("book_visit", "patientId")] }).text).toContain("P-7731");
  });

  test("that the user described are chosen from a list, which says that it is partial", () => {
    const history = [
      call("list_rooms", { hotel: "H-771" }, { hotel: "H-771", rooms }),
      user("I would like the upper double with the sea view."),
    ];
    const { text, artifactRefs } = compile(history, { tools: [tool("book_room", "roomId")], budget: 70 });
    expect(text).toContain(
      "- list_rooms(hotel=H-771) [part of t2]\n rooms (1 of 9): roomId=R-201, size=double, view=sea",
    );
    expect(artifactRefs).toMatchObject([{ id: "t2", name: "list_rooms" }]);
  });

  test("that hold a parameter of the receiver's tool come in though nobody named them", () => {
    const profile = { hobbies: [{ name: "chess" }], wallets: [{ id: "w-5512" }] };
    const history = [call("get_profile", { guest: "g-100" }, profile), user("Book it, please.")];
    const { text } = compile(history, { tools: [tool("book_room", "wallet_id")] });
    expect(text).toContain("wallets: id=w-5512");
    expect(text).not.toContain("chess");
  });

  test("of other entities stay out, though the same tool returned them", () => {
    const lookUps = ["KD-100", "KD-200", "KD-300"].flatMap((id, at) =>
      call("look_up_order", { id }, { id, lines: [{ sku: `SKU-90${at}` }] }),
    );
    const { text } = compile([lookUps, user("Cancel order KD-200.")], {
      tools: [tool("cancel_line", "sku")],
    });
    expect(text.match(/SKU-\d+/g)).toEqual(["SKU-901"]);
  });

  test("keep every digit of a long numeric identifier", () => {
    const history = [user("Find my payment."), call("find", {}, '{"payment": 12345678901234567891}')];
    expect(compile(history).text).toContain("payment=12345678901234567891");
  });

  test("are taken by sentence from a long result that is not JSON", () => {
    const manual = `${"Wipe the casing with a dry cloth. ".repeat(300)}The grinder warranty lasts five years.`;
    const history = [user("How many years does the grinder warranty last?"), call("manual", {}, manual)];
    expect(compile(history, { budget: 80 }).text).toContain("The grinder warranty lasts five years.");
  });
});

test("every item gets a verdict with its reason", () => {
  const { verdicts } = compile(ticket, { ...billing, required: ["request.orderId"], budget: 70 });
  const reasonFor = (words) => verdicts.find(({ text }) => text.includes(words))?.reason;
  const items = ["orderId = KD-4401", "Yes please", "ch_7001", "Sardinia", "Tea towels"];
  expect(items.map(reasonFor)).toEqual(["must-carry", "relevant", "no room", "unrelated", "superseded"]);
});
