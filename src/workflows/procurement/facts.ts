import { z } from "zod";
import type { Fact } from "../../contracts/fact.js";
import { Quote, VendorFile } from "./store.js";
import { lookUpBudget, lookUpQuote, lookUpVendor, screenPurchase } from "./tools.js";

/** An approval lapses with the records that it rests on, and these are trusted for a week. */
const ttl = "7d";
const ofQuote = { from: lookUpQuote, subject: "quoteId", ttl } as const;
const ofVendor = { from: lookUpVendor, subject: "vendor", ttl } as const;
const ofScreening = { from: screenPurchase, subject: "vendor", ttl } as const;

export const facts = {
  "request.quoteId": {
    schema: z.string(),
    label: "Quote",
    about:
      "The number of the quote to order from, not one that is only compared. A new one corrects the last",
    ask: "Which quote should I order from? Its number looks like Q-1234.",
  },
  "request.quantity": {
    schema: z.int().positive(),
    label: "Quantity",
    about: "How many units to order in all. A new number corrects the last",
    ask: "How many do you need, in figures?",
  },
  "request.costCentre": {
    schema: z.string(),
    label: "Cost centre",
    about: "The code of the cost centre to charge. A new one corrects the last",
    ask: "Which cost centre should be charged? Its code looks like CC-123.",
  },
  "quote.status": { schema: Quote.shape.status, ...ofQuote },
  "quote.unitPrice": { schema: z.number(), currency: "USD", ...ofQuote },
  "budget.available": { schema: z.number(), currency: "USD", from: lookUpBudget, subject: "costCentre", ttl },
  "vendor.credit": { schema: VendorFile.shape.credit, ...ofVendor },
  "vendor.onTimePercent": { schema: z.number(), label: "Delivered on time, %", ...ofVendor },
  "vendor.openDisputes": { schema: z.int(), ...ofVendor },
  "screening.sanctioned": { schema: z.boolean(), label: "Under sanctions", ...ofScreening },
  "contract.exclusiveVendor": { schema: z.string(), ...ofScreening, subject: "category" },
  "contract.terms": { schema: z.string(), ...ofScreening, subject: "category" },
} as const;

export const REQUEST = ["request.quoteId", "request.quantity", "request.costCentre"] as const;

/** What is asked for now: the latest word on each point, guesses aside. */
export function requestIn(known: readonly Fact[]) {
  const [quoteId, quantity, costCentre] = REQUEST.map(
    (key) => known.findLast((fact) => fact.key === key && fact.standing !== "hypothesis")?.value,
  );
  return {
    quoteId: String(quoteId).toUpperCase(),
    quantity: Number(quantity),
    costCentre: String(costCentre).toUpperCase(),
  };
}
