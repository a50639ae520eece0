import type { Verdict } from "../contracts/context-policy.js";
import { clip } from "../packets/clip.js";
import { renderHistory } from "../packets/history.js";
import { packMessages } from "../packets/pack-messages.js";
import { countTokens } from "../packets/tokens.js";
import { readConversations } from "./read-conversations.js";
import { bold, dim, inline, type JsonFlag, printable, printJson } from "./terminal.js";

export interface PackFlags extends JsonFlag {
  goal?: string;
  budget: number;
  explain?: boolean;
}

export async function showPackets(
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
