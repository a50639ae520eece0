import { randomUUID } from "node:crypto";
import type { BaseMessage } from "@langchain/core/messages";
import { type Artifact, createArtifact } from "../contracts/artifact.js";
import { digest } from "../contracts/digest.js";
import type { Fact } from "../contracts/fact.js";
import { type Message, messageId } from "../contracts/message.js";
import { parseMessage } from "../contracts/parse-message.js";
import type { Session, Update } from "../contracts/session.js";
import { remembered } from "../packets/remembered.js";

// Baton knows a message by its place in the history. LangGraph lets a caller remove one, or replace it by its id. So the
// session records which message has which place, and a removed one leaves a gap that moves no other.

const GAP: Message = { role: "system", text: "" };

/** Every node reads the whole history, and the packet compiler remembers its work on a message by its identity. */
const known = new WeakMap<BaseMessage, Message>();

function read(stored: BaseMessage, index: number): Message {
  const message = known.get(stored) ?? parseMessage(stored, `Message ${index + 1}`);
  known.set(stored, message);
  return message;
}

const digestOf = remembered(({ role, text, toolCalls, attachments }: Message) =>
  digest([role, text, toolCalls ?? null, attachments ?? null]).slice(0, 16),
);

/** Each place with the message that it holds now, and the digest that was last recorded for it. New messages come last. */
function arrange({ places }: Pick<Session, "places">, stored: readonly BaseMessage[]) {
  const recorded = new Map(places.map((each) => [each.id, each.digest]));
  const present = new Map(stored.map((each, index) => [each.id ?? `${index}`, read(each, index)]));
  return [...new Set([...recorded.keys(), ...present.keys()])].map((id) => {
    const message = present.get(id) ?? GAP;
    return {
      id,
      message,
      isNew: !recorded.has(id),
      isRevised: recorded.has(id) && recorded.get(id) !== digestOf(message),
    };
  });
}

/** The session with its messages in their places, and without what it drew from words that have since been taken out. */
export function withHistory(session: Omit<Session, "messages">, stored: readonly BaseMessage[]): Session {
  if (session.places.length === 0) return { ...session, messages: stored.map(read) };
  const arranged = arrange(session, stored);
  const messages = arranged.map(({ message }) => message);
  const original = new Map(session.places.toReversed().map((each) => [each.id, each.digest]));
  const changed = new Map(
    arranged.flatMap(({ id, message, isNew }, at) =>
      isNew || original.get(id) === digestOf(message) ? [] : [[messageId(at), message]],
    ),
  );
  if (changed.size === 0) return { ...session, messages };

  const outdated = new Set<string>();
  const artifacts = session.artifacts.map((artifact): Artifact => {
    const message = artifact.author === null ? changed.get(messageId(artifact.position)) : undefined;
    if (!message) return artifact;
    outdated.add(artifact.id);
    const { text: content, attachments } = message;
    return createArtifact({ ...artifact, content, attachments, ...(message === GAP && { args: "" }) });
  });
  const facts = session.facts.map((fact): Fact => {
    const { kind, id, quote } = fact.source;
    const isGone =
      kind === "artifact"
        ? outdated.has(id)
        : changed.has(id) && !(quote && changed.get(id)?.text.includes(quote));
    return isGone ? { ...fact, subject: null, value: null, source: { kind, id } } : fact;
  });
  // The holder's packet and tail may quote the old words, so a fresh packet is due.
  const holder = arranged.some(({ isRevised }) => isRevised) ? null : session.holder;
  return { ...session, messages, artifacts, facts, holder };
}

/** Records what has changed among the messages, and those that a node adds, which are given their ids here. */
export function place(session: Session, stored: readonly BaseMessage[], added: BaseMessage[]): Update {
  for (const message of added) if (!message.id) message._updateId(randomUUID());
  const changes = arrange(session, [...stored, ...added]).filter(
    ({ isNew, isRevised }) => isNew || isRevised,
  );
  return {
    places: changes.map(({ id, message }) => ({ id, digest: digestOf(message) })),
    ...(changes.some(({ isRevised }) => isRevised) && { holder: null }),
  };
}

/** Whether a caller has removed or replaced messages, and added none. */
export function onlyRevises(session: Session, stored: readonly BaseMessage[]): boolean {
  const hasNoNew = session.messages.length === session.progress.heard;
  return hasNoNew && session.places.length > 0 && arrange(session, stored).some(({ isRevised }) => isRevised);
}
