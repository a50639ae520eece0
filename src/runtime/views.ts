import type { Escalation } from "../contracts/escalation.js";
import type { JsonObject } from "../contracts/json.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import type { Message } from "../contracts/message.js";
import { knownContext } from "../contracts/session.js";
import type { Time } from "../contracts/time.js";
import { closingOf } from "../ledger/events.js";
import { lapsesIn } from "../nodes/human/lapses.js";
import type { Host } from "./host.js";
import type { SessionStatus } from "./queries.js";
import { claimantOf, decisionSlot, raisingOf, successorOf, whoWasFirst, whySettled } from "./question.js";
import { resultOf } from "./run-result.js";
import type { StoredSession } from "./storage/session-table.js";

export interface SessionSummary
  extends Pick<StoredSession, "workflow" | "createdAt" | "updatedAt" | "dropped"> {
  sessionId: string;
  status: SessionStatus;
}

/** A session as it stands, whether or not it is running. Once it is `dropped`, the rest is empty. */
export interface SessionView extends SessionSummary {
  reply: string | null;
  result: JsonObject;
  pending: Escalation[];
  messages: Message[];
  /** The caller's context, with what the user has proved by signing in. */
  context: JsonObject;
}

export interface QuestionView {
  sessionId: string;
  workflow: string;
  /** `null` once its session is forgotten, as is `raisedAt`. */
  escalation: Escalation | null;
  raisedAt: Time | null;
  claimedBy: string | null;
  /** Who settled it and how, or why it was withdrawn. A decision that waits for a runner counts. */
  settled: string | null;
  /** Why it can no longer be decided as it was asked. It is asked afresh when its session is next touched. */
  lapsed: string | null;
  /** The id of the latest question that was asked in its place. */
  successor: string | null;
}

export function summaryOf({
  id,
  workflow,
  status,
  createdAt,
  updatedAt,
  dropped,
}: StoredSession): SessionSummary {
  return { sessionId: id, workflow, status, createdAt, updatedAt, dropped };
}

export async function viewSession(host: Host, sessionId: string): Promise<SessionView> {
  const { id } = await host.find(sessionId);
  // The session is read again after its requests, so that one which is at rest has no earlier request still to take.
  const hasRequests = (await host.storage.requests.waiting(id)).length > 0;
  const stored = await host.find(sessionId);
  const session = stored.dropped ? undefined : await host.threadOf(stored).peek();
  return {
    ...summaryOf(stored),
    ...(hasRequests && stored.status !== "running" && { status: "queued" }),
    reply: session?.turn.reply ?? null,
    result: session ? resultOf(session) : {},
    pending: session?.pending ?? [],
    messages: session?.messages ?? [],
    context: session ? knownContext(session) : {},
  };
}

export async function viewQuestion(host: Host, id: string): Promise<QuestionView> {
  const stored = await host.findByQuestion(id);
  const waiting = await host.storage.requests.waiting(stored.id);
  const events = await host.storage.ledger.read(stored.id);
  const question = questionIn({ sessionId: stored.id, workflow: stored.workflow }, events, id);
  if (question.settled) return question;

  const first = waiting.find(({ slot }) => slot === decisionSlot(id));
  const thread = host.threadOf(stored);
  const session = await thread.peek();
  const lapses = session ? await lapsesIn(session, thread.parts, host.now()) : [];
  return {
    ...question,
    settled: whoWasFirst(first) ?? null,
    lapsed: lapses.find(({ escalation }) => escalation.id === id)?.why ?? null,
  };
}

/** What the ledger alone says of a question. */
export function questionIn(
  { sessionId, workflow }: Pick<QuestionView, "sessionId" | "workflow">,
  events: readonly LedgerEvent[],
  id: string,
): QuestionView {
  const raising = raisingOf(events, id);
  return {
    sessionId,
    workflow,
    escalation: raising?.payload.escalation ?? null,
    raisedAt: raising?.at ?? null,
    claimedBy: claimantOf(events, id),
    settled: isUndecided(events, id) ? null : whySettled(events, id),
    lapsed: null,
    successor: latestInPlaceOf(events, id),
  };
}

/** A question may be asked again many times, as when nobody decides it over a weekend. */
function latestInPlaceOf(events: readonly LedgerEvent[], id: string): string | null {
  const next = successorOf(events, id)?.id;
  return next ? (latestInPlaceOf(events, next) ?? next) : null;
}

export function isUndecided(events: readonly LedgerEvent[], id: string): boolean {
  const raising = raisingOf(events, id);
  if (!raising || closingOf(events, id)) return false;
  // An erased decision or withdrawal no longer names its question, but still bears its handoff's id.
  const own = events.filter(({ handoffId }) => handoffId === raising.handoffId);
  return !own.some(({ type }) => type === "decision.made" || type === "escalation.withdrawn");
}
