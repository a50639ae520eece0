import { z } from "zod";
import { defineEffect } from "../../contracts/define-workflow.js";
import { addToOutbox, isInOutbox } from "../outbox.js";
import { findOrder } from "./store.js";

export const issueRefund = defineEffect({
  name: "issueRefund",
  description: "Refund a captured payment, in whole or in part, to the method that it was made with.",
  schema: z.object({ orderId: z.string(), paymentId: z.string(), amount: z.number().positive() }),
  risk: "money",
  idempotent: true,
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
    if (!(await isInOutbox(call.idempotencyKey))) await addToOutbox("issueRefund", args, call);
    return `$${args.amount.toFixed(2)} refunded`;
  },
});

export const sendEmail = defineEffect({
  name: "sendEmail",
  description: "Send an email to the customer.",
  schema: z.object({ to: z.email(), subject: z.string().min(1), body: z.string().min(1) }),
  risk: "outside_send",
  draft: "body",
  question: ({ to }) => `Send this email to ${to}?`,
  async run(args, call) {
    await addToOutbox("sendEmail", args, call);
    return "sent";
  },
});
