// `npm run typecheck` runs these: it fails on any expected error that does not come.
import { expectTypeOf, test } from "vitest";
import { z } from "zod";
import { defineEffect, defineWorkflow, effectsOf, proposalFor } from "../../src/contracts/define-workflow.js";
import type { JsonObject } from "../../src/contracts/json.js";
import type {
  EffectCall,
  EffectDefinition,
  Envelope,
  FactDefinition,
  RoleDefinition,
  RoleKit,
  Workflow,
} from "../../src/index.js";

const name = "shop";
const purpose = "Help.";
const facts = { "order.status": { schema: z.string() } };
const context = z.object({ customerId: z.string() });
const returns = z.object({ eligible: z.boolean() });

test("the smallest workflow needs no annotations", () => {
  expectTypeOf(defineWorkflow({ name, roles: { clerk: { purpose } } })).toEqualTypeOf<Workflow>();
  defineWorkflow({ name, roles: { clerk: { purpose, run: ({ goal }) => ({ reply: goal }) } } });
});

test("a need is a fact, a field of the context, or a pattern over them", () => {
  defineWorkflow({
    name,
    facts,
    context,
    roles: {
      right: { purpose, needs: { required: ["order.status", "context.customerId"], optional: ["order.*"] } },
      // @ts-expect-error
      fact: { purpose, needs: { required: ["order.stats"] } },
      // @ts-expect-error
      pattern: { purpose, needs: { optional: ["orders.*"] } },
      // @ts-expect-error
      field: { purpose, needs: { required: ["context.customer"] } },
    },
  });
});

test("needs.results and route name only roles that exist", () => {
  const roles = { billing: { purpose, returns }, writer: { purpose } };
  defineWorkflow({ name, roles, route: () => ({ to: ["billing", { role: "writer", goal: "Write." }] }) });
  // @ts-expect-error
  defineWorkflow({ name, roles, route: () => ({ to: ["biling"] }) });
  // @ts-expect-error
  defineWorkflow({ name, roles, route: () => ({ to: [{ role: "biling", goal: "Bill." }] }) });
  defineWorkflow({
    name,
    roles: {
      billing: { purpose },
      right: { purpose, needs: { results: ["billing"] } },
      // @ts-expect-error
      wrong: { purpose, needs: { results: ["biling"] } },
    },
  });
});

test("a role's result has the type of its `returns`, in run, checks and route", () => {
  defineWorkflow({
    name,
    roles: {
      billing: {
        purpose,
        returns,
        run: async (_envelope, kit) => ({ outcome: "done", result: { eligible: "vip" in kit.context } }),
        checks: [({ result }) => (result.eligible ? undefined : "not eligible")],
      },
    },
    route({ results }) {
      expectTypeOf(results.billing).toEqualTypeOf<{ eligible: boolean } | undefined>();
      return results.billing ? { to: [] } : { to: ["billing"] };
    },
  });
  defineWorkflow({
    name,
    // @ts-expect-error
    roles: { billing: { purpose, returns, run: () => ({ result: { eligible: "yes" } }) } },
  });
});

test("an effect's arguments have the types of its schema", () => {
  const effect = {
    name,
    description: "Pays.",
    risk: "money",
    schema: z.object({ amount: z.number() }),
  } as const;
  defineEffect({ ...effect, run: ({ amount }) => expectTypeOf(amount).toBeNumber() });
  // @ts-expect-error
  defineEffect({ ...effect, run: ({ sum }) => sum });
  // @ts-expect-error
  defineEffect({ ...effect, run: ({ amount }: { amount: string }) => amount });
  // @ts-expect-error
  defineEffect({ ...effect, draft: "body", run: () => "paid" });
  // @ts-expect-error
  defineEffect({ ...effect, editable: ["sum"], run: () => "paid" });
});

const paying = {
  name: "pay",
  description: "Pays.",
  risk: "money",
  schema: z.object({ amount: z.number(), memo: z.string().default("") }),
  run: () => "paid",
} as const;

test("an effect's context has the type of its `context`, and is JSON without one", () => {
  type Caller = { customerId: string };
  defineEffect({
    ...paying,
    context,
    confirmedBy: (_, known) => (known.context.customerId.startsWith("vip") ? "user" : "staff"),
    precondition: (_, call) => void expectTypeOf(call.context).toEqualTypeOf<Caller>(),
    run: (_, call) => expectTypeOf(call.context).toEqualTypeOf<Caller>(),
  });
  defineEffect({ ...paying, run: (_, call) => expectTypeOf(call).toEqualTypeOf<EffectCall>() });
  // @ts-expect-error
  defineEffect({ ...paying, run: (_, call: EffectCall<{ customerId: Date }>) => call });
});

test("an effect's definition types what a role proposes, and what a check and route see", () => {
  type Payment = { amount: number; memo?: string | undefined };
  const pay = defineEffect(paying);
  // @ts-expect-error
  proposalFor(pay, { amount: "ten" });
  // @ts-expect-error
  proposalFor(pay, { amount: 10, note: "" });
  defineWorkflow({
    name,
    roles: {
      clerk: {
        purpose,
        proposes: [pay],
        run: () => ({ effects: [proposalFor(pay, { amount: 10 }, "It is due.")] }),
        checks: [({ effects }) => effectsOf(pay, effects).find(({ args }) => args.amount > 10)?.reason],
      },
    },
    route({ effects }) {
      const [done] = effectsOf(pay, effects).filter(({ status }) => status === "done");
      expectTypeOf(done?.args).toEqualTypeOf<Payment | undefined>();
      return undefined;
    },
  });
});

test("effects of different arguments stand in for one another, and a proposal can be written by hand", () => {
  const effects = [defineEffect(paying)];
  effects.push(defineEffect<{ eligible: boolean }>({ ...paying, schema: returns }));
  effects.push({ ...paying, schema: z.object({}) });
  const proposals = effects.map((effect) => ({ name: effect.name, args: {} }));
  defineWorkflow({
    name,
    roles: { clerk: { purpose, proposes: effects, run: () => ({ effects: proposals }) } },
  });
});

test("a code role's kit has the results of the other roles, whether they stand before or after it", () => {
  defineWorkflow({
    name,
    roles: {
      billing: {
        purpose,
        returns,
        run: (_, { results }) => ({ result: { eligible: !results.writer?.text } }),
      },
      writer: {
        purpose,
        run(_, { results }) {
          expectTypeOf(results.billing).toEqualTypeOf<{ eligible: boolean } | undefined>();
          expectTypeOf(results.clerk).toBeUnknown();
          // @ts-expect-error
          results.biling;
          return { result: { text: "Dear customer" } };
        },
        returns: z.object({ text: z.string() }),
      },
      clerk: { purpose },
      // @ts-expect-error
      wrong: { purpose, returns, run: (_, { results }) => ({ result: results.writer }) },
    },
    conflict(results) {
      expectTypeOf(results.writer).toEqualTypeOf<{ text: string } | undefined>();
      return undefined;
    },
  });
});

test("the envelope's results stay JSON, and a kit can be written and passed without results", () => {
  const kit: RoleKit = { context: {}, call: async () => "", open: () => "", signal: undefined };
  const { roles } = defineWorkflow({
    name,
    context,
    roles: {
      billing: { purpose, returns, run: (_: Envelope, _kit: RoleKit) => ({}) },
      writer: {
        purpose,
        run({ results }) {
          expectTypeOf(results).toEqualTypeOf<JsonObject>();
          return {};
        },
      },
    },
  });
  const run = roles.get("writer")?.run;
  if (typeof run === "function") run({} as Envelope, kit);
});

test("facts, effects and roles that are defined apart are checked as if they stood in the workflow", () => {
  type Billing = z.infer<typeof returns>;
  const status: FactDefinition = { schema: z.string(), ttl: "1h" };
  const facts = { "order.status": status } satisfies Record<string, FactDefinition>;
  const proposes: EffectDefinition[] = [
    defineEffect({ name, description: "Pays.", risk: "money", schema: returns, run: () => "paid" }),
  ];
  const billing = {
    purpose,
    needs: { required: ["order.status"], optional: ["order.*"] },
    proposes,
    returns,
    resumes: ["restart"],
    run: (_, { context }) => ({ outcome: "done", result: { eligible: "vip" in context } }),
  } satisfies RoleDefinition;
  const writer = {
    purpose,
    needs: { results: ["billing"] },
    run: (_, { context, results }) => ({ result: results.billing?.eligible ? context.customerId : "" }),
    checks: [({ result }) => (result.length > 0 ? undefined : "empty")],
    returns: z.string(),
  } satisfies RoleDefinition<string, z.infer<typeof context>, { billing: Billing }>;
  const mistyped = { purpose, needs: { required: ["order.stats"] } } satisfies RoleDefinition;
  const reader = { purpose, needs: { results: ["billing"] } } satisfies RoleDefinition;

  defineWorkflow({ name, facts, roles: { billing, reader } });
  defineWorkflow({
    name,
    facts,
    context,
    roles: { billing, writer },
    route({ results }) {
      expectTypeOf(results.billing).toEqualTypeOf<Billing | undefined>();
      return undefined;
    },
  });
  // @ts-expect-error
  defineWorkflow({ name, facts, roles: { mistyped } });
  // @ts-expect-error
  defineWorkflow({ name, facts, roles: { billing, writer } });
});
