import { html } from "hono/html";
import { CACHING_RULES, type CachingRuleName } from "../score/prompt-caching.js";
import type { Bill } from "./bill.js";
import { RULE_NAMES } from "./figures.js";
import { answerOf } from "./wording.js";

const PANEL = { width: 400, height: 236, left: 52, right: 62, top: 34, bottom: 44 };
const HEADING = 56;
const [WIDTH, HEIGHT] = [2 * PANEL.width, HEADING + Math.ceil(RULE_NAMES.length / 2) * PANEL.height];

/** Middle tones on no background, since an image cannot always tell whether the page around it is light or dark. */
const INK = "#737d88";
const LINES = [
  {
    side: "recorded",
    name: "As recorded: one agent with the whole history",
    colour: "#d0700a",
    dashes: "6 4",
  },
  { side: "baton", name: "On Baton", colour: "#2f81f7", dashes: "none" },
] as const;

/** An SVG file of the bill against the length of a session, with a panel for each caching rule on the same scales. */
export function plotOf(bill: Bill): string {
  const { byTurn, unit } = bill;
  const bills = byTurn.flatMap((total) => LINES.flatMap(({ side }) => Object.values(total[side])));
  const axes = { x: ticksTo(Math.max(5, byTurn.length)), y: ticksTo(Math.max(...bills)) };
  const title = `The bill for one session${unit === "tokens" ? ", in input tokens at the full price" : ""}`;
  return html`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${WIDTH} ${HEIGHT}"
  role="img" font-family="system-ui, sans-serif" font-size="13" fill="${INK}">
<title>${title}</title>
<desc>${answerOf(bill).join(" ")}</desc>
<text x="12" y="20" font-size="16" font-weight="600">${title}</text>
${LINES.map(
  ({ name, colour, dashes }, index) => html`<g transform="translate(${12 + index * PANEL.width} 42)">
  <path d="M0 0h28" stroke="${colour}" stroke-width="2.5" stroke-dasharray="${dashes}"/>
  <text x="36" y="4" fill="${colour}" font-weight="600">${name}</text>
</g>`,
)}
${RULE_NAMES.map((name, index) => panel(bill, name, index, axes))}
</svg>
`.toString();
}

function panel({ byTurn }: Bill, rule: CachingRuleName, index: number, axes: Record<"x" | "y", number[]>) {
  const { width, height, left, right, top, bottom } = PANEL;
  const [mostTurns, mostBill] = [Math.max(...axes.x), Math.max(...axes.y)];
  const x = (turns: number) => tenths(left + (turns / mostTurns) * (width - left - right));
  const y = (cost: number) => tenths(height - bottom - (cost / mostBill) * (height - top - bottom));
  const last = byTurn.at(-1);

  return html`<g transform="translate(${(index % 2) * width} ${HEADING + Math.floor(index / 2) * height})">
  <text x="${left}" y="${top - 12}" font-size="14" font-weight="600">${CACHING_RULES[rule].label}</text>
  ${axes.y.map(
    (tick) => html`<path d="M${x(0)} ${y(tick)}H${x(mostTurns)}" stroke="${INK}" stroke-opacity="0.25"/>
  <text x="${x(0) - 8}" y="${y(tick) + 4}" text-anchor="end">${short(tick)}</text>`,
  )}
  ${axes.x.map((tick) => html`<text x="${x(tick)}" y="${y(0) + 18}" text-anchor="middle">${short(tick)}</text>`)}
  <text x="${x(mostTurns / 2)}" y="${y(0) + 36}" text-anchor="middle">Turns in the session</text>
  ${LINES.map(({ side, colour, dashes }) => {
    const points = [[x(0), y(0)], ...byTurn.map((total) => [x(total.turn), y(total[side][rule])])];
    return html`<polyline points="${points.join(" ")}" fill="none" stroke="${colour}" stroke-width="2.5" stroke-dasharray="${dashes}"/>`;
  })}
  ${last && html`<text x="${x(last.turn) + 8}" y="${y(last.baton[rule]) + 4}" fill="${LINES[1].colour}" font-weight="600">${(last.baton[rule] / last.recorded[rule]).toFixed(2)}×</text>`}
</g>`;
}

/** Round numbers from 0, of which the last is at least `most`. */
function ticksTo(most: number): number[] {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * ([1, 2, 5].find((times) => times * power * 5 >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}

const tenths = (value: number) => Math.round(10 * value) / 10;

const short = (value: number) =>
  value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
