import { z } from "zod";
import { Message } from "./message.js";
import { Time } from "./time.js";

/** A message of a role's request, as the ledger records it. */
export const SentMessage = Message.pick({
  role: true,
  text: true,
  toolCalls: true,
  toolCallId: true,
  attachments: true,
});
export type SentMessage = z.infer<typeof SentMessage>;

/** The same as the session stores it, with a reference in place of whatever the session has already. */
export const TailMessage = SentMessage.extend({
  /** The user's message or the tool's result whose content follows `text`. */
  source: z.string().optional(),
  /** What the model's provider attached to the message and needs back, as JSON. */
  providerParts: z.string().optional(),
});
export type TailMessage = z.infer<typeof TailMessage>;

/** The role that holds the conversation, and what its packet and tail have shown it. */
export const Holder = z.object({
  role: z.string(),
  goal: z.string(),
  /** The handoff for which its packet was compiled. */
  handoffId: z.string(),
  /** A digest of the authority and the constraints that it was given then. */
  terms: z.string(),
  /** How long the session's logs were then. */
  start: z.object({ tail: z.int(), facts: z.int() }),
  /** How long they were, and when, as it last heard from the session. */
  seen: z.object({ messages: z.int(), facts: z.int(), effects: z.int(), at: Time }),
  tokens: z.object({ packet: z.int(), tail: z.int() }),
  factIds: z.array(z.string()),
  /** The artifacts and long messages that it may open. */
  readable: z.array(z.string()),
  /** Its calls to effects that have no result yet. A call that review refused has no effect. */
  openCalls: z.array(z.object({ callId: z.string(), effectId: z.string().nullable() })),
});
export type Holder = z.infer<typeof Holder>;
