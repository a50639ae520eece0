import type { Findings } from "./report.js";

/** Each arm in a few words, for the summary, and then in full. Add your own here. */
const ARMS = new Map(
  Object.entries({
    agent: [
      "one plain agent",
      "One plain agent with every tool and the whole history: what you would build without Baton.",
    ],
    full: ["Baton with the whole history", "Baton, with each role reading the whole history."],
    window: [
      "Baton with only the newest messages",
      "Baton, with each role reading only the newest messages that fit a budget of tokens.",
    ],
    masked: [
      "Baton with no tool results",
      "Baton, with each role reading the whole history but none of its tool results.",
    ],
    brief: [
      "Baton with briefs that a model writes",
      "Baton, with each role reading a brief that a model writes from the whole history.",
    ],
    packet: [
      "Baton with a short digest of the history",
      "Baton as it ships: each role reads a packet, a short digest that code picks from the history within a budget of tokens.",
    ],
  }),
);

/** `packet@300` is `packet`. */
export const withoutBudget = (arm: string) => arm.replace(/@\d+$/, "");

/** An arm's name, with what it is in brackets. */
export function armInWords(arm: string): string {
  const [words] = ARMS.get(withoutBudget(arm)) ?? [];
  return words ? `${arm} (${words})` : arm;
}

/** Terms and what each stands for. The terminal and the page lay out the same legends. */
export interface Legend {
  title: string;
  note: string;
  entries: [term: string, meaning: string][];
}

const CASES: Record<Findings["kind"], string> = {
  replay: "A case is a recorded conversation, cut just before a tool call that has to be made again.",
  suite: "A case is a scripted session, with what should come of it.",
  simulation:
    "A case is a simulated user with a goal, and is judged by what was changed and what they were told.",
};

export function legendsOf(report: Findings): Legend[] {
  return [arms(report), models(report)].filter(({ entries }) => entries.length > 0);
}

function arms({ kind, arms, baseline, settings }: Findings): Legend {
  const names = Object.keys(arms);
  return {
    title: "What was compared",
    note: `${CASES[kind]} An arm is one way of running every case. In Baton, the work is done by roles, which are agents with one job each.`,
    entries: names.map((arm) => {
      const [name = arm, budget = settings.budget] = arm.split("@");
      const sentences = [
        ARMS.get(name)?.[1] ?? "An arm of your own.",
        budget && ["window", "brief", "packet"].includes(name) && `The budget is ${budget}.`,
        arm === baseline && names.length > 1 && "This is the baseline, which the others are held against.",
      ];
      return [arm, sentences.filter(Boolean).join(" ")];
    }),
  };
}

const NODES = new Map([
  ["user", "plays the user"],
  ["controller", "chooses the role"],
  ["intake", "notes facts from the talk"],
  ["review", "checks a role's work"],
  ["graph", "the plain agent"],
]);

function models({ models }: Findings): Legend {
  return {
    title: "Models",
    note: "The model that answered in each role.",
    entries: Object.entries(models).map(([node, model]) => [
      node,
      NODES.has(node) ? `${model} (${NODES.get(node)})` : model,
    ]),
  };
}
