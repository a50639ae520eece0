import { defineWorkflow } from "baton";
import { lookUpBooking } from "./shop.js";
import { refundDeposit } from "./workflow.js";

export const bikesTeam = defineWorkflow({
  name: "bikes-team",
  roles: {
    bookings: {
      purpose: "Answer questions about bookings and bikes.",
      tools: [lookUpBooking],
    },
    payments: {
      purpose: "Refund deposits.",
      instructions: "Refund a deposit only if the bike is returned.",
      tools: [lookUpBooking],
      proposes: [refundDeposit],
    },
  },
  route({ after, earlier }) {
    const isFirstMessage = after === "message" && !earlier;
    return isFirstMessage ? { to: ["bookings"] } : undefined;
  },
});
