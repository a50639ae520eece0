import type { StandInRules } from "baton";

/** Answers while no model is set, so that the guide's commands run offline. It knows only how to ask for a refund. */
export const standIn: StandInRules = ({ system, user, calls }) => {
  const bookingId = user.match(/\bBK-\d+\b/g)?.at(-1);
  if (!bookingId) return { text: "Which booking do you mean?" };
  if (system.includes('You are "bookings"')) {
    const goal = `Refund the deposit of ${bookingId}.`;
    return { calls: [{ name: "hand_off", args: { role: "payments", goal } }] };
  }

  const [lookUp, refund] = calls;
  if (!lookUp) return { calls: [{ name: "lookUpBooking", args: { bookingId } }] };
  if (refund) return { text: refund.result.match(/Refunded [^"]*?BK-\d+\./)?.[0] ?? "Nothing was refunded." };
  const { status, deposit } = JSON.parse(lookUp.result);
  if (status !== "returned") return { text: "I can refund a deposit only when the bike is back." };
  return { calls: [{ name: "refundDeposit", args: { bookingId, amount: deposit } }] };
};
