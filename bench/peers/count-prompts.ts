import { AIMessage } from "@langchain/core/messages";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import type { Prompt } from "./scripted-model.js";

/** OpenAI caches no prefix shorter than this. The prices of a token that is read or written are assumptions. */
const CACHE = { fromTokens: 1024, price: 0.1, writePrice: 1.25 };

export interface Counted {
  caller: Prompt["caller"];
  tokens: number;
  /** In tokens at the full price. */
  cost: number;
  /** The same where the rest of any prompt that is long enough to be cached is written at a higher price. */
  costWithWrites: number;
}

/** The prompts so far, as a tree of their parts. */
interface Branch {
  tokens: number[];
  next: Map<string, Branch>;
}

/** Each prompt's input tokens, and its cost when the longest prefix that an earlier one shares is cached. */
export function countPrompts(prompts: readonly Prompt[]): Counted[] {
  const root: Branch = { tokens: [], next: new Map() };
  return prompts.map((prompt) => {
    let [branch, tokens, shared] = [root, 0, 0];
    for (const part of partsOf(prompt)) {
      const next = branch.next.get(part) ?? { tokens: encode(part), next: new Map() };
      // After the first new part, a branch has no others to share with.
      shared += Math.max(
        0,
        ...[...branch.next.values()].map((other) => sharedStart(other.tokens, next.tokens)),
      );
      tokens += next.tokens.length;
      branch.next.set(part, next);
      branch = next;
    }
    const cached = shared >= CACHE.fromTokens ? shared : 0;
    const cost = tokens - cached * (1 - CACHE.price);
    const written = tokens >= CACHE.fromTokens ? tokens - cached : 0;
    return { caller: prompt.caller, tokens, cost, costWithWrites: cost + written * (CACHE.writePrice - 1) };
  });
}

/** In a provider's order: the schemas of tools and outputs, as JSON, and then each message with its calls. */
function partsOf({ tools, messages }: Prompt): string[] {
  const said = messages.map((message) => {
    const calls = (AIMessage.isInstance(message) && message.tool_calls) || [];
    return [
      `${message.type}:`,
      message.text,
      ...calls.map(({ name, args }) => name + JSON.stringify(args)),
    ].join(" ");
  });
  return [...tools.map((tool) => JSON.stringify(tool)), ...said];
}

function sharedStart(a: number[], b: number[]): number {
  const differs = a.findIndex((token, at) => token !== b[at]);
  return differs < 0 ? a.length : differs;
}
