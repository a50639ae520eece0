import type { Message } from "@a2a-js/sdk";
import { ContentTypeNotSupportedError } from "@a2a-js/sdk/errors";
import { UserText } from "../../contracts/decision.js";
import { type Ack, Envelope, HANDOFF_VERSION } from "../../contracts/envelope.js";
import { parseInput } from "../../contracts/errors.js";
import { textOf } from "../../contracts/json.js";
import type { Time } from "../../contracts/time.js";
import { paragraphs } from "../../nodes/prompt.js";
import { oneLine } from "../../packets/one-line.js";
import { dataIn, envelopeAsText, fieldIn, textIn } from "../wire.js";

type Reading = { refusal: Ack } | { text: string; isPacket: boolean };

/**
 * Turns a caller's message into a user's words. So whatever an envelope calls confirmed is only stated here, and
 * its authority grants nothing.
 */
export function readMessage({ parts, taskId }: Message, caller: string, now: Time): Reading {
  if (parts.some(({ content }) => content?.$case === "raw" || content?.$case === "url"))
    throw new ContentTypeNotSupportedError("This agent takes text and data, and no files.");
  const reading = (text: string, isPacket = false) => ({
    text: parseInput(UserText, text, "The message"),
    isPacket,
  });
  const given = fieldIn(parts, "envelope");
  const version = Object(given).handoffVersion;
  if (version === undefined) return reading(paragraphs(textIn(parts), ...dataIn(parts).map(textOf)));
  if (version !== HANDOFF_VERSION)
    return refusal("resume_policy_understood", `handoff version ${textOf(version)}`);

  const envelope = parseInput(Envelope, given, "The envelope");
  const { ackRequiredBefore, answer, handoffId, sessionId } = envelope;
  if (ackRequiredBefore && ackRequiredBefore <= now)
    return refusal("authority_valid", `the ack was due by ${ackRequiredBefore}`);
  if (taskId && answer) return reading(answer);
  const sender = oneLine(`From ${caller}: handoff ${handoffId} of session ${sessionId}.`);
  return reading(paragraphs(sender, textIn(parts), envelopeAsText(envelope)), true);
}

function refusal(check: Extract<Ack, { accepted: false }>["check"], missing: string): Reading {
  return { refusal: { accepted: false, check, missing: [missing] } };
}
