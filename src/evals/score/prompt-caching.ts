import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import { countRequestTokens } from "../../models/count-usage.js";
import type { ModelRequest } from "../../models/request.js";
import { countTokens } from "../../packets/tokens.js";

export interface CachingRule {
  label: string;
  /** No shorter prefix is cached, in tokens. */
  leastPrefix: number;
  /** The price of a token that is written to the cache, as a multiple of the price of other input. */
  writePrice: number;
  /** Whether any prefix of an earlier request can be read, or only one that ended at a breakpoint. */
  reads: "any_prefix" | "breakpoints";
  /** A read is rounded down to a multiple of so many tokens. Default: 1. */
  step?: number;
}

/** As the providers document them. Anthropic's least prefix is 512 to 4,096 tokens, by model. */
export const CACHING_RULES = {
  openai: {
    label: "OpenAI before GPT-5.6",
    leastPrefix: 1024,
    writePrice: 1,
    reads: "any_prefix",
    step: 128,
  },
  "openai-5.6": { label: "OpenAI from GPT-5.6", leastPrefix: 1024, writePrice: 1.25, reads: "breakpoints" },
  anthropic: { label: "Anthropic", leastPrefix: 1024, writePrice: 1.25, reads: "breakpoints" },
  gemini: { label: "Gemini 3", leastPrefix: 4096, writePrice: 1, reads: "any_prefix" },
} as const satisfies Record<string, CachingRule>;

export type CachingRuleName = keyof typeof CACHING_RULES;

/** Reads and writes are both parts of `inputTokens`, as in `Usage`. */
export interface CacheUse {
  inputTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
}

/** A prefix that has been sent. Those of a session form a tree, which branches where requests differ. */
interface Prefix {
  tokens: number;
  endsAtBreakpoint: boolean;
  /** By the text of the part that comes next. */
  longer: Map<string, Prefix>;
}

/** The schemas of a request, or one of its messages. */
interface Part {
  text: string;
  count(): number;
}

/**
 * What each request of one session, in order, would read from a provider's cache and write to it. It assumes that:
 *
 * - The fixed prefix, which is the schemas and the opening system message, is warm, since other sessions send it too.
 *   Nothing else is shared between sessions.
 * - Nothing expires within a session, and every read that the rule allows is a hit.
 * - Breakpoints stand at the end of the fixed prefix, and at the end of a request that `grows`. A request with no
 *   `cacheHints` at all is a plain agent's, and gets both.
 * - Every provider counts tokens as `o200k_base` does.
 */
export function cacheUseOf(requests: readonly ModelRequest[], rule: CachingRule): CacheUse[] {
  const { leastPrefix, reads, step = 1 } = rule;
  const root: Prefix = { tokens: 0, endsAtBreakpoint: false, longer: new Map() };
  const parts = new Map<BaseMessage, Part>();

  return requests.map((request) => {
    const { messages, cacheHints = { grows: true } } = request;
    for (const message of messages) if (!parts.has(message)) parts.set(message, partOf(message));
    const fixedParts = messages[0]?.type === "system" ? 2 : 1;

    let [prefix, readable] = [root, 0];
    for (const [index, part] of [
      schemasOf(request),
      ...messages.flatMap((each) => parts.get(each) ?? []),
    ].entries()) {
      const known = prefix.longer.get(part.text);
      const next = known ?? {
        tokens: prefix.tokens + part.count(),
        endsAtBreakpoint: false,
        longer: new Map(),
      };
      if (index < fixedParts || (known && (reads === "any_prefix" || known.endsAtBreakpoint))) {
        readable = next.tokens;
      } else if (reads === "any_prefix" && prefix.longer.size > 0) {
        readable = Math.min(next.tokens, prefix.tokens + sharedTokens(part.text, [...prefix.longer.keys()]));
      }
      prefix.longer.set(part.text, next);
      prefix = next;
    }

    const inputTokens = prefix.tokens;
    const cachedTokens = readable >= leastPrefix ? readable - (readable % step) : 0;
    const isWritten = reads === "breakpoints" && cacheHints.grows && inputTokens >= leastPrefix;
    if (isWritten) prefix.endsAtBreakpoint = true;
    return { inputTokens, cachedTokens, cacheWriteTokens: isWritten ? inputTokens - cachedTokens : 0 };
  });
}

function schemasOf({ tools, response_format }: ModelRequest): Part {
  return {
    text: JSON.stringify([tools, response_format]),
    count: () => countRequestTokens({ messages: [], tools, response_format }),
  };
}

function partOf(message: BaseMessage): Part {
  const calls = (AIMessage.isInstance(message) && message.tool_calls) || [];
  return {
    text: `${message.type}: ${message.text}${calls.map(({ name, args }) => name + JSON.stringify(args)).join("")}`,
    count: () => countRequestTokens({ messages: [message] }),
  };
}

/** The tokens in the longest start that `text` shares with any of `others`. */
function sharedTokens(text: string, others: readonly string[]): number {
  let longest = 0;
  for (const other of others) {
    let length = 0;
    while (length < text.length && text[length] === other[length]) length++;
    longest = Math.max(longest, length);
  }
  return countTokens(text.slice(0, longest));
}
