import { defineEffect, defineWorkflow } from "baton";
import { z } from "zod";
import { lookUpBooking, payBack } from "./shop.js";

export const refundDeposit = defineEffect({
  name: "refundDeposit",
  description: "Pay back the deposit of a booking.",
  schema: z.object({ bookingId: z.string(), amount: z.number().positive() }),
  risk: "money",
  run: ({ bookingId, amount }) => payBack(bookingId, amount),
});

export const bikes = defineWorkflow({
  name: "bikes",
  roles: {
    clerk: {
      purpose: "Help the customers of a bike hire shop. Refund a deposit only if the bike is returned.",
      tools: [lookUpBooking],
      proposes: [refundDeposit],
    },
  },
});
