import { max, mean, sum } from "simple-statistics";
import { countMessageTokens } from "../../models/count-usage.js";
import { costOf, type Prices } from "../run/prices.js";
import { CACHING_RULES, type CachingRuleName, cacheUseOf } from "../score/prompt-caching.js";
import { type Exchange, messagesOf } from "./as-recorded.js";
import type { CheckedCall } from "./needed-values.js";

export const RULE_NAMES = Object.keys(CACHING_RULES) as CachingRuleName[];

type ByRule = Record<CachingRuleName, number>;

/** What one side used in a session. */
export interface Cost {
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
  /** In input tokens. */
  largestRequest: number;
  bill: ByRule;
}

export interface PlayedSession {
  join: number;
  turns: number;
  recorded: Cost;
  baton: Cost;
  calls: CheckedCall[];
}

/** Of the calls that needed a value from the conversation, how many would have lacked one. */
export interface Lack {
  needing: number;
  lacking: number;
}

/** Several sessions. `turns` and the costs are means, except for the largest request. */
export interface Figures {
  sessions: number;
  turns: number;
  recorded: Cost;
  baton: Cost;
  /** Baton's bill over the recorded one. */
  ratio: ByRule;
  calls: Lack;
  writes: Lack;
}

export function costOfSession(exchanges: readonly Exchange[], prices: Prices): Cost {
  const requests = exchanges.map(({ request }) => request);
  const outputTokens = sum(exchanges.map(({ answer }) => countMessageTokens(messagesOf(answer)[0])));
  const output = { inputTokens: 0, cachedTokens: 0, outputTokens };
  const uses = byRule((name) => cacheUseOf(requests, CACHING_RULES[name]));
  const inputs = uses.openai.map(({ inputTokens }) => inputTokens);
  return {
    modelCalls: exchanges.length,
    inputTokens: sum(inputs),
    outputTokens,
    largestRequest: max(inputs),
    bill: byRule((name) => {
      const cacheWrite = prices.input * CACHING_RULES[name].writePrice;
      return costOf([...uses[name].map((use) => ({ ...use, outputTokens: 0 })), output], {
        ...prices,
        cacheWrite,
      });
    }),
  };
}

export function figuresOf(sessions: readonly PlayedSession[], writes: readonly string[]): Figures {
  const recorded = meanCost(sessions.map((session) => session.recorded));
  const baton = meanCost(sessions.map((session) => session.baton));
  const calls = sessions.flatMap((session) => session.calls);
  return {
    sessions: sessions.length,
    turns: mean(sessions.map(({ turns }) => turns)),
    recorded,
    baton,
    ratio: byRule((name) => baton.bill[name] / recorded.bill[name]),
    calls: lackOf(calls),
    writes: lackOf(calls.filter(({ tool }) => writes.includes(tool))),
  };
}

function meanCost(costs: readonly Cost[]): Cost {
  return {
    modelCalls: mean(costs.map(({ modelCalls }) => modelCalls)),
    inputTokens: mean(costs.map(({ inputTokens }) => inputTokens)),
    outputTokens: mean(costs.map(({ outputTokens }) => outputTokens)),
    largestRequest: max(costs.map(({ largestRequest }) => largestRequest)),
    bill: byRule((name) => mean(costs.map(({ bill }) => bill[name]))),
  };
}

function lackOf(calls: readonly CheckedCall[]): Lack {
  return { needing: calls.length, lacking: calls.filter(({ missing }) => missing.length > 0).length };
}

function byRule<Value>(valueFor: (name: CachingRuleName) => Value) {
  return Object.fromEntries(RULE_NAMES.map((name) => [name, valueFor(name)])) as Record<
    CachingRuleName,
    Value
  >;
}
