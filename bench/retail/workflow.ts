import { defineWorkflow, type Workflow } from "baton";
import { effectsOf } from "./effects.js";
import { Customer, type Shop } from "./shop.js";
import { toolsOf } from "./tools.js";

/** Two desks, by the status of the order. Each reads the policy less the sections on the other's work. */
export function retailWorkflow(shop: Shop, policy: string): Workflow {
  const { signIn, lookUps } = toolsOf(shop);
  const { pending, delivered, always } = effectsOf(shop);
  const policyWithout = (heading: RegExp) =>
    policy
      .split(/^(?=## )/m)
      .filter((section) => !heading.test(section))
      .join("")
      .trim();
  const shared = {
    tools: [...signIn, ...lookUps],
    needs: { optional: ["context.userId"] },
    budget: 1200,
  } as const;

  return defineWorkflow({
    name: "retail",
    context: Customer,
    signIn: { by: signIn, as: (userId) => ({ userId }) },
    roles: {
      pending_orders: {
        ...shared,
        purpose:
          "Cancel an order that has not been sent yet, or change its items, address or payment. Answer general questions.",
        instructions: policyWithout(/^## .*delivered/i),
        proposes: [...pending, ...always],
      },
      delivered_orders: {
        ...shared,
        purpose: "Return or exchange items of an order that has been delivered.",
        instructions: policyWithout(/^## .*pending/i),
        proposes: [...delivered, ...always],
      },
    },
    // The policy allows one call at a time, and a customer may have many orders.
    limits: { toolRounds: 30, tokens: 1_000_000 },
  });
}
