import { z } from "zod";
import { InputError, parseInput } from "../../contracts/errors.js";
import { type Simulation, SimulationCase } from "../../contracts/simulation.js";
import type { Case, Dataset } from "../cases/case.js";
import { playConversation } from "./conversation.js";

const Definition = z.strictObject(
  {
    about: z.string(),
    world: z.function(),
    workflow: z.function(),
    state: z.function().optional(),
    agentInstructions: z.string().optional(),
    cases: z
      .array(SimulationCase)
      .min(1)
      .refine((cases) => new Set(cases.map(({ id }) => id)).size === cases.length, "two cases have one id"),
  },
  { error: ({ code }) => (code === "invalid_type" ? "expected what defineSimulation returns" : undefined) },
);

/** Checks a simulation against its workflow, before anything is run or paid for, and gives its cases. */
export async function loadSimulation(value: unknown, name: string): Promise<Dataset> {
  parseInput(Definition, value, `${name}, its default export`);
  const simulation = value as Simulation;
  const world = await simulation.world();
  if (world === (await simulation.world()))
    throw new InputError(
      `${name}: \`world\` must make a fresh copy each time, or trials would change each other's.`,
    );
  const workflow = simulation.workflow(world);

  const cases = simulation.cases.map((each): Case => {
    const { id, group = id, split = null, context = {}, solution, told = [] } = each;
    const unknown = solution.find(({ name }) => !workflow.tools.has(name) && !workflow.effects.has(name));
    if (unknown)
      throw new InputError(`${name}, case ${id}: ${workflow.name} has no tool or effect "${unknown.name}".`);
    parseInput(workflow.context, context, `${name}, case ${id}, context`);
    const play: Case["play"] = (trial) => playConversation(simulation, each, trial);
    return { id, group, source: null, split, gold: { calls: solution, told }, play };
  });
  return { kind: "simulation", name, about: simulation.about, cases, skipped: {}, workflow };
}
