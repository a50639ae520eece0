import { z } from "zod";
import { ArtifactRef } from "./artifact.js";
import { Source, Standing } from "./fact.js";
import { Json, JsonObject } from "./json.js";

/** Every risk but `harmless` puts the effect before a person. */
export const Risk = z.enum(["money", "outside_send", "promise", "record_write", "privilege", "harmless"]);
export type Risk = z.infer<typeof Risk>;

/** One argument of an effect, and the evidence that it came from. */
export const TracedArgument = z.object({
  name: z.string(),
  /** `label` and `text` are its name and value in the business's words, if the effect has a `display` for it. */
  label: z.string().optional(),
  value: Json,
  text: z.string().optional(),
  /** `computed` means that no evidence holds the value: the role worked it out or wrote it. */
  basis: z.enum([...Standing.options, "draft", "computed"]),
  sources: z.array(Source),
});
export type TracedArgument = z.infer<typeof TracedArgument>;

export const EffectStatus = z.enum([
  "pending",
  "approved",
  "done",
  "rejected",
  "withdrawn",
  "failed",
  "in_doubt",
]);
export type EffectStatus = z.infer<typeof EffectStatus>;

/** An effect that a role has proposed, and what has become of it. */
export const Effect = z.object({
  /** Unique across sessions. It is the key of the effect's claim, and its idempotency key. */
  id: z.string(),
  name: z.string(),
  /** An argument that holds a draft holds its id here. `restsOn` has the version. */
  args: JsonObject,
  /** Digest of what the role asked for, before any edit, by which a repeat is known. */
  proposalDigest: z.string(),
  /** Who must agree before it runs. */
  gate: z.enum(["staff", "user", "none"]),
  status: EffectStatus,
  /** What the effect returned, or why it did not run. */
  outcome: z.string().nullable(),
  /** The turn in which its status last changed. */
  turn: z.int(),
  handoffId: z.string(),
  role: z.string(),
  approvedBy: z.string().nullable(),
  /** An approval holds only while these do: the versions, the facts (by id) and the draft. */
  restsOn: z.object({
    policyVersion: z.string(),
    workflowVersion: z.int(),
    facts: z.array(z.string()),
    draft: ArtifactRef.nullable(),
    /** The runs on other branches of a forked thread that the approver was told of, by effect id. */
    otherRuns: z.array(z.string()).optional(),
  }),
});
export type Effect = z.infer<typeof Effect>;

/** The outcome of an effect whose claim was taken for arguments that are not its own. */
export const STARTED_OTHERWISE = "it was already started with other arguments";

/** It has not run, as far as the session knows, and may yet. */
export function isToRun({ status }: Pick<Effect, "status">): boolean {
  return status === "pending" || status === "approved";
}

/** It has been let through, and whether it takes hold is not yet known. */
export function awaitsOutcome({ status }: Pick<Effect, "status">): boolean {
  return status === "approved" || status === "in_doubt";
}

export function isOpen(effect: Pick<Effect, "status">): boolean {
  return isToRun(effect) || awaitsOutcome(effect);
}

/** Effects are logged at each change of status. This is the latest record of each, the most recent last. */
export function latestEffects(log: readonly Effect[]): Effect[] {
  const latest = new Map<string, Effect>();
  for (const effect of log) {
    latest.delete(effect.id);
    latest.set(effect.id, effect);
  }
  return [...latest.values()];
}

/** The record, kept outside the graph's state, that an effect was started. */
export interface Claim {
  /** Digest of the arguments that the effect was started with. It is empty once the session is forgotten. */
  argsDigest: string;
  /** What the effect returned, or `null` if it never reported back. */
  outcome: string | null;
}

/** What makes an effect take hold at most once, however often its step is run. */
export interface Claims {
  find(effectId: string): Promise<Claim | undefined>;
  /** Atomic: of all callers with one `effectId`, in any process, exactly one is answered `true`. */
  take(claim: { effectId: string; sessionId: string; argsDigest: string }): Promise<boolean>;
  /** Records the outcome. The first outcome stands. */
  settle(effectId: string, outcome: string): Promise<void>;
}
