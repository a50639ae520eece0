import type { EffectStatus } from "../contracts/effect.js";
import { RefusedError } from "../contracts/errors.js";
import { isObject, type Json, type JsonObject } from "../contracts/json.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import type { Message } from "../contracts/message.js";
import { knownContext, type Session } from "../contracts/session.js";
import type { Workflow } from "../contracts/workflow.js";
import { readable } from "../ledger/events.js";
import { type EffectAccount, effectsIn, withoutReplaced } from "../ledger/replay/effects.js";
import { amountOf, questionOn } from "../nodes/effects.js";
import { asMoney } from "../nodes/present-effect.js";
import { clip } from "../packets/clip.js";
import { termsOf } from "../packets/terms.js";
import type { Host } from "./host.js";
import { readVerified } from "./read-verified.js";
import { termsToIndex } from "./search-terms.js";

/** What a list says of a session, so that a person can tell it from the others. */
export interface Listing {
  /** Its main effect in the workflow's words, or else the first thing of substance that the user said. */
  subject: string | null;
  /** Who it is for: the caller's context, with what the user has proved by signing in. */
  context: JsonObject;
  /** What is or was at stake, with each amount as it stands after any edit. */
  effects: { name: string; status: EffectStatus; amount: number | null; amountText?: string }[];
  decidedBy: string[];
}

export const EMPTY_LISTING: Listing = { subject: null, context: {}, effects: [], decidedBy: [] };

type Conversation = Pick<Session, "messages" | "context" | "signedIn">;

const TOKENS_IN_SUBJECT = 40;

/** Stores a session's listing and the terms that find it. A session that was pruned has only its ledger to go by. */
export async function refreshListing(host: Host, sessionId: string, loaded?: Conversation): Promise<void> {
  const stored = await host.find(sessionId);
  const thread = host.threadOf(stored);
  const session = loaded ?? (stored.dropped ? undefined : await thread.peek());
  const { events } = await readVerified(host.storage, sessionId);
  const { listing, texts } = describe(events, session, thread.parts.workflow);
  await host.storage.listings.save(sessionId, stored.events, listing, termsToIndex([sessionId, ...texts]));
}

/** Catches up on what an upgrade, a crash or a very long session has left out, among these sessions or else among all. */
export async function refreshStaleListings(host: Host, workflows: readonly Workflow[], among?: string[]) {
  const names = workflows.map(({ name }) => name);
  for (const sessionId of await host.storage.listings.stale(names, among)) {
    // A session that cannot be loaded, such as one in a newer format, must not cost the list of all the rest.
    await refreshListing(host, sessionId).catch((error) => {
      if (!(error instanceof RefusedError)) throw error;
    });
  }
}

const saidIn = (messages: readonly Message[] = []) =>
  messages.flatMap(({ role, text }) => (role === "user" ? text : []));

/** An effect with an amount says most of what a session is about. With no effect, the user's own words have to do. */
export function subjectOf(
  effects: readonly EffectAccount[],
  messages: readonly Message[] | undefined,
  workflow?: Workflow,
) {
  const effect = effects.findLast(({ name }) => workflow?.effects.get(name)?.amount) ?? effects.at(-1);
  const definition = effect && workflow?.effects.get(effect.name);
  const said = saidIn(messages);
  const subject =
    effect && definition?.question
      ? questionOn(definition, effect.args).replace(/[?？]$/, "")
      : (said.find((text) => termsOf(text).size > 0) ?? said[0]);
  return subject ? clip(subject, TOKENS_IN_SUBJECT) : null;
}

function describe(events: readonly LedgerEvent[], session: Conversation | undefined, workflow: Workflow) {
  const proposed = effectsIn(events);
  const effects = withoutReplaced(proposed);
  const listing: Listing = {
    subject: subjectOf(effects, session?.messages, workflow),
    context: session ? knownContext(session) : {},
    effects: effects.map(({ name, status, args }) => {
      const definition = workflow.effects.get(name);
      const amount = amountOf(definition, args) ?? Number.NaN;
      if (!definition || !Number.isFinite(amount)) return { name, status, amount: null };
      return { name, status, amount, amountText: asMoney(amount, definition, args) };
    }),
    decidedBy: [...new Set(readable(events, "decision.made").map(({ actor }) => actor))],
  };
  const questions = readable(events, "escalation.raised").map(({ payload }) => payload.escalation);
  const found: Json = [
    listing.decidedBy,
    listing.subject,
    listing.context,
    listing.effects.map(({ amount }) => amount),
    proposed.map(({ name, args }) => [name, args]),
    questions.map(({ id, question }) => [id, question]),
    saidIn(session?.messages),
  ];
  return { listing, texts: textsIn(found) };
}

function textsIn(json: Json): string[] {
  if (Array.isArray(json)) return json.flatMap(textsIn);
  if (isObject(json)) return Object.values(json).flatMap(textsIn);
  return json === null ? [] : [String(json)];
}
