import { defineEffect } from "../../contracts/define-workflow.js";
import { addToOutboxOnce } from "../outbox.js";
import { dollars, totalOf } from "./money.js";
import { agree, Order } from "./results.js";
import { Caller, findBudget, findContract, findQuote, SANCTIONED, TENDER_ABOVE } from "./store.js";

export function describeOrder(order: Order): string {
  const { quantity, item, vendor, costCentre } = order;
  return `${quantity} × ${item} from ${vendor} for ${dollars(totalOf(order))}, charged to ${costCentre}`;
}

export const placeOrder = defineEffect({
  name: "placeOrder",
  description: "Send a purchase order to a vendor, on the terms of its quote.",
  schema: Order,
  context: Caller,
  risk: "money",
  idempotent: true,
  amount: (order) => totalOf(order),
  twoApprovers: { above: 30_000 },
  label: "Purchase order",
  currency: "USD",
  display: {
    quoteId: { label: "Quote" },
    vendor: { label: "Vendor" },
    item: { label: "Item" },
    category: { label: "Category" },
    quantity: { label: "Quantity" },
    unitPrice: { label: "Unit price", format: "money" },
    costCentre: { label: "Cost centre" },
  },
  question: (order) => `Order ${describeOrder(order)}?`,
  // The checks judged one vendor's quote, so another takes a new request. What these two bear on is checked below.
  editable: ["quantity", "costCentre"],
  // Days may have passed, and the order may have been edited. So what nobody may waive is checked here.
  precondition(order, { context }) {
    const { quoteId, vendor, costCentre } = order;
    const quote = findQuote(quoteId);
    if (quote?.status !== "open") return `${quoteId} is not an open quote`;
    if (!agree(order, quote))
      return `${quote.quoteId} is for ${quote.item} from ${quote.vendor} at ${dollars(quote.unitPrice)} each`;
    if (SANCTIONED.has(vendor)) return `${vendor} is under sanctions`;
    const contract = findContract(quote.category);
    if (contract && contract.exclusiveVendor !== vendor)
      return `${quote.category} must come from ${contract.exclusiveVendor}`;
    if (!contract && totalOf(order) > TENDER_ABOVE) return "a purchase of this size needs a tender";
    const available = findBudget(costCentre, context)?.available;
    if (available === undefined) return `${costCentre} is not a cost centre that this requester can charge`;
    return totalOf(order) > available ? `${costCentre} has only ${dollars(available)} for this` : undefined;
  },
  async run(order, call) {
    // As a purchasing system would, it honours the idempotency key.
    await addToOutboxOnce("placeOrder", { ...order, total: totalOf(order) }, call);
    return `${dollars(totalOf(order))} ordered`;
  },
});
