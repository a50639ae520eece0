import { defineEffect } from "baton";
import { z } from "zod";
import { Customer, ownBooking } from "./customer.js";
import { changeDay, payBack, refunds } from "./shop.js";

export const refundDeposit = defineEffect({
  name: "refundDeposit",
  description: "Pay back the deposit of a booking.",
  schema: z.object({ bookingId: z.string(), amount: z.number().positive() }),
  context: Customer,
  risk: "money",
  question: ({ bookingId, amount }) => `Refund $${amount} of the deposit for ${bookingId}?`,
  amount: ({ amount }) => amount,
  editable: ["amount"],
  precondition({ bookingId, amount }, { context }) {
    const booking = ownBooking(bookingId, context);
    if (!booking) return "the customer has no such booking";
    if (booking.status !== "returned") return "the bike has not been returned";
    if (refunds.some((refund) => refund.bookingId === bookingId)) return "it is refunded already";
    return amount > booking.deposit ? "that is more than the deposit" : undefined;
  },
  idempotent: true,
  run: ({ bookingId, amount }, { idempotencyKey }) => payBack(bookingId, amount, idempotencyKey),
});

export const moveBooking = defineEffect({
  name: "moveBooking",
  description: "Move a booking to another day.",
  schema: z.object({ bookingId: z.string(), day: z.string() }),
  context: Customer,
  risk: "record_write",
  confirmedBy: () => "user",
  confirmation: ({ bookingId, day }) => `Shall I move ${bookingId} to ${day}?`,
  precondition: ({ bookingId }, { context }) =>
    ownBooking(bookingId, context)?.status === "reserved" ? undefined : "it is not an open reservation",
  run: ({ bookingId, day }) => changeDay(bookingId, day),
});
