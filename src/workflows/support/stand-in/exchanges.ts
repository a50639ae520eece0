import { z } from "zod";
import { findingsIn } from "./findings.js";
import { withOrder } from "./roles.js";
import { swapsListedIn } from "./swaps.js";

const Item = z.object({ sku: z.string(), name: z.string() });
const Records = z.object({
  swaps: z.array(Item.extend({ alternatives: z.array(Item.extend({ inStock: z.number() })) })),
});

export const exchanges = withOrder(
  ["lookUpOrder", "listAlternatives"],
  Records,
  (records, orderId, prompt) => {
    const ask = (reply: string) => ({
      outcome: "needs_input",
      summary: reply,
      missing: ["the customer's choice"],
      reply,
    });
    const swaps = [];
    for (const [item, colour] of wantedIn(prompt)) {
      const owned = records.swaps.find(({ name }) => name.toLowerCase().startsWith(item));
      if (!owned) return ask(`Order ${orderId} has no ${item}. Which item do you mean?`);
      const stocked = owned.alternatives.filter(({ inStock }) => inStock > 0);
      const chosen = stocked.find(({ name }) => name.endsWith(colour));
      if (!chosen)
        return ask(
          `The ${item} is not to be had in ${colour}. Would one of these do: ${stocked.map(({ name }) => name).join("; ")}?`,
        );
      swaps.push({ from: owned.sku, to: chosen.sku });
    }
    if (swaps.length === 0) return ask("Which item would you like exchanged, and for which colour?");
    const effects = [
      { name: "exchangeItems", args: { orderId, swaps }, reason: "The customer asked, and it is in stock." },
    ];
    return { summary: "The exchange is proposed.", effects, withdraws: ["exchangeItems"] };
  },
);

/** From the fact lines of a packet, or else from the talk. */
function wantedIn(prompt: string): Map<string, string> {
  const wanted = swapsListedIn(prompt);
  if (wanted.size > 0) return wanted;
  for (const { key, subject = "", value } of findingsIn(prompt)) {
    if (key !== "request.swap") continue;
    if (value) wanted.set(subject, value);
    else wanted.delete(subject);
  }
  return wanted;
}
