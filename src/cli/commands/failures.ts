import { Command } from "commander";
import { suiteFromFailures } from "../../evals/cases/from-failures.js";
import { type Failures, type FailuresQuery, readFailures } from "../../runtime/failures.js";
import { save } from "../files.js";
import { showFailures } from "../show/failures.js";
import { commandLine, inline, type JsonFlag, printJson } from "../terminal.js";
import { wholeNumber } from "../whole-number.js";
import { withRuntime, withTallies } from "../with-runtime.js";

export const failuresCommand = new Command("failures")
  .description("review the latest runs that failed or were reworked")
  .option("--workflow <name>", "only this workflow")
  .option("--limit <number>", "how many runs", wholeNumber, 20)
  .option("--export <file>", "also write them as a suite for `baton eval`")
  .action(async ({ json, export: file, ...query }: JsonFlag & FailuresQuery & { export?: string }) => {
    const review = await withTallies(query.workflow, (storage) => readFailures(storage, query));
    const exported = file === undefined ? undefined : await exportCases(review, file);
    if (json) return printJson({ ...review, exported });
    console.log(showFailures(review));
    if (!exported) return;
    const skipped = exported.skipped.map((id) => `\nLeft out ${inline(id)}, whose conversation was pruned.`);
    const advice = `Run them with: ${commandLine(`eval ${exported.file} --arms packet`)}`;
    console.log(`${skipped.join("")}\nCases written: ${exported.cases}. ${inline(advice)}`);
  });

async function exportCases({ failures }: Failures, file: string) {
  const { suite, skipped } = await withRuntime((runtime) => suiteFromFailures(failures, runtime));
  await save(file, `${JSON.stringify(suite, null, 2)}\n`);
  return { file, cases: suite.cases.length, skipped };
}
