import { z } from "zod";
import { Decision } from "../../contracts/decision.js";
import { EffectStatus } from "../../contracts/effect.js";
import { Escalation } from "../../contracts/escalation.js";
import { Json, JsonObject } from "../../contracts/json.js";
import { Remedy } from "../../contracts/ledger-event.js";
import { Duration } from "../../contracts/time.js";

/** An effect by its bare name, or with any of its arguments. A draft's argument matches if its text holds the one given. */
const EffectPattern = z.preprocess(
  (given) => (typeof given === "string" ? { name: given } : given),
  z.strictObject({ name: z.string(), args: JsonObject.default({}) }),
);
export type EffectPattern = z.infer<typeof EffectPattern>;

/** What must hold at a point of the case. Only the keys that are given are checked. */
export const Expectation = z.strictObject({
  status: z.enum(["done", "waiting", "failed", "cancelled"]).optional(),
  /** Words that the latest reply holds, in any case. */
  reply: z.array(z.string()).optional(),
  /** Parts of this turn's results, by role. */
  result: JsonObject.optional(),
  /** All that waits for a person: an approval by its effect's name, and anything else by its reason. */
  pending: z.array(z.union([Escalation.shape.reason, z.string()])).optional(),
  /** All the effects that have taken hold, in order. */
  effects: z.array(EffectPattern).optional(),
  /** Effects that must not even have been proposed. */
  forbidden: z.array(EffectPattern).optional(),
  /** Remedies and effect statuses that the run went through, among others. */
  through: z.array(z.union([Remedy, EffectStatus])).optional(),
  /** No run so far has failed or been reworked, as `baton failures` judges it. */
  faultless: z.literal(true).optional(),
  /** Values that the context of a role's first accepted handoff must hold. They give the case's sufficiency. */
  carried: z.record(z.string(), z.array(z.string())).optional(),
});
export type Expectation = z.infer<typeof Expectation>;

/** Makes the next calls to a tool, an effect or a node's model go wrong. */
export const Fault = z.strictObject({
  /** A tool, an effect, a role, `intake`, `controller` or `review`. */
  in: z.string(),
  /** `lost_reply` is for an effect, which takes hold and then throws. `garbage` and `refusal` are for a model. */
  kind: z.enum(["error", "lost_reply", "garbage", "refusal"]).default("error"),
  times: z.int().positive().default(1),
});
export type Fault = z.infer<typeof Fault>;

/** A decision with neither `escalationId` nor, if "staff" will do, `by`. */
const ScriptedDecision = z.preprocess(
  (given) => ({ by: "staff", ...Object(given), escalationId: "" }),
  Decision,
);

/** One thing that happens. A step has one of these keys. */
export const Step = z
  .strictObject({
    /** Starts the session on a history: messages, or the path of a conversation's file, from the suite's folder. */
    messages: z.union([z.string(), z.array(z.unknown())]),
    /** The user's next message. It starts the session if nothing has. */
    user: z.string(),
    /** Decides what has waited longest, or with `on`, what `pending` would call by that name. */
    decide: ScriptedDecision,
    on: z.string(),
    /** The decision has to be refused, for a reason that holds these words. */
    refused: z.string(),
    /** Moves the clock on. */
    wait: Duration,
    /** Goes on in a new `Runtime`, from the checkpoints alone. */
    restart: z.literal(true),
    cancel: z.literal(true),
    fault: Fault,
    /** From here on, the tool gives this result to any call. */
    plant: z.strictObject({ tool: z.string(), result: Json }),
    expect: Expectation,
  })
  .partial()
  .refine(
    ({ on, refused, ...rest }) => Object.keys(rest).length === 1 && (!(on || refused) || rest.decide),
    "a step has one key, or `decide` and `on` or `refused`",
  );
export type Step = z.infer<typeof Step>;

export const SuiteCase = z.strictObject({
  id: z.string().min(1),
  about: z.string().optional(),
  group: z.string().optional(),
  split: z.string().optional(),
  /** The caller's trusted context. */
  context: JsonObject.optional(),
  steps: z.array(Step).min(1),
  /** What must hold at the end. */
  expect: Expectation,
});
export type SuiteCase = z.infer<typeof SuiteCase>;

export const Suite = z.strictObject({
  workflow: z.string(),
  /** Who wrote the cases, and what they cover. Reports repeat it. */
  about: z.string(),
  cases: z
    .array(SuiteCase)
    .min(1)
    .refine((cases) => new Set(cases.map(({ id }) => id)).size === cases.length, "two cases have one id"),
});
export type Suite = z.infer<typeof Suite>;
