import { expect, test } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../../src/contracts/define-workflow.js";
import { ablationOf, variantsOf } from "../../../src/evals/ablate/ablation.js";
import { recommend } from "../../../src/evals/ablate/recommend.js";
import { findArm, packetArm } from "../../../src/evals/arms/arms.js";
import { offline } from "../../../src/evals/run/responder.js";
import { runTrials } from "../../../src/evals/run/run-trials.js";
import { armsNamed, loanLogs, paid, replayOfLogs, serve } from "../logs.js";
import { APPROVE, suiteOf } from "../suites.js";

/** Wide enough for six cases to tell. */
const judging = { margin: 0.5, seed: 1 };

async function ablate(experiment, budgets, isWanted = (_) => true) {
  const variants = variantsOf(
    packetArm,
    experiment.dataset,
    experiment.responder !== offline,
    budgets,
  ).filter(isWanted);
  const trials = await runTrials(experiment, [
    ...armsNamed("full", "packet"),
    ...variants.map(({ arm }) => arm),
  ]);
  const rows = ablationOf(variants, trials, judging);
  return { rows, trials, breaking: rows.filter(({ broken }) => broken.length > 0).map(({ name }) => name) };
}

test("with no model, a replay is ablated by kind of content and by budget", async () => {
  const { rows, breaking } = await ablate(
    { dataset: replayOfLogs(loanLogs(1)), responder: offline },
    [10, 400],
  );

  expect(new Set(rows.map(({ kind }) => kind))).toEqual(new Set(["content", "budget"]));
  expect(breaking).toEqual(["tool results", "10"]);
  expect(rows.map(({ verdict }) => verdict)).not.toContain("no worse");
});

test("in a suite, a field that a case rests on breaks it, and one that nobody reads costs nothing", async () => {
  const steps = [
    { user: "Where is order A-1047? It was charged twice, too. Please email me." },
    APPROVE,
    APPROVE,
  ];
  const email = (body) => [{ name: "issueRefund" }, { name: "sendEmail", args: { body } }];
  const dataset = await suiteOf([
    { id: "parcel", steps, expect: { effects: email("delayed") } },
    { id: "refund", steps, expect: { effects: email("129") } },
  ]);
  const names = ["results", "effects", "facts", "doneWhen", "why"];

  const { rows } = await ablate({ dataset, responder: offline }, [], ({ name }) => names.includes(name));

  const row = Object.fromEntries(rows.map((each) => [each.name, each]));
  expect(names.map((name) => row[name].broken)).toEqual([
    ["parcel"],
    ["refund"],
    ["parcel", "refund"],
    [],
    [],
  ]);
  expect(row.doneWhen.differences.inputTokens.mean).toBeLessThan(0);
  expect(row.why.differences.inputTokens.mean).toBe(0);
});

const desk = defineWorkflow({
  name: "desk",
  facts: { "guest.room": { schema: z.string() }, "guest.mood": { schema: z.string() } },
  roles: { porter: { purpose: "Answer.", needs: { optional: ["guest.*"] } } },
});

/** It answers well only if its packet has the room as a fact. The mood makes no difference to it. */
function porter({ prompt: { output, user } }) {
  const facts = [
    { key: "guest.room", value: "R-12", quote: "I am in R-12." },
    { key: "guest.mood", value: "cross", quote: "I am cross." },
  ];
  if (output === "findings") return { output: { facts } };
  const knows = user.includes("guest.room = R-12") || user.includes("Context:\nuser: ");
  return { output: { summary: "", reply: knows ? "On my way." : "Where?" } };
}

async function recommendFor(cases, budgets = [5, 100, 400], packet = packetArm) {
  const steps = [{ user: "I am in R-12. I am cross. Bring towels." }];
  const dataset = await suiteOf(Array(cases).fill({ steps, expect: { reply: ["on my way"] } }), desk);
  const experiment = { dataset, responder: await paid(await serve(porter)) };
  const { rows, trials } = await ablate(
    experiment,
    budgets,
    ({ kind }) => kind === "fact" || kind === "budget",
  );
  return recommend(experiment, { packet, rows, trials, baseline: "full", judging });
}

test("with a model, the recommendation drops the needless fact, and takes the least budget that holds", async () => {
  const { text, verdict } = await recommendFor(6);

  expect(verdict).toBe("no worse");
  expect(text).toContain(
    '// porter\nneeds: { required: [], optional: ["guest.room"], results: [] },\nbudget: 100,',
  );
});

test("a recommendation that finds no smaller budget gives the one that it was tried at", async () => {
  expect((await recommendFor(6, [], findArm("packet", 300))).text).toContain("budget: 300,");
});

test("too few cases recommend no change", async () => {
  expect(await recommendFor(2, [100])).toMatchObject({
    drop: [],
    budget: null,
    text: expect.stringContaining("Change nothing"),
  });
});
