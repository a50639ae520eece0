import type { Context } from "../contracts/context-policy.js";
import { parseMessages } from "../formats/parse-messages.js";
import { packMessages } from "./pack-messages.js";

/** A packet from messages in any format that Baton reads, with no workflow, model or database. */
export function packHistory(
  messages: readonly unknown[],
  { goal, budget }: { goal?: string; budget: number },
): Pick<Context, "text" | "tokens" | "verdicts"> {
  const { text, tokens, verdicts } = packMessages(parseMessages(messages, "The history"), { goal, budget });
  return { text, tokens, verdicts };
}
