import { z } from "zod";
import { Risk } from "../contracts/effect.js";
import { Escalation } from "../contracts/escalation.js";

export const SessionStatus = z.enum(["queued", "running", "waiting", "done", "failed", "cancelled"]);
export type SessionStatus = z.infer<typeof SessionStatus>;

export const FINISHED: readonly string[] = ["done", "failed", "cancelled"] satisfies SessionStatus[];

export const Day = z.iso.date("expected a day such as 2026-03-01");

export const daysInOrder = z.refine<{ since?: string; until?: string }>(
  ({ since, until }) => !since || !until || since <= until,
  "`since` is after `until`",
);

const ListQuery = z.strictObject({
  /** Words to search for. A session matches if each of them begins one of its own. */
  q: z.string().max(200, "use up to 200 characters").optional(),
  /** Default: all. */
  workflows: z.array(z.string()).optional(),
  limit: z.int().min(1).max(200).default(50),
  offset: z.int().min(0).default(0),
});

export const SessionQuery = ListQuery.extend({
  status: SessionStatus.optional(),
  /** Days in UTC, both included. A session matches if it began by `until`, and last changed on or after `since`. */
  since: Day.optional(),
  until: Day.optional(),
}).check(daysInOrder);
export type SessionQuery = z.infer<typeof SessionQuery>;

export const InboxQuery = ListQuery.extend({
  reason: Escalation.shape.reason.optional(),
  risk: Risk.optional(),
  /** A name, or `null` for the questions that nobody has claimed. */
  claimedBy: z.string().nullable().optional(),
});
export type InboxQuery = z.infer<typeof InboxQuery>;
