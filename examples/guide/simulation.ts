import { defineSimulation, defineWorkflow } from "baton";
import { lookUpBooking } from "./workflows/bikes/shop.js";
import { refundDeposit } from "./workflows/bikes/workflow.js";

export default defineSimulation({
  about: "One model-written case for the guide.",
  world: () => ({ refunds: [] as object[] }),
  workflow: ({ refunds }) =>
    defineWorkflow({
      name: "bikes",
      roles: {
        clerk: {
          purpose: "Refund the deposits of returned bikes.",
          tools: [lookUpBooking],
          proposes: [{ ...refundDeposit, run: (args) => refunds.push(args) }],
        },
      },
    }),
  cases: [
    {
      id: "tandem-deposit",
      goal: "Get back the deposit for the tandem, and learn how much it is.",
      knows: "Your booking is BK-2041. You returned the tandem yesterday.",
      solution: [{ name: "refundDeposit", args: { bookingId: "BK-2041", amount: 180 } }],
      told: ["180"],
    },
  ],
});
