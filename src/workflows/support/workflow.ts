import { z } from "zod";
import { defineWorkflow } from "../../contracts/define-workflow.js";
import { exchangeItems, issueRefund, sendEmail } from "./effects.js";
import { supportStandIn } from "./stand-in/rules.js";
import { Caller } from "./store.js";
import { listAlternatives, listPayments, lookUpOrder, trackParcel } from "./tools.js";

const ofOrder = { subject: "orderId", ttl: "24h" } as const;

export const support = defineWorkflow({
  name: "support",
  version: 1,
  context: Caller,
  policy: {
    version: "2026-12",
    rules: [
      "Refund only money that was taken beyond an order's total, and only to the original payment method.",
      "Tell a customer that a refund is made only once it is done.",
      "Email a customer only if they asked for it, and only when the rest of their request is settled.",
    ],
  },

  facts: {
    "request.orderId": {
      schema: z.string(),
      label: "Order",
      about: "The order that the customer means",
      ask: "Which order is this about? Its number looks like A-1234.",
    },
    "request.wants": {
      schema: z.enum(["refund", "delivery update", "exchange", "email confirmation"]),
      label: "Asks for",
      about: "Something that the customer asks for",
    },
    "request.swap": {
      schema: z.string(),
      about: "The colour that the customer wants an item exchanged for",
      subject: "item, in one word",
    },
    "order.status": { schema: z.string(), from: lookUpOrder, ...ofOrder },
    "order.total": { schema: z.number(), currency: "USD", from: lookUpOrder, ...ofOrder },
    "order.email": { schema: z.string(), from: lookUpOrder, ...ofOrder },
    "payment.overcharge": { schema: z.number(), currency: "USD", from: listPayments, ...ofOrder },
    "parcel.status": { schema: z.string(), from: trackParcel, ...ofOrder },
    "parcel.eta": { schema: z.string(), from: trackParcel, ...ofOrder },
  },

  roles: {
    shipping: {
      purpose: "Find out where an order's parcel is and when it will arrive.",
      instructions:
        "Track the parcel even if your context has a guess about it. Tell the customer what you find.",
      needs: { required: ["request.orderId"], optional: ["parcel.*"], results: [] },
      tools: [trackParcel],
      returns: z.object({ status: z.string(), eta: z.string() }),
      doneWhen: ["The parcel's status comes from the carrier's record."],
      budget: 400,
    },
    billing: {
      purpose: "Decide whether a charge should be refunded.",
      instructions:
        "Read the order and its payments. If more was captured than the order cost, propose a refund of the excess from the latest captured payment, and leave the reply null. A hold is not a charge. If no refund is due, tell the customer why. If they no longer want it, withdraw it.",
      needs: { required: ["request.orderId"], optional: ["order.*", "payment.*"], results: [] },
      tools: [lookUpOrder, listPayments],
      proposes: [issueRefund],
      returns: z.object({ eligible: z.boolean(), reason: z.string() }),
      doneWhen: ["Eligibility is decided and backed by the payment records."],
      checks: [
        ({ result, effects }) =>
          effects.length > 0 && !result.eligible
            ? "it proposes a refund that it finds not eligible"
            : undefined,
      ],
      budget: 600,
    },
    exchanges: {
      purpose: "Exchange items of an order for another colour.",
      instructions:
        "Read the order and its alternatives. Propose one exchange of exactly the items that the customer still wants changed. If a colour is not in stock, propose nothing, and ask which of the others will do.",
      needs: { required: ["request.orderId"], optional: ["request.swap", "order.total"], results: [] },
      tools: [lookUpOrder, listAlternatives],
      proposes: [exchangeItems],
      doneWhen: ["The exchange is proposed, or the customer knows why it cannot be."],
      budget: 600,
    },
    writer: {
      purpose: "Write the confirmation email that a customer asked for.",
      instructions:
        "Send a short, plain email in the customer's language, to the address on the order. Say only what your context shows to be so, and promise nothing more.",
      needs: { required: ["request.orderId"], optional: ["order.email", "parcel.*"] },
      tools: [lookUpOrder],
      drafts: ["email"],
      proposes: [sendEmail],
      doneWhen: ["The email is drafted and proposed."],
      budget: 600,
    },
  },

  limits: { decideWithin: "24h" },
  standIn: supportStandIn,
});
