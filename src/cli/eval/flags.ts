import { type Command, InvalidArgumentError, Option } from "commander";
import { InputError } from "../../contracts/errors.js";
import type { Prices } from "../../evals/run/prices.js";
import { CACHING_RULES, type CachingRuleName } from "../../evals/score/prompt-caching.js";
import { DEFAULT_JUDGING } from "../../evals/score/summarise.js";
import type { JsonFlag } from "../terminal.js";
import { wholeNumber } from "../whole-number.js";

export interface EvalFlags extends JsonFlag {
  arms?: string[];
  budget?: number;
  cases?: string[];
  split?: string;
  limit?: number;
  repeats: number;
  margin: number;
  seed: number;
  out: string;
  everyCall?: boolean;
  tools?: string[];
  hint: boolean;
  workflow?: string;
  estimate?: boolean;
  concurrency: number;
  maxTokens: number;
  maxCost?: number;
  prices?: Prices;
  cacheWritePrice?: number;
  caching: CachingRuleName;
  userModel?: string;
  cache: string;
}

export function names(text: string): string[] {
  const list = [...new Set(text.split(",").map((name) => name.trim()))].filter(Boolean);
  if (list.length === 0) throw new InvalidArgumentError("Expected names with commas between them.");
  return list;
}

function amount(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text.trim()))
    throw new InvalidArgumentError("Expected a number such as 0.25.");
  return Number(text);
}

function share(text: string): number {
  if (amount(text) >= 1)
    throw new InvalidArgumentError("Expected a share below 1, such as 0.05 for five points.");
  return amount(text);
}

export function prices(text: string): Prices {
  const [input, cached, output, ...more] = text.split(",").map(amount);
  if (input === undefined || cached === undefined || output === undefined || more.length > 0) {
    throw new InvalidArgumentError("Expected three prices: input, cached input and output, such as 1,0.1,4.");
  }
  return { input, cached, output };
}

/** The prices that the flags give between them. */
export function pricesOf({ prices, cacheWritePrice }: EvalFlags): Prices | undefined {
  if (cacheWritePrice === undefined) return prices;
  if (!prices) throw new InputError("--cache-write-price needs --prices.");
  return { ...prices, cacheWrite: cacheWritePrice };
}

/** What `eval` and `ablate` share. */
export function withEvalFlags(command: Command): Command {
  return command
    .argument(
      "[cases]",
      "recorded chat logs, a suite's or a simulation's file, or the name of a workflow that has a suite",
    )
    .option(
      "--arms <names>",
      "of full, window, masked, brief, packet and agent; packet@300 sets one's budget",
      names,
    )
    .option(
      "--budget <tokens>",
      "the ceiling on each role's context (default: the role's own, or 800)",
      wholeNumber,
    )
    .option("--cases <ids>", "only these cases", names)
    .option("--split <name>", "only the cases with this `split`")
    .option("--limit <cases>", "only so many cases, evenly spaced", wholeNumber)
    .option("--repeats <times>", "run each case so many times", wholeNumber, 1)
    .option(
      "--margin <share>",
      "the loss in completion that still counts as no worse",
      share,
      DEFAULT_JUDGING.margin,
    )
    .option("--seed <number>", "of the bootstrap", wholeNumber, DEFAULT_JUDGING.seed)
    .option("--out <folder>", "where the JSON and HTML reports go", "reports")
    .optionsGroup("Replay of logs:")
    .option("--every-call", "replay every call of a record, and not only its last")
    .option("--tools <names>", "replay only calls to these tools", names)
    .option("--no-hint", "do not name the tool in the goal")
    .option("--workflow <name>", "replay through this workflow's roles, fed the recorded tool results")
    .optionsGroup("With a model:")
    .option("--estimate", "say what the run would take, and stop")
    .option("--concurrency <trials>", "trials at a time", wholeNumber, 4)
    .option("--max-tokens <tokens>", "stop before buying more than this", wholeNumber, 5_000_000)
    .option("--max-cost <amount>", "the same in money, by --prices", amount)
    .option("--prices <in,cached,out>", "for a million tokens", prices)
    .option(
      "--cache-write-price <amount>",
      "for a million tokens written to the prompt cache (default: as input)",
      amount,
    )
    .addOption(
      new Option("--caching <rule>", "whose prompt caching the bill assumes")
        .choices(Object.keys(CACHING_RULES))
        .default("openai"),
    )
    .option("--user-model <name>", "the model that plays a simulation's users (default: the same)")
    .option("--cache <folder>", "where answers are kept, so that none is bought twice", "reports/cache")
    .optionsGroup("Options:");
}
