import { max, mean, sum } from "simple-statistics";
import { countMessageTokens } from "../../models/count-usage.js";
import { costOf, type Prices } from "../run/prices.js";
import { CACHING_RULES, type CachingRuleName, cacheUseOf } from "../score/prompt-caching.js";
import { asRecorded, type Exchange, messagesOf } from "./as-recorded.js";
import { type CheckedCall, checkCalls } from "./needed-values.js";
import type { Answer } from "./recording.js";
import type { RecordedSession } from "./sessions.js";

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
  recorded: Cost;
  baton: Cost;
  /** What each turn cost. */
  turns: Bills[];
  calls: CheckedCall[];
}

export type Bills = Record<"recorded" | "baton", ByRule>;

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

/** Bills a session on both sides. `onBaton` are the model calls that Baton made in it. */
export function billSession(
  session: RecordedSession,
  onBaton: readonly Exchange[],
  prices: Prices,
): PlayedSession {
  const recorded = meter(asRecorded(session), prices);
  const baton = meter(onBaton, prices);
  return {
    join: session.recordings.length,
    recorded: recorded.cost,
    baton: baton.cost,
    turns: session.recordings
      .flatMap(({ turns }) => turns)
      .map(({ answers }) => ({ recorded: recorded.billFor(answers), baton: baton.billFor(answers) })),
    calls: checkCalls(session, onBaton),
  };
}

/** What one side's calls cost, and the bill for those of them that gave certain answers. */
function meter(exchanges: readonly Exchange[], prices: Prices) {
  const requests = exchanges.map(({ request }) => request);
  const answers = exchanges.map(({ answer }) => answer);
  const outputs = answers.map((answer) => countMessageTokens(messagesOf(answer)[0]));
  const usage = byRule((name) =>
    cacheUseOf(requests, CACHING_RULES[name]).map((use, index) => ({
      ...use,
      outputTokens: outputs[index] ?? 0,
    })),
  );
  const billFor = (some: readonly Answer[]) =>
    byRule((name) =>
      costOf(
        some.flatMap((answer) => usage[name][answers.indexOf(answer)] ?? []),
        { ...prices, cacheWrite: prices.input * CACHING_RULES[name].writePrice },
      ),
    );
  const inputs = usage.openai.map(({ inputTokens }) => inputTokens);
  const cost: Cost = {
    modelCalls: exchanges.length,
    inputTokens: sum(inputs),
    outputTokens: sum(outputs),
    largestRequest: max(inputs),
    bill: billFor(answers),
  };
  return { cost, billFor };
}

/**
 * The bill so far after each turn. A turn adds its mean cost in the sessions that reached it, so the total does not
 * jump where a session ends. It stops where fewer than `fewest` sessions are left.
 */
export function runningBill(sessions: readonly PlayedSession[], fewest: number) {
  const totals: (Bills & { turn: number; sessions: number })[] = [];
  for (let index = 0; ; index++) {
    const reached = sessions.flatMap(({ turns }) => turns[index] ?? []);
    if (reached.length < fewest) return totals;
    const soFar = (side: keyof Bills) =>
      byRule((name) => (totals.at(-1)?.[side][name] ?? 0) + mean(reached.map((turn) => turn[side][name])));
    totals.push({
      turn: index + 1,
      sessions: reached.length,
      recorded: soFar("recorded"),
      baton: soFar("baton"),
    });
  }
}

export function figuresOf(sessions: readonly PlayedSession[], writes: readonly string[]): Figures {
  const recorded = meanCost(sessions.map((session) => session.recorded));
  const baton = meanCost(sessions.map((session) => session.baton));
  const calls = sessions.flatMap((session) => session.calls);
  return {
    sessions: sessions.length,
    turns: mean(sessions.map(({ turns }) => turns.length)),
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
