import type { StandInRules } from "baton";

/** Answers for the clerk while no model is set, so that the example, the suite and the test run offline. */
export const standIn: StandInRules = ({ user, calls: [call] }) => {
  // A call to an effect is answered once somebody has decided, and its result says how that ended.
  if (call) {
    const hasRun = call.result.includes("is closed");
    return { text: `Ticket ${call.args.ticketId} ${hasRun ? "is closed" : "stays open"}.` };
  }
  const ticketId = user.match(/\bT-\d+\b/g)?.at(-1);
  return ticketId
    ? { calls: [{ name: "closeTicket", args: { ticketId } }] }
    : { text: "Which ticket do you mean?" };
};
