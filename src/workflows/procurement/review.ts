import type { Envelope } from "../../contracts/envelope.js";
import type { Proposal } from "../../contracts/return-packet.js";
import type { Disagreement } from "../../contracts/workflow.js";
import { describeOrder } from "./effects.js";
import { dollars } from "./money.js";
import { agree, Results } from "./results.js";
import { stepsDue } from "./steps-due.js";

/** An objection alone only ends a request. It is a conflict when one check rules out what another demands. */
export function conflict(
  { budget, vendorRisk, compliance }: Partial<Results>,
  { requisition }: Partial<Results>,
): Disagreement<keyof Results> | undefined {
  if (budget?.funded === false || vendorRisk?.risk !== "high" || compliance?.verdict !== "required")
    return undefined;
  return {
    why: `vendor risk advises against buying ${compliance.category} from ${vendorRisk.vendor} for ${dollars(compliance.total)}, and compliance says that we must`,
    about: requisition && describeOrder(requisition),
    rulings: { vendorRisk: "Do not order", compliance: "Send the order for approval" },
  };
}

/** A check that judged some other vendor or sum says nothing of this purchase. */
export function judgesTheRequisition({ result }: { result: object }, { results }: Envelope) {
  return agree(result, Results.partial().parse(results).requisition)
    ? undefined
    : "its result must repeat the requisition's fields exactly";
}

/** The buyer is a model, so code holds its proposal to what was asked for, priced and checked. */
export function ordersWhatWasCleared(
  { result, effects }: { result: Results["buyer"]; effects: Proposal[] },
  envelope: Envelope,
): string | undefined {
  const expected = result.decision === "order" ? 1 : 0;
  if (effects.length !== expected) return `"${result.decision}" goes with exactly ${expected} proposals`;
  const [order] = effects;
  if (!order) return undefined;

  const results = Results.partial().parse(envelope.results);
  const { requisition, budget, vendorRisk, compliance } = results;
  if (stepsDue(results, envelope).length > 0)
    return 'the request has not been checked as it now stands, so decide "check again"';
  if (!agree(order.args, requisition)) return "the order must repeat the requisition's fields exactly";
  if (!budget?.funded) return "it is not funded";
  if (compliance?.verdict === "forbidden") return "compliance forbids it";
  return vendorRisk?.risk === "high" && !conflict(results, results) ? "the vendor's risk is high" : undefined;
}
