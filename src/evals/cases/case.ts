import type { Workflow } from "../../contracts/workflow.js";
import type { Trial } from "../run/trial.js";
import type { Call } from "../score/same-call.js";

export interface Labels {
  id: string;
  /** Cases of one group, such as one customer's, are not independent, and are resampled together. */
  group: string;
  source: string | null;
  split: string | null;
}

export interface Case extends Labels {
  /** Takes the case through the graph, and judges what came of it. */
  play(trial: Trial): Promise<Outcome>;
  /** In a simulation: calls that meet the user's goal, and what the user has to be told. */
  gold?: { calls: readonly Call[]; told: readonly string[] };
}

export interface Outcome {
  /** The conversation, and the context that the receiver got in its place. */
  history: string;
  context: string;
  /** The needed values that the context lacks, or `null` if the case names none to look for. */
  missing: string[] | null;
  /** `null` if no answer could have been right. */
  grade: "right" | "asked" | "wrong" | null;
  /** How what happened differs from what should have. */
  differences: string[];
  /** The recorded call, or the effects of a simulation's solution. */
  needed?: readonly Call[];
  /** How many messages a simulated user sent. */
  userTurns?: number;
}

export interface Dataset {
  kind: "replay" | "suite" | "simulation";
  name: string;
  about: string;
  /** The team's workflow. Absent where each record is replayed as its own recorded agent. */
  workflow?: Workflow;
  cases: Case[];
  /** How many records or calls gave no case, by reason. */
  skipped: Record<string, number>;
}
