import { InMemoryStore } from "@langchain/langgraph";
import { expect, test } from "vitest";
import { createConsole } from "../../../src/console/app.js";
import { sessionOf } from "../../fixtures/team.js";
import { consoleOf, payouts, posted } from "../console-of.js";

const schema = {
  type: "object",
  properties: { amount: { $ref: "#/$defs/money" }, speed: { enum: ["slow", "fast"] } },
  required: ["amount"],
  $defs: { money: { type: "number", exclusiveMinimum: 0 } },
};

test("an effect with a JSON Schema has an edit form, which that schema validates", async () => {
  const { workflow, paid } = payouts({ effect: { schema } });
  const { page, ask } = consoleOf(workflow);
  const question = await ask();

  expect((await page(question)).html).toMatch(/name="args.amount".*<select[^>]*name="args.speed"/s);
  const refused = await page(question, { type: "edit", "args.amount": "-5" });
  expect(refused).toMatchObject({
    status: 400,
    text: expect.stringMatching(/breaks the schema.*amount: -5/),
  });
  await page(question, { type: "edit", "args.amount": "40", "args.speed": "fast" });

  expect(paid).toEqual([{ amount: 40, speed: "fast" }]);
});

test("the precondition that tries an edit can read the store", async () => {
  const store = new InMemoryStore();
  await store.put(["payees"], "cap", { amount: 300 });
  const precondition = async ({ amount }, call) =>
    amount > (await call.store.get(["payees"], "cap")).value.amount ? "it is over the cap" : undefined;
  const session = sessionOf(payouts({ effect: { precondition } }).workflow, { store });
  const authenticate = () => ({ name: "dana" });
  const app = createConsole({ runtime: session.runtime(), storage: session.storage, authenticate });
  const [{ id }] = (await session.start()).pending;

  const response = await app.request(`/questions/${id}`, posted({ type: "edit", "args.amount": "400" }));

  expect([response.status, await response.text()]).toEqual([400, expect.stringContaining("over the cap")]);
});
