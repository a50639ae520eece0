import { z } from "zod";
import { Finding } from "./fact.js";
import { Json, JsonObject } from "./json.js";

/** The failures that a role can report of itself. */
export const ReportedFailure = z.enum(["wrong_role", "tool_failure", "not_authorised", "needs_judgement"]);

export const FailureType = z.enum([
  ...ReportedFailure.options,
  "missing_information",
  "model_failure",
  "model_refusal",
  "model_setup",
  "role_error",
  "broken_contract",
  "stale_handoff",
  "effects_unsettled",
  "over_budget",
]);
export type FailureType = z.infer<typeof FailureType>;

export const Proposal = z.object({ name: z.string(), args: JsonObject, reason: z.string().default("") });
export type Proposal = z.infer<typeof Proposal>;

const MAX_PROPOSALS = 20;

const list = <T extends z.ZodType>(item: T) => z.array(item).default([]);

/** What an attempt established, lacks and risks. Every field has a default, so code can return only `result`. */
export const ReturnPacket = z.strictObject({
  outcome: z.enum(["done", "needs_input", "failed"]).default("done"),
  /** One sentence for the controller and the ledger. */
  summary: z.string().default(""),
  result: Json.default(null),
  facts: list(Finding),
  uncertainties: list(z.string()),
  /** With `needs_input`: each a fact's key, or a few words on what is lacking. */
  missing: list(z.string()),
  failure: FailureType.nullable().default(null),
  risks: list(z.string()),
  drafts: list(z.object({ name: z.string(), content: z.string() })),
  effects: z.array(Proposal).max(MAX_PROPOSALS).default([]),
  /** Pending effects to take back, by name. One that `effects` proposes again as it is stays. */
  withdraws: list(z.string()),
  /** Words for the user, passed on as they are. With `needs_input`, the question to ask. */
  reply: z.string().nullable().default(null),
  /** The role that should act next. It is only a suggestion for routing, unless `goal` is given too. */
  next: z.string().nullable().default(null),
  /** Hands the task to `next` with this goal, with no routing in between. */
  goal: z.string().optional(),
});
export type ReturnPacket = z.infer<typeof ReturnPacket>;

/** A return packet as a role's code writes it. */
export type RoleReturn<Result = unknown> = Omit<z.input<typeof ReturnPacket>, "result"> & { result?: Result };
