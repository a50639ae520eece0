import { Command, Option } from "commander";
import { Period } from "../../ledger/metrics/periods.js";
import { type MetricsQuery, readMetrics } from "../../runtime/metrics.js";
import { showMetrics } from "../show/metrics.js";
import { type JsonFlag, printJson } from "../terminal.js";
import { withTallies } from "../with-runtime.js";

export const metricsCommand = new Command("metrics")
  .description("measure the handoffs of stored sessions, by workflow, role and period")
  .option("--workflow <name>", "only this workflow")
  .option("--role <name>", "only this role")
  .option("--since <day>", "from this day in UTC, such as 2026-03-01")
  .option("--until <day>", "up to and with this day")
  .addOption(
    new Option("--period <period>", "the step of the series").choices(Period.options).default("week"),
  )
  .action(async ({ json, ...query }: JsonFlag & MetricsQuery) => {
    const metrics = await withTallies(query.workflow, (storage) => readMetrics(storage, query));
    if (json) return printJson(metrics);
    console.log(showMetrics(metrics));
  });
