import type { Finding } from "./findings.js";

const ITEM = /\b(mug|kettle)/gi;
const COLOUR = /\b(red|white|blue|green)\b/gi;
const DROPPED = /\b(?:leave|keep|forget|not) the (mug|kettle)/i;

/** The colour wanted for each item, from the prompt's fact lines. */
export function swapsListedIn(prompt: string): Map<string, string> {
  const lines = [...prompt.matchAll(/^- request\.swap \((\w+)\) = (\w+)/gm)];
  return new Map(lines.map(([, item = "", colour = ""]) => [item, colour]));
}

/** What one sentence changes about `swaps`, which it brings up to date. A bare colour is for every item in it. */
export function readSwaps(quote: string, swaps: Map<string, string>): Finding[] {
  const change = (subject: string, value: string | null): Finding => {
    const corrects = swaps.get(subject);
    if (value) swaps.set(subject, value);
    else swaps.delete(subject);
    return { key: "request.swap", subject, value, quote, corrects };
  };
  const dropped = DROPPED.exec(quote)?.[1]?.toLowerCase();
  const colour = quote.match(COLOUR)?.at(-1)?.toLowerCase();
  const named = (quote.match(ITEM) ?? [])
    .map((item) => item.toLowerCase())
    .filter((item) => item !== dropped);
  return [
    ...(dropped ? [change(dropped, null)] : []),
    ...(colour ? (named.length > 0 ? named : [...swaps.keys()]).map((item) => change(item, colour)) : []),
  ];
}
