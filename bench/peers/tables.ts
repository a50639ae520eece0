import type { Plan, Row } from "./compare.js";
import { TITLES } from "./systems.js";

const thousands = (count: number) => `${Math.round(count / 1000).toLocaleString("en")}k`;
const megabytes = (bytes: number) => (bytes / 1e6).toFixed(bytes < 1e7 ? 2 : 0);
const whole = (number: number) => Math.round(number).toLocaleString("en");

type Columns = Record<string, (row: Row) => string>;

/** The figures, as the Markdown that docs/performance.md holds. */
export function tables(rows: Row[], { lengths, farthest }: Plan): string {
  const { short, middle, long } = lengths;
  const floorMs = rows.find(({ name }) => name === "floor")?.ms ?? Number.NaN;
  const spread = ({ timings }: Row) => {
    const times = timings.map(({ ms }) => ms);
    return `${whole(Math.min(...times))} to ${whole(Math.max(...times))}`;
  };
  const sections: Record<string, Columns> = {
    "Input tokens": {
      [`H=${short}`]: (row) => thousands(row.short.tokens),
      [`H=${middle}`]: (row) => thousands(row.middle.tokens),
      [`H=${long}`]: (row) => thousands(row.long.tokens),
      [`Controller's part, H=${middle}`]: (row) => thousands(row.middle.tokensBy.controller),
      [`Largest prompt, H=${short}`]: (row) => whole(row.short.largestPrompt),
      [`Largest prompt, H=${long}`]: (row) => whole(row.long.largestPrompt),
    },
    "Cost with caching, in tokens at full price": {
      [`H=${short}`]: (row) => thousands(row.short.cost),
      [`H=${middle}`]: (row) => thousands(row.middle.cost),
      [`H=${long}`]: (row) => thousands(row.long.cost),
      [`H=${middle}, with writes at 1.25`]: (row) => thousands(row.middle.costWithWrites),
      "Below subagents as tools": ({ cheaperFrom }) =>
        cheaperFrom === undefined ? "" : cheaperFrom ? `from H=${cheaperFrom}` : `not by H=${farthest}`,
    },
    "Stored megabytes": {
      [`Checkpoints, H=${short}`]: (row) => megabytes(row.short.checkpoints.written),
      [`H=${middle}`]: (row) => megabytes(row.middle.checkpoints.written),
      [`H=${long}`]: (row) => megabytes(row.long.checkpoints.written),
      [`With the ledger, H=${long}`]: (row) =>
        megabytes(row.long.checkpoints.written + row.long.ledger.written),
      "The same, after Postgres's compression": (row) =>
        megabytes(row.long.checkpoints.kept + row.long.ledger.kept),
    },
    Milliseconds: {
      [`A delegation, H=${middle}`]: (row) => whole(row.ms),
      Range: spread,
      "Times the floor": (row) => (row.ms / floorMs).toFixed(1),
      "Node's CPU": (row) => whole(row.cpuMs),
      [`Loading, H=${long}`]: (row) => whole(row.loadMs),
    },
  };
  return Object.entries(sections)
    .map(([heading, columns]) => `### ${heading}\n\n${table(rows, columns)}`)
    .join("\n\n");
}

function table(rows: Row[], columns: Columns): string {
  const headings = ["System", ...Object.keys(columns)];
  const body = rows.map((row) => [TITLES[row.name], ...Object.values(columns).map((cell) => cell(row))]);
  return [headings, headings.map(() => "---"), ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
