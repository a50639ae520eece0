import { z } from "zod";
import { JsonObject } from "./json.js";
import type { Workflow } from "./workflow.js";

export const SimulationCase = z.strictObject({
  id: z.string().min(1),
  group: z.string().optional(),
  split: z.string().optional(),
  /** The caller's trusted context. */
  context: JsonObject.optional(),
  /** What the user wants, and how they behave. Only the model that plays the user reads it. */
  goal: z.string().min(1),
  /** What the user can say when asked. */
  knows: z.string().optional(),
  /**
   * Calls to tools and effects that meet the goal. The right final state is the one that they leave. An effect
   * among them has to succeed, unless it `mayFail`.
   */
  solution: z.array(z.strictObject({ name: z.string(), args: JsonObject, mayFail: z.boolean().optional() })),
  /** Values that the user has to be told. */
  told: z.array(z.string()).optional(),
});
export type SimulationCase = z.infer<typeof SimulationCase>;

/** Whole conversations with a user whom a model plays. Effects really run here, so the world must be a copy. */
export interface Simulation<World = unknown> {
  /** Who wrote the cases, and what they cover. Reports repeat it. */
  about: string;
  /** A fresh copy of all that the workflow's tools and effects touch. Each trial gets its own. */
  world(): World | Promise<World>;
  /** The workflow, with tools and effects that act on that copy. */
  workflow(world: World): Workflow;
  /** What is graded of a world, as plain data. Default: the world itself. */
  state?(world: World): unknown;
  /** The system prompt of the plain agent. Default: the roles' instructions and the policy. */
  agentInstructions?: string;
  cases: readonly SimulationCase[];
}

/** Types a simulation's functions by its world. `baton eval FILE` runs the file's default export. */
export function defineSimulation<World>(simulation: Simulation<World>): Simulation<World> {
  return simulation;
}
