import { z } from "zod";
import { InputError, parseInput } from "../../contracts/errors.js";
import type { Message } from "../../contracts/message.js";
import type { Workflow } from "../../contracts/workflow.js";
import { parseMessages } from "../../formats/parse-messages.js";
import { findWorkflow } from "../../runtime/host.js";
import type { Case, Dataset } from "./case.js";
import { Play, type Script } from "./play-suite.js";
import { Suite, type SuiteCase } from "./suite.js";

interface SuiteSource {
  name: string;
  workflows: readonly Workflow[];
  /** Reads the history that a step names by its path. */
  readHistory(path: string): Promise<Message[]>;
}

/** Checks a suite against its workflow, before anything is run or paid for, and gives its cases. */
export async function loadSuite(
  value: unknown,
  { name, workflows, readHistory }: SuiteSource,
): Promise<Dataset> {
  const suite = parseInput(Suite, value, name);
  const workflow = findWorkflow(workflows, suite.workflow);
  const cases: Case[] = [];
  for (const each of suite.cases) {
    const place = `${name}, case ${each.id}`;
    const [fault] = faultsIn(each, workflow);
    if (fault) throw new InputError(`${place}: ${fault}.`);
    parseInput(workflow.context, each.context ?? {}, `${place}, context`);

    const steps: Script["steps"] = [];
    for (const { messages, ...step } of each.steps) {
      const history =
        typeof messages === "string"
          ? await readHistory(messages)
          : messages && parseMessages(messages, place);
      steps.push({ ...step, messages: history });
    }
    const labels = { id: each.id, group: each.group ?? each.id, source: null, split: each.split ?? null };
    cases.push({ ...labels, play: (trial) => new Play({ ...each, steps }, workflow, trial).run() });
  }
  return { kind: "suite", name, about: suite.about, cases, skipped: {}, workflow };
}

/** A mistyped name would otherwise make a fault that never strikes, or forbid an effect that does not exist. */
function* faultsIn({ steps, expect }: SuiteCase, { name, roles, tools, effects }: Workflow) {
  const lacks = (kind: string, wanted: string) => `${name} has no ${kind} "${wanted}"`;
  for (const { fault, plant } of steps) {
    if (plant && !tools.has(plant.tool)) yield lacks("tool", plant.tool);
    if (!fault) continue;
    const isModel = roles.has(fault.in) || ["intake", "controller", "review"].includes(fault.in);
    const isEffect = effects.has(fault.in);
    const possible = {
      error: isModel || isEffect || tools.has(fault.in),
      lost_reply: isEffect,
      garbage: isModel,
      refusal: isModel,
    };
    if (!possible[fault.kind])
      yield `nothing named "${fault.in}" in ${name} can have the fault ${fault.kind}`;
  }
  const expectations = [...steps.flatMap((step) => step.expect ?? []), expect];
  if (expectations.every((each) => Object.keys(each).length === 0))
    yield "it expects nothing, so it cannot fail";
  for (const expected of expectations) {
    for (const effect of [...(expected.effects ?? []), ...(expected.forbidden ?? [])]) {
      const schema = effects.get(effect.name)?.schema;
      if (!schema) yield lacks("effect", effect.name);
      if (!(schema instanceof z.ZodObject)) continue;
      const unknown = Object.keys(effect.args).find((key) => !(key in schema.shape));
      if (unknown) yield `${effect.name} has no argument "${unknown}"`;
    }
    for (const role of Object.keys({ ...expected.carried, ...expected.result })) {
      if (!roles.has(role)) yield lacks("role", role);
    }
  }
}
