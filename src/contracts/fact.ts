import { z } from "zod";
import { Json } from "./json.js";
import { Time } from "./time.js";

/**
 * - `confirmed`: from a tool, the caller's context or an approver.
 * - `stated`: a person said it, and the quote bears it out.
 * - `hypothesis`: a model's guess, or an assistant's claim with no evidence.
 */
export const Standing = z.enum(["confirmed", "stated", "hypothesis"]);
export type Standing = z.infer<typeof Standing>;

export const Source = z.object({
  kind: z.enum(["message", "artifact", "context", "decision", "model"]),
  /** The message, the artifact, the person who decided, or the node whose model guessed. */
  id: z.string(),
  quote: z.string().optional(),
  path: z.string().optional(),
});
export type Source = z.infer<typeof Source>;

export const Fact = z.object({
  id: z.string(),
  key: z.string(),
  /** What the fact is about, where a key can hold for several things at once. */
  subject: z.string().nullable(),
  /** `null` takes back the facts that this one supersedes, and says nothing in their place. */
  value: Json,
  standing: Standing,
  source: Source,
  observedAt: Time,
  expiresAt: Time.nullable(),
  /** Facts are never changed or removed: a later one names those that it replaces. */
  supersedes: z.array(z.string()),
  /** Set if a tool confirmed it before this effect ran. It may have changed, and so is only a hypothesis. */
  outdatedBy: z.string().optional(),
});
export type Fact = z.infer<typeof Fact>;

/** A fact as a model or a role reports it. Code finds the quote's source and gives it a standing. */
export const Finding = z.object({
  key: z.string(),
  subject: z.string().nullable().default(null),
  value: Json,
  quote: z.string().nullable().default(null),
  /** The earlier value that this one corrects. */
  corrects: Json.default(null),
});
export type Finding = z.infer<typeof Finding>;

/** Whether a pattern of `needs` covers a key. `*` covers every key but those of the caller's context. */
export function covers(pattern: string, key: string): boolean {
  if (pattern === "*") return !key.startsWith("context.");
  return pattern.endsWith(".*") ? key.startsWith(pattern.slice(0, -1)) : pattern === key;
}

export function coveredBy(patterns: readonly string[], facts: readonly Fact[]): Fact[] {
  return facts.filter(({ key }) => patterns.some((pattern) => covers(pattern, key)));
}
