import { z } from "zod";
import { DecisionType, Reason } from "./decision.js";
import { Risk, TracedArgument } from "./effect.js";
import { Envelope, runIdOf } from "./envelope.js";
import { Fact } from "./fact.js";
import type { JsonObject } from "./json.js";
import { FailureType } from "./return-packet.js";
import { Assignment } from "./task.js";
import { Time } from "./time.js";

/** One question for a person, with what it takes to answer it. */
export const Escalation = z.object({
  /** Unique across sessions. Unlike the id of an interrupt, it lasts as long as the question is open. */
  id: z.string(),
  reason: Reason,
  /** How the task failed, if it is stuck. */
  failure: FailureType.nullable(),
  question: z.string(),
  options: z.array(DecisionType),
  recommendation: z.string(),
  effect: z
    .object({
      id: z.string(),
      name: z.string(),
      risk: Risk,
      arguments: z.array(TracedArgument),
      /** What an approver's limit must cover, if the effect declares it. */
      amount: z.number().optional(),
      /** The arguments that an edit may change, unless it may change any. */
      editable: z.array(z.string()).optional(),
    })
    .nullable(),
  /** The task that led here, to which an answer returns. */
  assignment: Assignment.nullable(),
  /** The handoff to the person: the goal, current state, key evidence (`facts`), open risks and authority. */
  envelope: Envelope,
  /** In a conflict: what each branch says, and the evidence that it saw. */
  sides: z.array(z.object({ role: z.string(), says: z.string(), facts: z.array(Fact) })).optional(),
  /** If it is asked again because nobody decided in time: the first deadline that was missed. */
  overdueSince: Time.optional(),
});
export type Escalation = z.infer<typeof Escalation>;

/** An approval goes by its effect's name, and any other question by its reason. */
export function nameOf({ reason, effect }: Escalation): string {
  return reason === "approval" && effect ? effect.name : reason;
}

/** The effect's arguments as the person is shown them, a draft as its text. */
export function argumentsShown({ effect }: Pick<Escalation, "effect">): JsonObject {
  return Object.fromEntries(effect?.arguments.map(({ name, value }) => [name, value]) ?? []);
}

/** What an approver's limit must cover as the question stands. It is `NaN` if money is at stake and the sum unknown. */
export function amountShown({ effect }: Pick<Escalation, "effect">): number | undefined {
  return effect?.amount ?? (effect?.risk === "money" ? Number.NaN : undefined);
}

export function isRaisedIn(turn: number, { envelope }: Escalation): boolean {
  return envelope.runId === runIdOf(envelope.sessionId, turn);
}
