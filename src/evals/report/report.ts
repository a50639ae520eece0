import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { groupBy } from "../../packets/group-by.js";
import type { AblationRow } from "../ablate/ablation.js";
import type { Recommendation } from "../ablate/recommend.js";
import type { Dataset } from "../cases/case.js";
import type { PaidResponder } from "../run/paid.js";
import type { Responder } from "../run/responder.js";
import type { Experiment, TrialResult } from "../run/run-trials.js";
import { type Comparison, compare, type Judging, type Summary, summarise } from "../score/summarise.js";
import { summaryOf } from "./summary.js";

export interface Report extends Findings {
  /** What to pick and why. It stands first in every form of the report. `pick` is `null` unless the run shows one arm to be the one. */
  summary: { pick: string | null; text: string };
}

export interface Findings extends Pick<Dataset, "kind" | "about" | "skipped"> {
  /** What the figures can and cannot show. */
  notice: string;
  dataset: string;
  cases: number;
  /** The default model. */
  model: string | null;
  /** Whether each case's own solution was played in place of a model. */
  gold: boolean;
  /** The model that really answered each role, and `controller`, `intake`, `review`, `agent` and `user`. */
  models: Record<string, string>;
  /** What goes with every request, such as the reasoning effort. */
  modelSettings: object;
  commit: string | null;
  createdAt: string;
  /** All that the run was started with. */
  settings: Judging & Pick<Experiment, "prices" | "caching"> & { budget?: number };
  baseline: string;
  /** Every arm but the baseline has a comparison with it. */
  arms: Record<string, Summary & Partial<Comparison>>;
  /** The arms' figures again, by `split` and by `source`, where the cases have more than one. */
  breakdown: { by: "split" | "source"; name: string; cases: number; arms: Record<string, Summary> }[];
  /** Why the run stopped before its end, if it did. */
  halted: string | null;
  spent?: ReturnType<PaidResponder["spent"]>;
  ablation?: AblationRow[];
  recommendation?: Recommendation | null;
}

const NOTICES = {
  replay:
    "No model was called. Sufficiency says only whether a model would have been given the values that the recorded call needed, and not whether it would have used them. So this report gives no verdict on quality.",
  standIn:
    "No model was called: the stand-in's rules answered. This is a regression test of the plumbing, and gives no verdict on quality.",
  gold: "No model was called: each case's own solution was played. This shows whether a case can be done in an arm, and gives no verdict on quality or cost.",
  code: "No model was called, and there is no stand-in: the workflow's own code answered. This is a regression test of that code, and gives no verdict on quality.",
};

export async function reportOn(
  { dataset, responder }: Experiment,
  trials: readonly TrialResult[],
  settings: Report["settings"],
  ablated: Pick<Report, "ablation" | "recommendation"> = {},
): Promise<Report> {
  const { kind, name, about, cases, skipped } = dataset;
  const byArm = groupBy(trials, ({ arm }) => arm);
  const baseline = baselineAmong([...byArm.keys()]);
  const isCompared = (arm: string) => arm !== baseline && !responder.isGold;
  const arms = [...byArm].map(([arm, own]) => [
    arm,
    { ...summarise(own), ...(isCompared(arm) && compare(own, byArm.get(baseline) ?? [], settings)) },
  ]);
  const models = modelsIn(trials);
  const findings: Findings = {
    notice: noticeOn(dataset, responder, models),
    kind,
    dataset: name,
    about,
    cases: cases.length,
    skipped,
    model: responder.model,
    gold: Boolean(responder.isGold),
    models,
    modelSettings: {
      outputMethod: responder.models.outputMethod,
      ...responder.models.default?.invocationParams(),
    },
    commit: await commit(),
    createdAt: new Date().toISOString(),
    settings,
    baseline,
    arms: Object.fromEntries(arms),
    breakdown: [...breakDown(trials, "split"), ...breakDown(trials, "source")],
    halted: responder.halted?.() ?? null,
    ...ablated,
  };
  return { summary: summaryOf(findings), ...findings };
}

function modelsIn(trials: readonly TrialResult[]): Report["models"] {
  const used = trials.flatMap(({ models = {} }) => Object.entries(models));
  const byNode = [...groupBy(used, ([node]) => node)];
  return Object.fromEntries(
    byNode.map(([node, own]) => [node, [...new Set(own.map(([, name]) => name))].join(", ")]),
  );
}

function noticeOn(
  { kind, workflow }: Dataset,
  { model, isGold }: Responder,
  models: Report["models"],
): string {
  const byName = [...groupBy(Object.keys(models), (node) => models[node])];
  if (byName.length > 1) {
    const named = byName.map(([name, nodes]) => `${name} for ${nodes.join(", ")}`);
    return `The models were ${named.join("; ")}. A verdict holds for them, on cases like these.`;
  }
  if (model !== null)
    return `The model was ${byName[0]?.[0] ?? model}. A verdict holds for it, on cases like these.`;
  if (isGold) return NOTICES.gold;
  if (kind === "replay") return NOTICES.replay;
  return workflow?.standIn ? NOTICES.standIn : NOTICES.code;
}

export function baselineAmong(arms: readonly string[]): string {
  return ["agent", "full"].find((name) => arms.includes(name)) ?? arms[0] ?? "";
}

function breakDown(trials: readonly TrialResult[], by: "split" | "source"): Report["breakdown"] {
  const parts = [...groupBy(trials, (trial) => trial[by] ?? "none")].sort(([a], [b]) => a.localeCompare(b));
  if (parts.length < 2) return [];
  return parts.map(([name, own]) => ({
    by,
    name,
    cases: new Set(own.map(({ caseId }) => caseId)).size,
    arms: Object.fromEntries(
      [...groupBy(own, ({ arm }) => arm)].map(([arm, some]) => [arm, summarise(some)]),
    ),
  }));
}

/** The commit of this code, with `-dirty` if it has been changed since. `null` outside a repository. */
function commit(): Promise<string | null> {
  const args = ["describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"];
  return promisify(execFile)("git", args, { cwd: import.meta.dirname }).then(
    ({ stdout }) => stdout.trim(),
    () => null,
  );
}
