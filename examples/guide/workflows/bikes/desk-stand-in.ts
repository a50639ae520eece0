import type { StandInRules } from "baton";
import { standIn } from "./stand-in.js";

/** The desk has facts and no `route`, so its stand-in also answers for intake and for the controller. */
export const deskStandIn: StandInRules = (prompt) => {
  const { output, user, calls } = prompt;
  const bookingId = user.match(/\bBK-\d+\b/g)?.at(-1);
  if (output === "findings") {
    const facts = bookingId ? [{ key: "request.bookingId", value: bookingId, quote: bookingId }] : [];
    return { output: { facts } };
  }
  if (output === "route") {
    const handoffs = [{ role: "bookings", goal: "Help the customer." }];
    return { output: { why: "A customer has written.", handoffs } };
  }

  const day = user.match(/(?<= to )[A-Z][a-z]+day\b/g)?.at(-1);
  if (!bookingId || !day) return standIn(prompt);
  const [move] = calls;
  if (!move) return { calls: [{ name: "moveBooking", args: { bookingId, day } }] };
  return { text: move.result.match(/BK-\d+ is now for \w+\./)?.[0] ?? "Nothing was moved." };
};
