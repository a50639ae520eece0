import { Command, Option } from "commander";
import { InputError, RefusedError } from "../../contracts/errors.js";
import { mustBeCheckable, objectionTo } from "../../evals/report/check.js";
import { reportOn } from "../../evals/report/report.js";
import { answersIn } from "../../evals/run/batch-answers.js";
import { batchRequests } from "../../evals/run/batch-requests.js";
import { offline } from "../../evals/run/responder.js";
import { modelsFromEnv } from "../../models/openai.js";
import { type EvalFlags, withEvalFlags } from "../eval/flags.js";
import { plan, responderFor } from "../eval/plan.js";
import { publish } from "../eval/publish.js";
import { runWithProgress, tellEstimate } from "../eval/run.js";
import { readText, save } from "../files.js";
import { printJson } from "../terminal.js";

interface Flags extends EvalFlags {
  check?: string;
  batch?: string;
  answers?: string;
}

export const evalCommand = withEvalFlags(new Command("eval"))
  .description("compare ways of handing off on the same cases: your own logs, or a workflow's suite")
  .addOption(
    new Option(
      "--check [arm]",
      "exit 1 unless the arm is no worse or, alone or offline, passes a whole suite",
    ).preset("packet"),
  )
  .addOption(
    new Option("--batch <file>", "write a replay's requests for OpenAI's Batch API, and stop").conflicts([
      "answers",
      "workflow",
      "check",
    ]),
  )
  .addOption(new Option("--answers <file>", "score the answers to such requests").conflicts("workflow"))
  .action((cases: string | undefined, flags: Flags) =>
    flags.batch ? writeBatch(cases, flags.batch, flags) : evaluate(cases, flags),
  );

const NO_BATCH = "A suite takes many requests that depend on each other, so only logs can go as a batch.";

async function evaluate(cases: string | undefined, flags: Flags): Promise<void> {
  const { check, answers: file } = flags;
  const answers = file ? answersIn(await readText(file), file) : undefined;
  const { experiment, arms } = await plan(cases, flags, answers ?? responderFor(flags));
  if (answers && experiment.dataset.kind === "suite") throw new InputError(NO_BATCH);
  if (check) mustBeCheckable(check, arms, experiment);
  if (flags.estimate) return tellEstimate(experiment, arms, flags);

  const trials = await runWithProgress(experiment, arms, flags);
  if (answers?.unused.size) {
    const advice = "Score with the cases, flags and code that the requests were written with.";
    if (trials.every(({ error }) => error))
      throw new InputError(`No line of ${file} answers these cases. ${advice}`);
    console.error(`${answers.unused.size} lines of ${file} answer none of these cases. ${advice}`);
  }
  const report = await reportOn(experiment, trials, flags);
  await publish("eval", report, trials, experiment, flags);
  const objection = check && objectionTo(check, report);
  if (objection) throw new RefusedError(`The check failed: ${objection}.`);
}

async function writeBatch(cases: string | undefined, file: string, flags: Flags): Promise<void> {
  const { experiment, arms } = await plan(cases, flags, offline);
  if (experiment.dataset.kind === "suite") throw new InputError(NO_BATCH);
  // The client only words the requests. Nothing is sent, so it needs no real key.
  const models = modelsFromEnv({ ...process.env, OPENAI_API_KEY: "unused" }) ?? {};
  const requests = await batchRequests(experiment, arms, models);
  await save(file, requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  if (flags.json) printJson({ cases: experiment.dataset.cases.length, requests: requests.length, file });
  else
    console.log(
      `Wrote ${requests.length} requests to ${file}. Score the answers by the same command, with --answers in place of --batch.`,
    );
}
