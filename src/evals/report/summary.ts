import { labelOf } from "../ablate/ablation.js";
import { type Difference, FEWEST_GROUPS } from "../score/compare.js";
import { counted, format, listed, points, share, whole } from "./format.js";
import { armInWords } from "./legend.js";
import type { Findings, Report } from "./report.js";

type Figures = Findings["arms"][string];
type Named = Figures & { name: string };

/** The arm to pick, if the run shows one, and then the advice, its reason and what to do next. */
interface Advice {
  pick?: string;
  sentences: string[];
}

/** What to pick and why, in two or three sentences for a reader who knows nothing of Baton. */
export function summaryOf(report: Findings): Report["summary"] {
  const arms = Object.entries(report.arms).map(([name, figures]) => ({ name, ...figures }));
  const all = [...arms, ...(report.ablation ?? [])];
  const total = (key: "trials" | "errors") => all.reduce((sum, each) => sum + each[key], 0);
  const [trials, errors] = [total("trials"), total("errors")];
  if (errors === trials)
    return {
      pick: null,
      text: "This run cannot say what to pick: no trial was finished. The notes below say why.",
    };

  const { pick = null, sentences } = adviceOn(report, arms);
  if (errors === 0) return { pick, text: sentences.join(" ") };
  // What is left out may be just the cases that would have changed the answer.
  const caveat = `${whole(errors)} of ${counted(trials, "trial")} did not finish and are left out, so what follows may change.`;
  return { pick: null, text: [caveat, ...sentences.slice(0, 2)].join(" ") };
}

function adviceOn(report: Findings, arms: Named[]): Advice {
  if (report.ablation) return onAblation(report);
  if (report.gold) return onGold(report, arms);
  if (report.model === null)
    return report.kind === "replay" ? onCoverage(report, arms) : onRegression(report, arms);

  const baseline = arms.find(({ name }) => name === report.baseline);
  const rivals = arms.filter(({ verdict }) => verdict);
  if (baseline && rivals.length > 0) return onVerdicts(report, baseline, rivals);
  const [only] = arms;
  if (arms.length > 1 || only?.completion === undefined)
    return {
      sentences: [
        "This run cannot say what to pick.",
        "No case could be graded in every arm, and the notes below say why.",
      ],
    };
  return {
    sentences: [
      `This run cannot say what to pick, since only ${armInWords(only.name)} was run.`,
      `It completed ${format(only.completion, "rate")} of ${counted(report.cases, "case")}.`,
      "Name two arms in --arms to compare them.",
    ],
  };
}

function onGold({ cases }: Findings, arms: Named[]): Advice {
  return {
    sentences: [
      "This run cannot say what to pick: --gold played each case's own solution, and no model was called.",
      passing(arms, "completion", cases, "can be done"),
      "Run it with a model and without --gold to compare quality and cost.",
    ],
  };
}

function onRegression({ cases }: Findings, arms: Named[]): Advice {
  return {
    sentences: [
      "This run cannot say what to pick: no model was called, so it tests only the workflow's code.",
      passing(arms, "passed", cases, "passed"),
      "Set a model to compare quality and cost.",
    ],
  };
}

function passing(arms: Named[], measure: "completion" | "passed", cases: number, verb: string): string {
  const graded = arms.filter((arm) => arm[measure] !== undefined);
  const short = graded.filter((arm) => arm[measure] !== 1);
  if (short.length > 0) {
    const shares = short.map((arm) => `${format(arm[measure], "rate")} ${verb} with ${arm.name}`);
    const rest = short.length < graded.length ? ", and all with the other arms" : "";
    return `Of ${counted(cases, "case")}, ${listed(shares)}${rest}.`;
  }
  const all = cases === 1 ? "The one case" : `All ${whole(cases)} cases`;
  const subject = arms.some(({ errors }) => errors > 0) ? "Every finished case" : all;
  return `${subject} ${verb} with ${listed(graded.map(({ name }) => name))}.`;
}

/** With no model, a replay shows only which arm kept the needed values most often. */
function onCoverage({ baseline }: Findings, arms: Named[]): Advice {
  const opening = "This run cannot say what to pick, since no model was called.";
  const measured = arms.filter(({ sufficiency }) => sufficiency !== undefined);
  const rivals = measured.filter(({ name }) => name !== baseline);
  const [best = measured[0]] = rivals.toSorted(
    (a, b) => (b.sufficiency ?? 0) - (a.sufficiency ?? 0) || (a.inputTokens ?? 0) - (b.inputTokens ?? 0),
  );
  if (!best)
    return {
      sentences: [
        opening,
        "No recorded call took a value from its conversation, so there was nothing to look for.",
      ],
    };
  const { sufficiency, inputTokens } = best.differences ?? {};
  const subject =
    rivals.length > 1
      ? `The one to try first is ${armInWords(best.name)}: it`
      : `Here ${armInWords(best.name)}`;
  const kept = `kept every value that the next tool call needed in ${format(best.sufficiency, "rate")}`;
  const evidence =
    sufficiency && inputTokens
      ? `${kept} of ${counted(sufficiency.cases, "case")}, against ${format(sufficiency.baseline, "rate")} for ${armInWords(baseline)}, and its requests were ${moreOrLess(inputTokens, "larger", "smaller")}`
      : `${kept} of the cases`;
  return {
    sentences: [
      opening,
      `${subject} ${evidence}.`,
      "Set a model to learn whether the right call is then made.",
    ],
  };
}

const gainOf = ({ differences }: Named) => differences?.completion?.mean ?? 0;
const byBill = (a: Named, b: Named) => (a.bill ?? 0) - (b.bill ?? 0);
const byGain = (a: Named, b: Named) => gainOf(b) - gainOf(a) || byBill(a, b);

/** An arm that is shown to complete more comes first, and then the cheapest that is shown to be no worse. */
function onVerdicts({ settings: { margin } }: Findings, baseline: Named, rivals: Named[]): Advice {
  const judged = (verdict: Named["verdict"]) => rivals.filter((arm) => arm.verdict === verdict);
  const [better] = judged("no worse")
    .filter(({ differences }) => (differences?.completion?.low ?? 0) > 0)
    .sort(byGain);
  const [cheapest] = judged("no worse").sort(byBill);
  const undecided = judged("too few cases to tell").sort(byGain);
  const arm = better ?? cheapest ?? undecided[0] ?? rivals.toSorted(byGain)[0];
  const { completion, bill } = arm?.differences ?? {};
  if (!arm || !completion) throw new Error("An arm that has a verdict has a difference in completion.");

  const [it, base] = [armInWords(arm.name), armInWords(baseline.name)];
  const advise = (pick: Named | undefined, advice: string, ...next: string[]): Advice => ({
    pick: pick?.name,
    sentences: [advice, evidence(arm.name, baseline.name, completion, bill), ...next],
  });
  if (better) return advise(arm, `Pick ${it}: it completes more cases than ${base}.`);
  if (arm.verdict === "worse") {
    const advice = `Pick ${base}: ${rivals.length > 1 ? "every other arm" : it} completes fewer cases.`;
    return advise(baseline, advice, "The failing cases on the report's page show what went wrong.");
  }
  if (!cheapest) {
    const advice = `There are too few cases to tell whether ${it} does as well as ${base}, so change nothing yet.`;
    return advise(undefined, advice, whatAVerdictNeeds(completion, baseline.name, margin));
  }

  const [cheaperButUndecided] = undecided.filter((each) => byBill(each, arm) < 0).sort(byBill);
  const next = cheaperButUndecided
    ? `The bill of ${cheaperButUndecided.name} was lower than that of ${arm.name}, but it needs more cases for a verdict.`
    : `The cases rule out a loss in completion of more than ${points(margin)}.`;
  if (bill && bill.high < 0)
    return advise(arm, `Pick ${it}: it does no worse than ${base}, and costs less.`, next);
  if (!bill || bill.low <= 0)
    return advise(
      undefined,
      `You can pick ${it}: it does no worse than ${base}, though neither is shown to cost less.`,
      next,
    );
  // The cheaper baseline has to pass the same test as any arm: that it is no worse.
  return completion.high <= margin
    ? advise(baseline, `On cost, pick ${base}: ${it} does as well, but costs more.`, next)
    : advise(
        undefined,
        `There is no clear pick: ${it} costs more than ${base}, and does no worse, but there are too few cases to tell whether it does better.`,
        next,
      );
}

/** The figures are those of the cases that both arms finished, as the verdict's are. */
function evidence(name: string, baseline: string, completion: Difference, bill?: Difference): string {
  const [ours, theirs] = [completion.baseline + completion.mean, completion.baseline];
  const cost = bill?.baseline ? `, and its bill was ${moreOrLess(bill, "higher", "lower")}` : "";
  return `On ${counted(completion.cases, "case")}, ${name} completed ${format(ours, "rate")} against ${format(theirs, "rate")} for ${baseline}${cost}.`;
}

function whatAVerdictNeeds(
  { baseline, cases, groups, low }: Difference,
  name: string,
  margin: number,
): string {
  if (baseline <= margin)
    return `Since ${name} itself completes almost none, check the cases and the model first.`;
  if (groups < FEWEST_GROUPS && low >= -margin)
    return `Add cases: a verdict takes ${FEWEST_GROUPS} independent groups of them, and there are ${groups}.`;
  const fewest = Math.ceil(3 / margin);
  const floor =
    cases < fewest && margin > 0 ? `, which takes ${whole(fewest)} even if the two always tie` : "";
  return `It may be as much as ${points(-low)} worse, so add cases to rule out a loss of more than ${points(margin)}${floor}.`;
}

function moreOrLess({ mean, baseline }: Difference, more: string, less: string): string {
  const size = share(Math.abs(mean), baseline);
  return size === "0%" ? "about the same" : `${size} ${mean > 0 ? more : less}`;
}

function onAblation({ ablation = [], recommendation, cases }: Findings): Advice {
  const [worst] = ablation
    .filter(({ kind, broken }) => kind !== "budget" && broken.length > 0)
    .sort((a, b) => b.broken.length - a.broken.length);
  const budgets = ablation
    .filter(({ kind }) => kind === "budget")
    .sort((a, b) => Number(a.name) - Number(b.name));
  // A budget that breaks nothing by luck, below one that does, is no safe choice.
  const safe = budgets[budgets.findLastIndex(({ broken, errors }) => broken.length > 0 || errors > 0) + 1];
  const findings = [
    worst
      ? `Of the things taken out of the packet (the short digest that a model reads in place of the history), "${labelOf(worst)}" hurt most, and broke ${whole(worst.broken.length)} of ${counted(cases, "case")}.`
      : `Nothing that was taken out of the packet (the short digest that a model reads in place of the history) broke any of ${counted(cases, "case")}.`,
    ...(budgets.length === 0
      ? []
      : [
          safe
            ? `Of the budgets tried, none from ${whole(Number(safe.name))} tokens up broke a case that holds today.`
            : "Even the largest budget tried was not shown to keep every case that holds today.",
        ]),
  ];
  if (!recommendation)
    return {
      sentences: [
        "Change nothing yet: no model was called, so this run cannot show what is safe to drop.",
        ...findings,
      ],
    };
  const { verdict, budget, drop } = recommendation;
  if (verdict !== "no worse") {
    const reason = verdict
      ? `the changes that each held alone were "${verdict}" together`
      : "no change was shown to do as well as the whole history";
    return { sentences: [`Change nothing yet: ${reason}.`, ...findings] };
  }
  const changes = [
    ...(budget === null ? [] : [`a budget of ${whole(budget)} tokens`]),
    ...(drop.length === 0 ? [] : [`no ${listed(drop, "disjunction")} in any role's needs`]),
  ];
  return {
    pick: "packet",
    sentences: [
      `Pick packet with ${listed(changes)}: tried so, it did no worse than the whole history.`,
      ...findings.slice(0, 1),
      "The lines to paste stand under Recommendation; check them on other cases too.",
    ],
  };
}
