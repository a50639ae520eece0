import { attaching } from "../contracts/attachment.js";
import type { LedgerEvent, LedgerStore } from "../contracts/ledger-event.js";
import type { Stamp } from "../contracts/request.js";
import type { Session } from "../contracts/session.js";
import { faultIn } from "../nodes/human/decide.js";
import { whySettled } from "./question.js";
import { neverStarted, notDecided, wasCancelled, whyFull } from "./refusals.js";
import type { WaitingRequest } from "./storage/request-table.js";
import type { Thread } from "./thread.js";

/**
 * Gives a stored request to its session's graph, unless a runner did so before it crashed. Returns why the
 * request was refused, or `null`.
 */
export async function takeRequest(
  { id, receivedAt, sessionId, body }: WaitingRequest,
  thread: Thread,
  ledger: LedgerStore,
): Promise<string | null> {
  if (body.type === "cancel") await thread.cancel();
  if (body.type === "cancel" || body.type === "wake") return null;
  const { session } = thread;
  const isTaken = session?.progress.lastRequest === id;
  const mark = { requestId: id, sentAt: receivedAt };
  if (body.type === "start") {
    if (session?.messages.length) return null;
    const latest = body.messages.findLast(({ role }) => role === "user");
    const marked = body.messages.map((each) => (each === latest ? { ...each, ...mark } : each));
    const refusal = session ? wasCancelled(sessionId) : thread.contextProblem(body.context);
    if (!refusal) await thread.say(marked, body.context);
    return refusal ?? null;
  }
  if (!session) return neverStarted(sessionId);
  const contextProblem = thread.contextProblem();
  if (contextProblem && !isTaken) return contextProblem;

  const { resume } = body;
  const trusted = { ...body, request: { id, receivedAt } };
  if (resume.type === "message") {
    if (isTaken) return null;
    if (session.ledger.phase === "cancelled") return wasCancelled(sessionId);
    const characters = session.messages.reduce((sum, { text }) => sum + text.length, resume.text.length);
    const full = whyFull(sessionId, session.messages.length + 1, characters);
    if (full) return full;
    const message = {
      role: "user",
      text: resume.text,
      ...mark,
      sentAt: resume.sentAt,
      ...attaching(body.attachments),
    } as const;
    await (session.pending.length > 0 ? thread.resume(trusted) : thread.say([message]));
    return null;
  }

  if (!isTaken && isPending(session, resume.escalationId)) {
    // The workflow may have changed since the request was checked.
    const fault = faultIn(resume, session, thread.parts.workflow);
    if (fault) return notDecided(fault);
    await thread.resume(trusted);
  }
  const events = await ledger.read(sessionId);
  const event = events.find((each) => requestOf(each)?.id === id);
  if (event?.type === "decision.refused") return notDecided(event.payload.why);
  return event ? null : whySettled(events, resume.escalationId);
}

function isPending({ pending }: Session, escalationId: string): boolean {
  return pending.some(({ id }) => id === escalationId);
}

function requestOf({ payload }: LedgerEvent): Stamp | undefined {
  return payload && "request" in payload ? payload.request : undefined;
}

/** The events that one request brought about, whichever runner took it. */
export function eventsOfRequest(events: readonly LedgerEvent[], requestId: string): LedgerEvent[] {
  let current: string | undefined;
  return events.filter((event) => {
    current = requestOf(event)?.id ?? current;
    return current === requestId;
  });
}
