import { tool } from "@langchain/core/tools";
import { z } from "zod";
import { findBooking } from "./shop.js";

export const Customer = z.object({ customerId: z.string() });

export function ownBooking(bookingId: string, { customerId }: z.infer<typeof Customer>) {
  const booking = findBooking(bookingId);
  return booking?.customerId === customerId ? booking : undefined;
}

export const lookUpBooking = tool(
  ({ bookingId }, { context }) => JSON.stringify(ownBooking(bookingId, context) ?? "Not found."),
  {
    name: "lookUpBooking",
    description: "The bike, status and deposit of one of this customer's bookings.",
    schema: z.object({ bookingId: z.string() }),
  },
);
