import { describeBytes, whyOverLimit } from "../contracts/attachment.js";
import { sameValue } from "../contracts/digest.js";
import { InputError } from "../contracts/errors.js";
import { INPUT_LIMITS } from "../contracts/limits.js";
import type { Message } from "../contracts/message.js";
import { readItem, readMessage } from "./messages/read-message.js";

/** Reads a conversation in any format, and gives the history that OpenAI's form of it would give. */
export function parseMessages(values: readonly unknown[], place: string): Message[] {
  checkCount(values, place);
  return withinLimits(readMessages(values, place), place);
}

/** Reads messages that enter a session, and also checks their attachments. A log may hold attachments of any size. */
export function parseNewMessages(values: readonly unknown[], place: string): Message[] {
  const messages = parseMessages(values, place);
  const excess = messages.map(({ attachments }) => whyOverLimit(attachments)).find(Boolean);
  if (excess) throw new InputError(`${place} has ${excess} for each message.`);
  if (!messages.every(bytesMatchAttachments))
    throw new InputError(`${place} has bytes that its attachments do not describe.`);
  return messages;
}

/** A message that Baton wrote out keeps its references beside its bytes, and a caller may have changed either. */
function bytesMatchAttachments({ attachments = [], unstored = {} }: Message): boolean {
  return Object.entries(unstored).every(([hash, data]) => {
    const named = attachments.find((each) => each.hash === hash);
    return sameValue(named, { ...named, ...describeBytes(Buffer.from(data, "base64")) });
  });
}

/** Reads a piece of a conversation, which may be empty. */
export function readMessages(values: readonly unknown[], place: string): Message[] {
  const messages: Message[] = [];
  for (const [index, value] of values.entries()) {
    const at = `${place}, message ${index + 1}`;
    const item = refusingDepth(at, () => readItem(value, at));
    for (const message of item ?? refusingDepth(at, () => readMessage(value, at))) {
      const last = messages.at(-1);
      // The Responses API gives an item for each call, where the other formats give one message for them all.
      if (item && message.toolCalls && last?.role === "assistant") {
        last.toolCalls = [...(last.toolCalls ?? []), ...message.toolCalls];
      } else messages.push(message);
    }
  }
  return messages;
}

export function withinLimits(messages: Message[], place: string): Message[] {
  checkCount(messages, place);
  const limit = INPUT_LIMITS.charactersInConversation;
  const length = messages.reduce((sum, message) => sum + message.text.length, 0);
  if (length > limit) throw new InputError(`${place} has ${length} characters. The limit is ${limit}.`);
  return messages;
}

function checkCount({ length }: readonly unknown[], place: string): void {
  const limit = INPUT_LIMITS.messagesInConversation;
  if (length === 0) throw new InputError(`${place} has no messages.`);
  if (length > limit) throw new InputError(`${place} has ${length} messages. The limit is ${limit}.`);
}

/** JSON can be parsed to a depth at which it can no longer be walked, or written out again. */
export function refusingDepth<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof RangeError ? new InputError(`${place} is nested too deeply to read.`) : error;
  }
}
