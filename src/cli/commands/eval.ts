import { Command, Option } from "commander";
import { InputError, RefusedError } from "../../contracts/errors.js";
import { mustBeCheckable, objectionTo } from "../../evals/report/check.js";
import { reportOn } from "../../evals/report/report.js";
import { goldResponder } from "../../evals/simulation/gold.js";
import { batchResponderFor, checkAnswersFit, writeBatch } from "../eval/batch.js";
import { type EvalFlags, withEvalFlags } from "../eval/flags.js";
import { plan, responderFor } from "../eval/plan.js";
import { publish } from "../eval/publish.js";
import { readDataset } from "../eval/read-dataset.js";
import { runWithProgress, tellEstimate } from "../eval/run.js";

interface Flags extends EvalFlags {
  check?: string;
  batch?: string;
  answers?: string;
  gold?: boolean;
}

export const evalCommand = withEvalFlags(new Command("eval"))
  .description("compare ways of handing off on the same cases: your own logs, a suite, or simulated users")
  .addOption(
    new Option(
      "--check [arm]",
      "exit 1 unless the arm is no worse or, alone or offline, passes a whole suite",
    ).preset("packet"),
  )
  .addOption(
    new Option(
      "--batch <file>",
      "write each unfinished trial's next request for OpenAI's Batch API, and stop",
    ).conflicts(["workflow", "check"]),
  )
  .addOption(
    new Option(
      "--answers <path>",
      "the answers to such requests so far: a file, or a folder of them",
    ).conflicts("workflow"),
  )
  .addOption(
    new Option(
      "--gold",
      "play a simulation's solutions with no model, to see that they can be done",
    ).conflicts(["batch", "answers"]),
  )
  .action(evaluate);

async function evaluate(cases: string | undefined, flags: Flags): Promise<void> {
  const { check, batch: batchFile, answers, gold } = flags;
  const batch = batchFile || answers ? await batchResponderFor(answers, flags) : undefined;
  const dataset = await readDataset(cases, flags);
  if (gold && dataset.kind !== "simulation") throw new InputError("--gold is for a simulation.");
  const { experiment, arms } = plan(
    dataset,
    flags,
    batch ?? (gold ? goldResponder(dataset) : await responderFor(flags)),
  );
  if (check) mustBeCheckable(check, arms, experiment);
  if (flags.estimate) return tellEstimate(experiment, arms, flags);

  const trials = await runWithProgress(experiment, arms, flags);
  if (batch) checkAnswersFit(batch, answers);
  if (batch && batchFile) return writeBatch(batch, trials, batchFile, flags);
  const report = await reportOn(experiment, trials, flags);
  await publish("eval", report, trials, experiment, flags);
  const objection = check && objectionTo(check, report);
  if (objection) throw new RefusedError(`The check failed: ${objection}.`);
}
