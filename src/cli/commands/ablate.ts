import { Command } from "commander";
import { ablationOf, DEFAULT_BUDGETS, trialsToRead, variantsOf } from "../../evals/ablate/ablation.js";
import { recommend } from "../../evals/ablate/recommend.js";
import { findArm } from "../../evals/arms/arms.js";
import { reportOn } from "../../evals/report/report.js";
import { type EvalFlags, names, withEvalFlags } from "../eval/flags.js";
import { plan, responderFor } from "../eval/plan.js";
import { publish } from "../eval/publish.js";
import { readDataset } from "../eval/read-dataset.js";
import { runWithProgress, tellEstimate } from "../eval/run.js";
import { wholeNumber } from "../whole-number.js";

export const ablateCommand = withEvalFlags(new Command("ablate"))
  .description("remove one thing at a time from the packet, and sweep its budget, to see what breaks")
  .option(
    "--budgets <tokens>",
    "the budgets to sweep",
    (text) => names(text).map(wholeNumber),
    DEFAULT_BUDGETS,
  )
  .action(async (cases: string | undefined, given: EvalFlags & { budgets: number[] }) => {
    const flags = { ...given, arms: [...new Set(["full", ...(given.arms ?? []), "packet"])] };
    const { experiment, arms } = plan(await readDataset(cases, flags), flags, await responderFor(flags));
    const hasModel = experiment.responder.model !== null;
    const packet = findArm("packet", flags.budget);
    const variants = variantsOf(
      packet,
      experiment.dataset,
      hasModel || Boolean(flags.estimate),
      flags.budgets,
    );
    const all = [...arms, ...variants.map(({ arm }) => arm)];
    if (flags.estimate) return tellEstimate(experiment, all, flags);

    const trials = await runWithProgress(experiment, all, flags);
    const ofArms = trials.filter(({ arm }) => flags.arms.includes(arm));
    const rows = ablationOf(variants, trials, flags);
    const evidence = { packet, rows, trials, baseline: "full", judging: flags };
    const recommendation = hasModel ? await recommend(experiment, evidence) : null;
    const report = await reportOn(experiment, ofArms, flags, { ablation: rows, recommendation });
    await publish("ablate", report, [...ofArms, ...trialsToRead(rows, trials)], experiment, flags);
  });
