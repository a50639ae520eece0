import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { InputError } from "../../src/contracts/errors.js";
import { EMPTY_LISTING } from "../../src/runtime/listing.js";
import { Runtime } from "../../src/runtime/runtime.js";
import type { Storage } from "../../src/runtime/storage/storage.js";
import { payment, waves } from "../fixtures/team.js";

const SAID = {
  english: ["Hello!", "My ESPRESSO machine from the Café leaks. Order A-1047, 1,299 euros, ann@example.com"],
  chinese: ["我的咖啡机漏水了，订单B-2210想退款"],
  awkward: ["Straße ΟΔΟΣ it's a\\b \0 \ud800 50% ＦＵＬＬ"],
};

export function describeSearch(where, open) {
  describe(`searching sessions, ${where}`, () => {
    let storage: Storage;
    let runtime: Runtime;
    const found = async (q) => (await runtime.list({ q })).items.map(({ sessionId }) => sessionId).sort();
    const start = (sessionId, said, context = {}) =>
      runtime.start("payouts", {
        sessionId,
        context,
        messages: said.map((content) => ({ role: "user", content })),
      });

    beforeAll(async () => {
      const { pay } = payment({
        schema: z.object({ amount: z.number(), memo: z.string() }),
        amount: ({ amount }) => amount,
        question: ({ amount }) => `Pay ${amount}?`,
      });
      const run = () => ({ effects: [{ name: "pay", args: { amount: 250, memo: "goodwill" } }] });
      const workflow = defineWorkflow({
        name: "payouts",
        context: z.object({ customerId: z.string().optional() }),
        roles: { clerk: { purpose: "Pay.", proposes: [pay], run } },
        route: waves("clerk"),
      });
      storage = await open();
      runtime = new Runtime({ workflows: [workflow], storage });
      const { pending } = await start("english", SAID.english, { customerId: "C-77" });
      await runtime.decide({
        escalationId: pending[0].id,
        type: "edit",
        by: "Zoë Ng",
        args: { amount: 90, memo: "gasket" },
      });
      await start("chinese", SAID.chinese);
      await start("awkward", SAID.awkward);
    });
    afterAll(() => storage.close());

    it.each([
      ...["espresso", "ESPRESSO leaks", "espr", "cafe", "a-1047", "1047", "1299", "example.com"].map((q) => [
        q,
        ["english"],
      ]),
      ...["gasket", "zoe", "NG", "c-77", "english"].map((q) => [q, ["english"]]),
      ...["咖啡机", "漏", "款", "退款 b-2210"].map((q) => [q, ["chinese"]]),
      ...["STRASSE", "οδος", "it's", "a\\b 50%\0", "full"].map((q) => [q, ["awkward"]]),
      ["goodwill", ["awkward", "chinese"]],
      ...["espresso 咖啡", "B-1047", "咖水", "%", "' | !&:*", ""].map((q) => [q, []]),
    ])("%j finds %j", async (q, ids) => expect(await found(q)).toEqual(ids));

    it("gives the subject and the stake as edited, who it is for and who decided", async () => {
      expect((await runtime.list({ q: "espresso" })).items).toMatchObject([
        {
          subject: "Pay 90",
          context: { customerId: "C-77" },
          effects: [{ name: "pay", status: "done", amount: 90 }],
          decidedBy: ["Zoë Ng"],
        },
      ]);
    });

    it("narrows the inbox too", async () => {
      expect(await runtime.urgent({ q: "咖啡" })).toMatchObject({
        total: 1,
        items: [{ sessionId: "chinese" }],
      });
    });

    it("filters by day, both ends included", async () => {
      const [{ createdAt, updatedAt }] = (await runtime.list({ q: "espresso" })).items;
      const total = async (days) => (await runtime.list({ q: "espresso", ...days })).total;

      expect(await total({ since: updatedAt.slice(0, 10) })).toBe(1);
      expect(await total({ until: createdAt.slice(0, 10) })).toBe(1);
      expect([await total({ since: "9999-01-01" }), await total({ until: "0000-01-01" })]).toEqual([0, 0]);
      await expect(total({ since: "2026-03-02", until: "2026-03-01" })).rejects.toThrow(InputError);
    });

    it("erases a forgotten session from the index, and lets no late writer put it back", async () => {
      await start("erased", ["My password is swordfish."]);
      expect(await found("swordfish")).toEqual(["erased"]);

      await runtime.forget("erased");
      await storage.listings.save("erased", 999, EMPTY_LISTING, ["swordfish"]);

      expect(await found("swordfish")).toEqual([]);
      expect((await storage.listings.read(["erased"])).size).toBe(0);
    });
  });
}
