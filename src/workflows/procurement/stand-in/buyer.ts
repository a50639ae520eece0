import { effectIn } from "../../read-prompt.js";
import { describeOrder } from "../effects.js";
import { agree, CHECKS, Order } from "../results.js";
import { known } from "./findings.js";
import { callsOff, resultsIn, rulingIn } from "./reading.js";

// Rules cannot read free text: "Buy elsewhere" is no yes. So all but the plainest words go back to staff.
const AGAINST = /^(answered: )?(do not|don't|never) (order|buy)\b[^,.;]*\.?$/i;
const IN_FAVOUR =
  /^(answered: )?(Ruled for compliance |took over and sent this to you$|((yes|go ahead( and order)?|the contract holds)[,.! ]*)+$)/i;

/** Follows the buyer's instructions, in their order. */
export function buyer(prompt: string): object {
  const decline = (reply: string) => ({
    summary: reply,
    result: { decision: "no order" },
    withdraws: ["placeOrder"],
    reply,
  });
  const results = resultsIn(prompt);
  const { requisition, budget, vendorRisk, compliance } = results;
  if (effectIn(prompt, "placeOrder", requisition?.quoteId)?.includes(": done"))
    return decline("That order has been placed, and can no longer be changed here.");
  if (callsOff(prompt)) return decline("The purchase is called off, and nothing has been ordered.");

  const request = {
    quoteId: known("request.quoteId", prompt)?.toUpperCase(),
    quantity: Number(known("request.quantity", prompt)),
    costCentre: known("request.costCentre", prompt)?.toUpperCase(),
  };
  const isChecked =
    agree(requisition, request) &&
    CHECKS.every((check) => agree(results[check], requisition)) &&
    !/^Why you get this now: .*changed or expired/m.test(prompt);
  if (!isChecked || !budget || !vendorRisk || !compliance)
    return { summary: "The request has not been checked as it stands.", result: { decision: "check again" } };

  const refuse = (why: string) => decline(`I cannot order this. ${why}`);
  if (!budget.funded) return refuse(`${budget.reason} You could order fewer, or charge another cost centre.`);
  if (compliance.verdict === "forbidden") return refuse(compliance.reason);
  let reason = `${budget.reason} The vendor's risk is ${vendorRisk.risk}. ${compliance.reason}`;
  if (vendorRisk.risk === "high") {
    if (compliance.verdict !== "required")
      return refuse(`${vendorRisk.reason} Please get another vendor's quote.`);
    const ruling = rulingIn(prompt) ?? "";
    if (AGAINST.test(ruling)) return refuse(`${vendorRisk.reason} Staff have ruled against it.`);
    if (!IN_FAVOUR.test(ruling)) {
      const summary = `${vendorRisk.reason} ${compliance.reason} Staff must say whether to order.`;
      return { outcome: "failed", failure: "needs_judgement", summary };
    }
    reason += " Staff have ruled for it.";
  }
  const args = Order.parse(requisition);
  return {
    summary: "The order is proposed.",
    result: { decision: "order" },
    effects: [{ name: "placeOrder", args, reason }],
    withdraws: ["placeOrder"],
    reply: `Your order is placed: ${describeOrder(args)}.`,
  };
}
