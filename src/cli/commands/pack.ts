import { Command } from "commander";
import type { Verdict } from "../../contracts/context-policy.js";
import { DEFAULT_BUDGET } from "../../contracts/define-workflow.js";
import { clip } from "../../packets/clip.js";
import { renderHistory } from "../../packets/history.js";
import { packMessages } from "../../packets/pack-messages.js";
import { countTokens } from "../../packets/tokens.js";
import { readConversations } from "../read-conversations.js";
import { bold, dim, inline, type JsonFlag, printable, printJson } from "../terminal.js";
import { wholeNumber } from "../whole-number.js";

interface PackFlags extends JsonFlag {
  goal?: string;
  budget: number;
  explain?: boolean;
}

export const packCommand = new Command("pack")
  .description("compile a packet from each conversation of a file, with no model or database")
  .argument("<file>", "conversations as JSON or JSON Lines, or one message as plain text")
  .option("--goal <text>", "what the receiver is to do, for records with no goal of their own")
  .option("--budget <tokens>", "the ceiling on each packet", wholeNumber, DEFAULT_BUDGET)
  .option("--explain", "say why each item is in or out")
  .action(showPackets);

async function showPackets(
  file: string,
  { goal: fallback, budget, explain, json }: PackFlags,
): Promise<void> {
  for (const { id, messages, goal, tool } of await readConversations(file)) {
    const { text, tokens, verdicts } = packMessages(messages, { goal: goal || fallback, tool, budget });
    const historyTokens = countTokens(renderHistory(messages));
    if (json) {
      printJson({ id, context: text, contextTokens: tokens, historyTokens, ...(explain && { verdicts }) });
      continue;
    }
    console.log(
      `${bold(inline(id))}  packet ${tokens} tokens, history ${historyTokens}\n${printable(text)}\n`,
    );
    if (explain) console.log(`${verdicts.map(showVerdict).join("\n")}\n`);
  }
}

function showVerdict({ included, reason, source, text }: Verdict): string {
  const line = `${included ? "in " : "out"}  ${reason.padEnd(10)}  ${inline(source).padEnd(5)}  ${inline(clip(text, 24))}`;
  return included ? line : dim(line);
}
