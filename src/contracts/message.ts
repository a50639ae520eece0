import { z } from "zod";
import { Attachment } from "./attachment.js";
import { Time } from "./time.js";

export const ToolCall = z.object({
  id: z.string(),
  name: z.string(),
  /** The arguments as they were recorded: usually JSON, but a log may hold anything. */
  args: z.string(),
});
export type ToolCall = z.infer<typeof ToolCall>;

/** A message of the history, whichever format it came in. */
export const Message = z.object({
  role: z.enum(["system", "user", "assistant", "tool"]),
  text: z.string(),
  attachments: z.array(Attachment).optional(),
  /** The bytes of its attachments, in base64 by hash, until the runtime has stored them. */
  unstored: z.record(z.string(), z.string()).optional(),
  toolCalls: z.array(ToolCall).optional(),
  /** On a tool's message: the call that it answers, and the tool's name if the log gives it. */
  toolCallId: z.string().optional(),
  toolName: z.string().optional(),
  /** On a reply of Baton's: the id under which its tokens were streamed. */
  id: z.string().optional(),
  /** On a user's message: when it was sent, which may be before the reply that it follows was given. */
  sentAt: Time.optional(),
  /** On a user's message: the stored request that brought it. */
  requestId: z.string().optional(),
});
export type Message = z.infer<typeof Message>;

/** History only grows, so a message is known by its place in it. */
export function messageId(index: number): string {
  return `m${index + 1}`;
}

export function messageIndex(id: string): number {
  return Number(/^m(\d+)$/.exec(id)?.[1]) - 1;
}

/** A tool as a model is told of it: the inner part of an OpenAI function definition. */
export const ToolSpec = z.object({
  name: z.string().min(1),
  description: z.string().default(""),
  parameters: z.record(z.string(), z.unknown()).default({ type: "object", properties: {} }),
});
export type ToolSpec = z.infer<typeof ToolSpec>;
