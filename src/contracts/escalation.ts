import { z } from "zod";
import { DecisionType, Reason } from "./decision.js";
import { Risk, TracedArgument } from "./effect.js";
import { Envelope, runIdOf } from "./envelope.js";
import { Fact } from "./fact.js";
import { type JsonObject, textOf } from "./json.js";
import { FailureType } from "./return-packet.js";
import { Assignment } from "./task.js";
import { Time } from "./time.js";

/** An effect as a question shows it. */
export const ShownEffect = z.object({
  id: z.string(),
  name: z.string(),
  label: z.string().optional(),
  risk: Risk,
  arguments: z.array(TracedArgument),
  /** What an approver's limit must cover, if the effect declares it. */
  amount: z.number().optional(),
  /** The amount with its currency, if the effect declares that. */
  amountText: z.string().optional(),
  /** The arguments that an edit may change, unless it may change any. */
  editable: z.array(z.string()).optional(),
  /** Set if two different people must approve it as it is shown. */
  twoApprovers: z.boolean().optional(),
  /** Who has approved it as it is shown, if this question asks for the second approval. */
  firstApprover: z.string().optional(),
});
export type ShownEffect = z.infer<typeof ShownEffect>;

/** What one branch of a conflict says, and the evidence that it saw. */
const Side = z.object({
  role: z.string(),
  says: z.string(),
  facts: z.array(Fact),
  /** What it means to rule for this side. A branch with none is no party to the dispute. */
  ruling: z.string().optional(),
  /** Its findings that are in dispute. A ruling for it confirms them. */
  disputed: z.array(Fact.pick({ key: true, subject: true, value: true })).optional(),
});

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
  effect: ShownEffect.nullable(),
  /** The task that led here, to which an answer returns. */
  assignment: Assignment.nullable(),
  /** The handoff to the person: the goal, current state, key evidence (`facts`), open risks and authority. */
  envelope: Envelope,
  /** A conflict has these: its sides, and what it is about in the workflow's words. */
  sides: z.array(Side).optional(),
  about: z.string().optional(),
  /** If it is asked again because nobody decided in time: the first deadline that was missed. */
  overdueSince: Time.optional(),
});
export type Escalation = z.infer<typeof Escalation>;

/** An approval goes by its effect's name, and any other question by its reason. */
export function nameOf({ reason, effect }: Escalation): string {
  return reason === "approval" && effect ? effect.name : reason;
}

/** What staff know an effect or an argument by. */
export const labelOf = ({ name, label }: { name: string; label?: string }) => label ?? name;

export const valueInWords = ({ value, text }: TracedArgument) => text ?? textOf(value);

/** The sides of a conflict that staff can rule for. */
export const partiesTo = ({ sides = [] }: Escalation) => sides.filter(({ ruling }) => ruling);

/** The effect's arguments as the person is shown them, a draft as its text. */
export function argumentsShown({ effect }: { effect: Pick<ShownEffect, "arguments"> | null }): JsonObject {
  return Object.fromEntries(effect?.arguments.map(({ name, value }) => [name, value]) ?? []);
}

/** What an approver's limit must cover as the question stands. It is `NaN` if money is at stake and the sum unknown. */
export function amountShown({ effect }: Pick<Escalation, "effect">): number | undefined {
  return effect?.amount ?? (effect?.risk === "money" ? Number.NaN : undefined);
}

export function isRaisedIn(turn: number, { envelope }: Escalation): boolean {
  return envelope.runId === runIdOf(envelope.sessionId, turn);
}
