import { z } from "zod";
import { Approver, Identity } from "./approver.js";
import type { Attachment } from "./attachment.js";
import { Resume } from "./decision.js";
import { Time } from "./time.js";

/** A start, a message or a decision is stored before it is acted on. This names it, and says when. */
export const Stamp = z.object({ id: z.string(), receivedAt: Time });
export type Stamp = z.infer<typeof Stamp>;

/** A resume value with what the runtime vouches for. No other host's caller may send one. */
export const TrustedResume = z.strictObject({
  type: z.literal("vouched"),
  resume: Resume,
  /** Those of a message, which the mailbox has checked and stored. Each pause would store a fuller schema. */
  attachments: (z.unknown() as z.ZodType<Attachment[]>).optional(),
  request: Stamp.optional(),
  identity: Identity.default("asserted"),
  approver: Approver.optional(),
  /** Why it is beyond the approver's authority, if they have been told so already. That stands. */
  refusal: z.string().optional(),
});
export type TrustedResume = z.infer<typeof TrustedResume>;
