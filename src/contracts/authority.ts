import { z } from "zod";

/** What the receiver of one handoff may do, each thing by name. Only code and people grant it. */
export const Authority = z.object({
  policyVersion: z.string(),
  workflowVersion: z.int(),
  /** Tools to call and artifacts to open. */
  read: z.array(z.string()),
  /** For a role, the effects that it may propose. For a person, the escalation to settle. */
  decide: z.array(z.string()),
  /** Effects to set off. Only a person is ever granted this. */
  execute: z.array(z.string()),
  /** Drafts to write, and for a person the effect whose arguments may be changed. */
  edit: z.array(z.string()),
});
export type Authority = z.infer<typeof Authority>;

/** One more authority, which a person grants to a role for one handoff. */
export const Grant = z.strictObject({ kind: z.enum(["read", "decide", "edit"]), name: z.string() });
export type Grant = z.infer<typeof Grant>;
