import { z } from "zod";
import { defineEffect } from "../../contracts/define-workflow.js";
import { addToOutbox, addToOutboxOnce } from "../outbox.js";
import { alternativesTo, Caller, findOrder, STOCK } from "./store.js";

const isWholeCents = (dollars: number) => Number(dollars.toFixed(2)) === dollars;

export const issueRefund = defineEffect({
  name: "issueRefund",
  description: "Refund a captured payment, in whole or in part, to the method that it was made with.",
  schema: z.object({
    orderId: z.string(),
    paymentId: z.string(),
    amount: z.number().positive().refine(isWholeCents, "must be in whole cents"),
  }),
  context: Caller,
  risk: "money",
  idempotent: true,
  amount: ({ amount }) => amount,
  label: "Refund",
  currency: "USD",
  display: {
    orderId: { label: "Order" },
    paymentId: { label: "Payment" },
    amount: { label: "Amount", format: "money" },
  },
  // The evidence is about one order, so a refund on another takes a new request.
  editable: ["paymentId", "amount"],
  question: ({ orderId, paymentId, amount }) =>
    `Refund $${amount.toFixed(2)} of payment ${paymentId} on order ${orderId}?`,
  precondition({ orderId, paymentId, amount }, { context }) {
    const payment = findOrder(orderId, context)?.payments.find((each) => each.paymentId === paymentId);
    if (payment?.status !== "captured") return `order ${orderId} has no captured payment ${paymentId}`;
    return amount > payment.amount
      ? `payment ${paymentId} was only $${payment.amount.toFixed(2)}`
      : undefined;
  },
  async run(args, call) {
    // As a payment provider would, it honours the idempotency key.
    await addToOutboxOnce("issueRefund", args, call);
    return `$${args.amount.toFixed(2)} refunded`;
  },
});

/** Up to this total, a signed-in customer's own word is enough for an exchange. */
const SMALL_ORDER = 60;

export const exchangeItems = defineEffect({
  name: "exchangeItems",
  description: "Exchange items of an order for others of the same kind. Give each by its SKU.",
  schema: z.object({
    orderId: z.string(),
    swaps: z.array(z.object({ from: z.string(), to: z.string() })).min(1),
  }),
  context: Caller,
  risk: "record_write",
  label: "Exchange",
  display: {
    orderId: { label: "Order" },
    swaps: { label: "Items", format: (swaps) => swaps.map(({ from, to }) => `${from} → ${to}`).join(", ") },
  },
  editable: ["swaps"],
  question: ({ orderId, swaps }) =>
    `Exchange ${swaps.map(({ from, to }) => `${from} for ${to}`).join(" and ")} on order ${orderId}?`,
  // Staff know the SKUs. A customer is asked by the items' names.
  confirmation({ orderId, swaps }, { context }) {
    const items = findOrder(orderId, context)?.items ?? [];
    const lines = swaps.map(({ from, to }) => {
      const owned = items.find(({ sku }) => sku === from)?.name ?? from;
      return `- ${owned} → ${STOCK.get(to)?.name ?? to} (${from} for ${to})`;
    });
    return [`Shall I make this exchange on order ${orderId}?`, ...lines].join("\n");
  },
  confirmedBy({ orderId }, { facts, context }) {
    const total = facts.find(({ key, subject }) => key === "order.total" && subject === orderId)?.value;
    return context.customerId && typeof total === "number" && total <= SMALL_ORDER ? "user" : "staff";
  },
  precondition({ orderId, swaps }, { context }) {
    const items = findOrder(orderId, context)?.items ?? [];
    for (const { from, to } of swaps) {
      if (!items.some(({ sku }) => sku === from)) return `order ${orderId} has no ${from}`;
      if (!alternativesTo(from).some(({ sku, inStock }) => sku === to && inStock > 0))
        return `${to} is not in stock`;
    }
    return undefined;
  },
  async run(args, call) {
    await addToOutbox("exchangeItems", args, call);
    return "exchanged";
  },
});

export const sendEmail = defineEffect({
  name: "sendEmail",
  description: "Send an email to the customer.",
  schema: z.object({ to: z.email(), subject: z.string().min(1), body: z.string().min(1) }),
  risk: "outside_send",
  draft: "body",
  label: "Email",
  display: { to: { label: "To" }, subject: { label: "Subject" }, body: { label: "Text" } },
  question: ({ to }) => `Send this email to ${to}?`,
  async run(args, call) {
    await addToOutbox("sendEmail", args, call);
    return "sent";
  },
});
