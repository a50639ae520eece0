import { defineWorkflow } from "baton";
import { z } from "zod";
import { Customer, lookUpBooking } from "./customer.js";
import { moveBooking, refundDeposit } from "./effects.js";

/** The team again, with all that the guide adds to it. */
export const bikesDesk = defineWorkflow({
  name: "bikes-desk",
  version: 1,
  context: Customer,
  facts: {
    "request.bookingId": {
      schema: z.string(),
      about: "The booking that the customer is asking about.",
      ask: "What is your booking number?",
    },
    "booking.status": { schema: z.string(), from: lookUpBooking, subject: "bookingId" },
  },
  roles: {
    bookings: {
      purpose: "Answer questions about bookings and bikes, and move bookings.",
      tools: [lookUpBooking],
      proposes: [moveBooking],
    },
    payments: {
      purpose: "Refund deposits.",
      instructions: "Refund a deposit only if the bike is returned.",
      needs: { required: ["request.bookingId"] },
      tools: [lookUpBooking],
      proposes: [refundDeposit],
    },
  },
});
