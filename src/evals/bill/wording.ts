import { counted, NONE, whole } from "../report/format.js";
import type { Table } from "../report/layout.js";
import { RELATIVE_PRICES } from "../run/prices.js";
import { CACHING_RULES } from "../score/prompt-caching.js";
import type { Bill } from "./bill.js";
import { type Figures, type Lack, RULE_NAMES } from "./figures.js";

/** The bill in a few sentences, one for each `--join`. */
export function answerOf({ byJoin, conversations }: Bill): string[] {
  return byJoin.map(({ join, sessions, turns, ratio, calls }) => {
    const played =
      sessions < conversations
        ? `the ${counted(sessions, "conversation")} played (of ${whole(conversations)})`
        : `${sessions > 1 ? "these" : "this"} ${counted(sessions, "conversation")}`;
    const subject =
      join === 1
        ? `On Baton, ${played}`
        : `With ${join} conversations to a session (about ${counted(turns, "turn")}), Baton`;
    const values =
      calls.needing === 0
        ? "No tool call took a value from the conversation, so what a packet loses was not measured."
        : `A needed value would have been missing in ${whole(calls.lacking)} of ${counted(calls.needing, "tool call")}.`;
    return `${subject} would cost ${difference(Object.values(ratio))}. ${values}`;
  });
}

/** The range of the ratios under the caching rules, in words. */
function difference(ratios: number[]): string {
  const percent = (ratio: number) => Math.round(100 * (ratio - 1));
  const [low, high] = [percent(Math.min(...ratios)), percent(Math.max(...ratios))];
  const change = (points: number) => `${Math.abs(points)}% ${points < 0 ? "less" : "more"}`;
  if (low === high) return low === 0 ? "the same as recorded" : `${change(low)} than recorded`;
  const range =
    low < 0 && high > 0
      ? `between ${change(low)} and ${change(high)}`
      : high > 0
        ? `${low}% to ${change(high)}`
        : `${Math.abs(high)}% to ${change(low)}`;
  return `${range} than recorded, depending on the provider`;
}

export function tablesOf(bill: Bill): Table[] {
  const { byJoin, byLength, unit, settings } = bill;
  const ratios = ({ ratio }: Figures) => RULE_NAMES.map((name) => ratio[name].toFixed(2));
  const perJoin = byJoin.map((figures) => ({
    title: `${figures.join === 1 ? "One conversation" : `${figures.join} conversations`} to a session: the mean of ${counted(figures.sessions, "session")}`,
    head: ["", "As recorded", "On Baton", "Ratio"],
    rows: [
      ...RULE_NAMES.map((name) =>
        compared(`Bill, ${CACHING_RULES[name].label}`, figures, ({ bill }) => bill[name], unit),
      ),
      compared("Model calls", figures, ({ modelCalls }) => modelCalls),
      compared("Input tokens", figures, ({ inputTokens }) => inputTokens),
      compared("Output tokens", figures, ({ outputTokens }) => outputTokens),
      compared("Largest request of any", figures, ({ largestRequest }) => largestRequest),
      ["Calls that lack a value", "", lackingOf(figures.calls), ""],
      ...(settings.writes.length > 0
        ? [["Writes that lack a value", "", lackingOf(figures.writes), ""]]
        : []),
    ],
  }));
  const lengths = {
    title: "Baton's bill over the recorded one, by length of session and caching rule",
    head: ["Turns", "Sessions", ...RULE_NAMES, "Lack a value"],
    rows: byLength.map((band) => [
      `${band.fromTurns} to ${band.toTurns}`,
      whole(band.sessions),
      ...ratios(band),
      lackingOf(band.calls),
    ]),
  };
  return [lengths, ...perJoin];
}

function compared(
  name: string,
  { recorded, baton }: Figures,
  pick: (cost: Figures["baton"]) => number,
  unit: Bill["unit"] = "tokens",
): string[] {
  const [before, after] = [pick(recorded), pick(baton)];
  const show = unit === "money" ? money : whole;
  return [name, show(before), show(after), (after / before).toFixed(2)];
}

/** What a reader has to know before trusting the figures. */
export function notesOf({ settings, byJoin }: Bill): string[] {
  const { prices, writes, budget, tailBudget } = settings;
  const hasCalls = byJoin.some(({ calls }) => calls.needing > 0);
  return [
    `No model was called: both sides give the recorded answers, so this says nothing of how well a model would do. Baton ran one role, with a budget of ${whole(budget)} tokens and a tail budget of ${whole(tailBudget)}.`,
    prices
      ? `Bills are in money, at ${prices.input} for a million input tokens, ${prices.cached} for cached ones and ${prices.output} for output, under every rule.`
      : `Bills are in input tokens at the full price. A cached token counts as ${RELATIVE_PRICES.cached}, and an output token as ${RELATIVE_PRICES.output}. Give --prices for money.`,
    "On both sides, the instructions and tools are already cached, the history is marked for caching, and no cache expires within a session.",
    ...(writes.length > 0 || !hasCalls
      ? []
      : [
          "All tools were played as reads. Name those that change something in --writes, since Baton often starts a fresh packet after one.",
        ]),
  ];
}

function lackingOf({ needing, lacking }: Lack): string {
  return needing === 0 ? NONE : `${whole(lacking)} of ${whole(needing)}`;
}

const money = (value: number) =>
  value.toLocaleString("en-US", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
