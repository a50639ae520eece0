import { z } from "zod";
import { Grant } from "./envelope.js";
import { Json, JsonObject } from "./json.js";
import { INPUT_LIMITS } from "./limits.js";
import { Time } from "./time.js";

const words = z.string().trim().min(1, "must not be empty").max(2000);

const decided = z.strictObject({
  /** Always required, so that a repeated answer can never settle a later gate. */
  escalationId: z.string(),
  by: words.max(200),
  reason: words.optional(),
  /** How clear the question was, from 1 to 5. */
  clarity: z.int().min(1).max(5).optional(),
});

export const Decision = z.discriminatedUnion("type", [
  decided.extend({ type: z.literal("approve") }),
  decided.extend({ type: z.literal("reject") }),
  /** Approves the effect with these arguments changed. */
  decided.extend({ type: z.literal("edit"), args: JsonObject }),
  decided.extend({
    type: z.literal("answer"),
    text: words.optional(),
    /** Values by fact key. They become confirmed facts. */
    facts: JsonObject.optional(),
    /** For a conflict: the role that staff rule for. */
    side: z.string().optional(),
    /** For an effect in doubt: whether it took hold. */
    happened: z.boolean().optional(),
  }),
  decided.extend({
    type: z.literal("take_over"),
    /** The task's result, in place of the role's. */
    result: Json.optional(),
    /** Words for the user. They end the turn, unless `next` names a role. */
    reply: words.optional(),
    /** They replace those that people set earlier, and bind every later handoff of the session. */
    constraints: z.array(words).max(20).optional(),
    next: z.string().optional(),
    grant: Grant.optional(),
  }),
]);
export type Decision = z.infer<typeof Decision>;

export const DecisionType = z.enum(Decision.options.map(({ shape }) => shape.type.value));
export type DecisionType = z.infer<typeof DecisionType>;
export type DecisionOf<Type extends DecisionType> = Extract<Decision, { type: Type }>;

/** The kinds of question that staff are asked. */
export const Reason = z.enum(["approval", "in_doubt", "conflict", "stuck"]);
export type Reason = z.infer<typeof Reason>;

interface DecisionKind {
  /** The questions that take it, each with its place among that question's options. */
  takenBy: Partial<Record<Reason, number>>;
  /** What becomes of an effect that waits for approval. An approver's limit binds a decision that approves. */
  effect: "approved" | "rejected" | "withdrawn";
  /** The ledger's word for it. */
  pastTense: string;
  /** What it does, for whoever is to choose. */
  about: string;
}

/**
 * Every kind of decision. A question's options, the console, the command line and the ledger's story follow from
 * this table. What else each does to a session is in `nodes/human/decisions.ts`.
 */
export const DECISIONS: Record<DecisionType, DecisionKind> = {
  approve: {
    takenBy: { approval: 1, stuck: 1 },
    effect: "approved",
    pastTense: "approved",
    about: "The effect runs as it is shown, or the task that is stuck is tried again.",
  },
  edit: {
    takenBy: { approval: 2 },
    effect: "approved",
    pastTense: "edited and approved",
    about: "The effect runs with your changes.",
  },
  reject: {
    takenBy: { approval: 3, conflict: 3, stuck: 4 },
    effect: "rejected",
    pastTense: "rejected",
    about: "The effect does not run, or the turn is given up.",
  },
  answer: {
    takenBy: { in_doubt: 1, conflict: 1, stuck: 2 },
    effect: "withdrawn",
    pastTense: "answered",
    about: "The roles go on with your words, and with any facts that you confirm.",
  },
  take_over: {
    takenBy: { approval: 4, conflict: 2, stuck: 3 },
    effect: "withdrawn",
    pastTense: "took over",
    about: "You reply, supply the result or say who goes next, and no effect runs.",
  },
};

/** The decisions that a kind of question takes, in the order in which they are offered. */
export function optionsFor(reason: Reason): DecisionType[] {
  const place = (type: DecisionType) => DECISIONS[type].takenBy[reason] ?? 0;
  return DecisionType.options.filter(place).sort((a, b) => place(a) - place(b));
}

export const UserText = z
  .string()
  .regex(/\S/, "must not be empty")
  .max(
    INPUT_LIMITS.charactersInMessage,
    `is over the limit of ${INPUT_LIMITS.charactersInMessage} characters`,
  );

/** A person's ack: they have taken the question up. Anyone may still decide it. With `release`, they put it back. */
export const Claiming = decided
  .pick({ escalationId: true, by: true })
  .extend({ type: z.literal("claim"), release: z.literal(true).optional() });
export type Claiming = z.infer<typeof Claiming>;

/** What a paused session can be resumed with. */
export const Resume = z.discriminatedUnion("type", [
  ...Decision.options,
  z.strictObject({ type: z.literal("message"), text: UserText, sentAt: Time.optional() }),
  Claiming,
  /** Has the session look at its deadlines and versions. It can never settle a question. */
  z.strictObject({ type: z.literal("expiry") }),
]);
export type Resume = z.infer<typeof Resume>;
