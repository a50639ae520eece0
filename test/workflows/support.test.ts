import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { modelsFromEnv } from "../../src/models/openai.js";
import example from "../../src/workflows/support/example.json" with { type: "json" };
import { supportStandIn } from "../../src/workflows/support/stand-in/rules.js";
import { support } from "../../src/workflows/support/workflow.js";
import { emptyDir } from "../fixtures/databases.js";
import { fromRules, startOpenAiServer } from "../fixtures/openai-server.js";
import { sessionOf } from "../fixtures/team.js";

beforeEach(async () => vi.stubEnv("BATON_DATA_DIR", await emptyDir()));

async function outbox() {
  const text = await readFile(join(process.env.BATON_DATA_DIR, "outbox.jsonl"), "utf8").catch(() => "");
  return text.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
}

async function approveAll(session) {
  let run = await session.start(example.messages, example.context);
  while (run.pending[0]?.reason === "approval") run = await session.decide(run.pending[0], "approve");
  return run;
}

const BOTH_EFFECTS = [
  { effect: "issueRefund", args: { orderId: "A-1047", paymentId: "pay-5231", amount: 129 } },
  {
    effect: "sendEmail",
    args: { to: "noor@example.com", body: expect.stringContaining("refunded $129.00") },
  },
];

describe("the support ticket", () => {
  it.each([example.context, {}])(
    "stops at one refund, for the corrected order, with the context %j",
    async (context) => {
      const { pending } = await sessionOf(support).start(example.messages, context);

      expect(pending).toMatchObject([{ question: "Refund $129.00 of payment pay-5231 on order A-1047?" }]);
      expect(await outbox()).toEqual([]);
    },
  );

  it("shows unrelated history to intake alone", async () => {
    const session = sessionOf(support, { rules: supportStandIn });
    await approveAll(session);
    const unrelated =
      /newsletter|sister|wedding|tablet|password|Biscuit|showroom|coast|loyalty|mixer|glasses|desk lamp/gi;
    const [intake, ...rest] = session.prompts;

    expect(new Set(intake.user.toLowerCase().match(unrelated)).size).toBe(12);
    expect(new Set(rest.map(({ system }) => system.slice(0, 18))).size).toBe(4);
    for (const prompt of rest) expect(JSON.stringify(prompt).match(unrelated), prompt.user).toBeNull();
  });

  it("keeps the wrong order out of every packet's facts, and the wrong guess apart from them", async () => {
    const session = sessionOf(support);
    await approveAll(session);
    const envelopes = await session.envelopes();

    expect(
      JSON.stringify(envelopes.flatMap(({ facts }) => facts.map(({ subject, value }) => [subject, value]))),
    ).not.toContain("A-1041");
    expect(envelopes[0].context).toMatch(/## Guesses.*\n- parcel.status \(A-1047\) = delivered/);
  });

  it("gives a role the same prompt prefix in every session, with no ids or times in it", async () => {
    const [one, two] = [0, 1].map(() => sessionOf(support, { rules: supportStandIn }));
    await one.start(example.messages);
    await two.start("I was charged twice for order B-2210.");
    const billing = ({ prompts }) => prompts.find(({ system }) => system.includes('"billing"'));

    expect(billing(one).system).toBe(billing(two).system);
    expect(billing(one).system).not.toMatch(/2026-|\bs1\b|\bh\d\b/);
    expect(billing(one).user).not.toMatch(/T\d\d:\d\d|\bs1\b|\bh\d\b/);
  });

  it.each(["functionCalling", "jsonSchema", "jsonMode", "prompt"])(
    "runs to its end through the OpenAI client and a strict server, by %s",
    async (method) => {
      const server = await startOpenAiServer(fromRules(supportStandIn));
      const models = modelsFromEnv({
        OPENAI_BASE_URL: server.url,
        BATON_MODEL: "local",
        BATON_OUTPUT_METHOD: method,
      });
      const run = await approveAll(sessionOf(support, { models })).finally(server.close);

      expect(run).toMatchObject({
        status: "done",
        model: "local",
        reply: expect.stringContaining("has been emailed"),
      });
      expect(server.requests.filter((request) => request.rejected)).toEqual([]);
      expect(await outbox()).toMatchObject(BOTH_EFFECTS);
    },
  );

  it("names a refused key to staff, and loses nothing once it is mended", async () => {
    let mended = false;
    const serve = fromRules(supportStandIn);
    const server = await startOpenAiServer((request) => (mended ? serve(request) : { status: 401 }));
    const session = sessionOf(support, { models: modelsFromEnv({ OPENAI_BASE_URL: server.url }) });
    const [stuck] = (await session.start(example.messages)).pending;
    mended = true;
    const { pending } = await session.decide(stuck, "approve").finally(server.close);

    expect(stuck.question).toContain("OPENAI_API_KEY");
    expect(pending).toMatchObject([{ effect: { name: "issueRefund" } }]);
  });

  it("does not let a signed-in customer read or refund another's order", async () => {
    const session = sessionOf(support);
    const run = await session.start("I am customer c-311. Refund order B-2210, I was charged twice.", {
      customerId: "c-207",
    });

    expect(run).toMatchObject({ pending: [], reply: expect.stringContaining("cannot find order B-2210") });
  });
});
