// `npm run typecheck` runs these: it fails on any expected error that does not come.
import { expectTypeOf, test } from "vitest";
import { z } from "zod";
import { defineEffect, defineWorkflow } from "../../src/contracts/define-workflow.js";
import type { Workflow } from "../../src/contracts/workflow.js";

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
});
