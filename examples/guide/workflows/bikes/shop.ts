import { tool } from "@langchain/core/tools";
import { z } from "zod";

/** In place of the shop's database. */
export const bookings = [
  { id: "BK-2041", customerId: "c-7", bike: "tandem", status: "returned", deposit: 180 },
  { id: "BK-2057", customerId: "c-7", bike: "cargo bike", status: "reserved", deposit: 120, day: "Friday" },
  { id: "BK-2063", customerId: "c-9", bike: "road bike", status: "returned", deposit: 150 },
];

export const findBooking = (bookingId: string) => bookings.find(({ id }) => id === bookingId);

export const lookUpBooking = tool(({ bookingId }) => JSON.stringify(findBooking(bookingId) ?? "Not found."), {
  name: "lookUpBooking",
  description: "A booking's bike, status and deposit.",
  schema: z.object({ bookingId: z.string() }),
});

/** In place of a payment provider, which would pay only once for each key. */
export const refunds: { bookingId: string; amount: number; key?: string }[] = [];

export function payBack(bookingId: string, amount: number, key?: string) {
  if (!key || !refunds.some((refund) => refund.key === key)) refunds.push({ bookingId, amount, key });
  return `Refunded $${amount} for ${bookingId}.`;
}

export function changeDay(bookingId: string, day: string) {
  const booking = findBooking(bookingId);
  if (!booking) throw new Error(`There is no booking ${bookingId}.`);
  booking.day = day;
  return `${bookingId} is now for ${day}.`;
}
