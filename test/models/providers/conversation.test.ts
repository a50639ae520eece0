import { tool } from "@langchain/core/tools";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineWorkflow, memoryStorage, Runtime } from "../../../src/index.js";
import { payment } from "../../fixtures/team.js";
import { calling, PROVIDERS, serve } from "./serve.js";

function desk() {
  const { pay, paid } = payment();
  const looked = [];
  const schema = z.object({
    id: z.string(),
    strict: z.boolean(),
    part: z.enum(["items", "totals"]).optional(),
    filter: z.record(z.string(), z.unknown()).optional(),
  });
  const lookUp = tool((args) => `order ${looked.push(args)} cost 12`, {
    name: "look_up",
    description: "Find an order.",
    schema,
  });
  const today = tool(() => "Monday", { name: "today", description: "The day.", schema: z.object({}) });
  const roles = {
    billing: { purpose: "Refund.", tools: [lookUp, today], proposes: [pay] },
    shipping: { purpose: "Ship." },
  };
  const workflow = defineWorkflow({ name: "desk", roles });
  const storage = memoryStorage();
  return { paid, looked, open: (models) => new Runtime({ workflows: [workflow], storage, models }) };
}

const OPENING = { sessionId: "s1", messages: [{ role: "user", content: "Refund orders A and B." }] };
const UNTIL_THE_PAUSE = [
  calling("route", { why: "A refund.", handoffs: [{ role: "billing", goal: "Refund." }], last: true }),
  {
    text: "One moment.",
    ...calling("look_up", { id: "A", strict: true }, { id: "B", strict: false, part: "totals" }),
  },
  calling("pay", { amount: 12 }),
];
const approval = ({ pending }) => ({ type: "approve", escalationId: pending[0].id, by: "dana" });

test.each(
  PROVIDERS.flatMap((provider) => [
    [provider, "whole"],
    [provider, "streamed"],
  ]),
)("%s holds a conversation with tools, an approval and a restart, %s", async (provider, how) => {
  const { load, refused, bodies } = await serve(
    provider,
    ...UNTIL_THE_PAUSE,
    { text: "It is refunded." },
    { text: "You are welcome." },
  );
  const { open, paid, looked } = desk();
  const pieces = [];
  const options = how === "streamed" ? { onToken: (piece) => pieces.push(piece) } : {};

  const paused = await open(await load()).start("desk", OPENING, options);
  expect(refused).toEqual([]);
  expect([paused.pending.length, paid]).toEqual([1, []]);
  expect(looked).toEqual([
    { id: "A", strict: true },
    { id: "B", strict: false, part: "totals" },
  ]);

  const restarted = open(await load());
  const run = await restarted.decide(approval(paused), options);
  expect(refused).toEqual([]);
  expect([run.reply, paid]).toEqual(["It is refunded.", [{ amount: 12 }]]);
  expect((await restarted.send("s1", "Thanks.", options)).reply).toBe("You are welcome.");
  expect([refused, bodies.length]).toEqual([[], 5]);
  expect(JSON.stringify(bodies.at(-1))).toContain("order 2 cost 12");
  if (how === "streamed") expect(pieces.join("")).toContain("You are welcome.");
});

test.each([
  ["anthropic", "azure"],
  ["anthropic", "ollama"],
  ["google", "anthropic"],
  ["bedrock", "azure"],
])("a session that paused on %s goes on with %s", async (first, second) => {
  const { open } = desk();
  const paused = await open(await (await serve(first, ...UNTIL_THE_PAUSE)).load()).start("desk", OPENING);
  const { load, bodies } = await serve(second, { text: "It is refunded." });

  expect((await open(await load()).decide(approval(paused))).reply).toBe("It is refunded.");
  expect(JSON.stringify(bodies)).toContain("order 2 cost 12");
  expect(JSON.stringify(bodies)).not.toMatch(/"Hm\."|signature/i);
});
