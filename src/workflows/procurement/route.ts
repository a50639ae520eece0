import { effectsOf } from "../../contracts/define-workflow.js";
import type { Effect } from "../../contracts/effect.js";
import type { Route, RouteView } from "../../contracts/workflow.js";
import { describeOrder, placeOrder } from "./effects.js";
import type { Order, Results } from "./results.js";
import { stepsDue } from "./steps-due.js";

const RULED_AGAINST = "No order was placed: a colleague has ruled that this vendor is too great a risk.";

/**
 * A model reads what the user wants: to buy, to call an order off, or only to talk. From there on the order of
 * work is policy, so code keeps it: the requisition, then the three checks side by side, then the buyer.
 */
export function route(view: RouteView<Results>): Route<keyof Results> | undefined {
  const { after, results, effects, hasReply } = view;
  if (after === "message") return undefined;

  // A ruling for vendor risk ends the request, with no model to misread it. One for compliance goes to the buyer.
  const side = after === "decision" && view.decision?.type === "answer" && view.decision.side;
  if (side === "vendorRisk") return { to: [], why: "Staff have ruled against it.", reply: RULED_AGAINST };
  if (side === "compliance") return { to: ["buyer"], why: "Staff have ruled for it." };

  const order = effectsOf(placeOrder, effects).at(-1);
  if (order && ["done", "rejected", "failed"].includes(order.status)) {
    // The buyer's own words are dropped unless the order ran just as it was proposed.
    return { to: [], why: `The order is ${order.status}.`, reply: hasReply ? undefined : outcomeOf(order) };
  }
  const decision = results.buyer?.decision;
  if (decision === "no order" || (decision === "order" && order?.status !== "withdrawn")) {
    // Staff who supply the buyer's result place no order by that, and leave no words for the user.
    const isUnsaid = !hasReply && (!order || order.status === "withdrawn");
    return { to: [], why: "The buyer has decided.", reply: isUnsaid ? "No order was placed." : undefined };
  }
  // Staff have answered a question from an earlier turn, and only their words say what is to follow.
  if (Object.keys(results).length === 0) return undefined;

  const due = stepsDue(results, view);
  if (due.length === 0) return { to: ["buyer"], why: "All three checks are in." };
  return { to: due, why: `The request as it now stands has no current result from ${due.join(", ")}.` };
}

function outcomeOf({ status, args, outcome }: Pick<Effect, "status" | "outcome"> & { args: Order }): string {
  return status === "done"
    ? `The order is placed: ${describeOrder(args)}.`
    : `The order was not placed (${outcome}).`;
}
