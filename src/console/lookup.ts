import { HTTPException } from "hono/http-exception";
import { RefusedError } from "../contracts/errors.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import type { Workflow } from "../contracts/workflow.js";
import { raisedIn, readable } from "../ledger/events.js";
import type { Audit } from "../runtime/audit.js";
import type { Runtime } from "../runtime/runtime.js";
import type { StoredSession } from "../runtime/storage/session-table.js";
import type { Storage } from "../runtime/storage/storage.js";
import { isUndecided, type QuestionView, questionIn, type SessionView, summaryOf } from "../runtime/views.js";

/** A session's id and workflow, which are enough to check someone's authority over it, or to wake a worker for it. */
export interface SessionRef {
  sessionId: string;
  workflow: string;
}

export interface QuestionWithEvents {
  question: MaybeRetired<QuestionView>;
  events: LedgerEvent[];
}

export async function locateSession({ sessions }: Storage, sessionId: string): Promise<SessionRef> {
  const stored = await sessions.find(sessionId);
  if (stored) return { sessionId, workflow: stored.workflow };
  throw new HTTPException(404, { message: `There is no session ${sessionId}.` });
}

export async function locateQuestion(storage: Storage, id: string): Promise<SessionRef> {
  const sessionId = await storage.escalations.sessionOf(id);
  if (sessionId) return locateSession(storage, sessionId);
  throw new HTTPException(404, { message: `No question has the id ${id}.` });
}

const definitionOf = ({ workflows }: Runtime, { workflow }: SessionRef) =>
  workflows.find(({ name }) => name === workflow);

/** The workflow of a session that is to be acted on. */
export function workflowOf(runtime: Runtime, session: SessionRef): Workflow {
  const workflow = definitionOf(runtime, session);
  if (workflow) return workflow;
  throw new RefusedError(
    `Session ${session.sessionId} can only be read: ${whyRetired(session.workflow)}. Restore it to go on.`,
  );
}

export async function readSession(
  runtime: Runtime,
  { sessions }: Storage,
  session: SessionRef,
): Promise<MaybeRetired<SessionView>> {
  const { sessionId } = session;
  const retired = !definitionOf(runtime, session) && (await sessions.find(sessionId));
  return retired ? retiredSession(retired, await runtime.audit(sessionId)) : runtime.read(sessionId);
}

/** A question is shown from the ledger. If that was altered, an approver would read one thing and approve another. */
export async function verifiedQuestion(
  runtime: Runtime,
  session: SessionRef,
  id: string,
): Promise<QuestionWithEvents> {
  const { sessionId } = session;
  const { events, problem } = await runtime.audit(sessionId);
  if (problem) {
    throw new RefusedError(
      `The ledger of session ${sessionId} does not verify, so ${id} cannot be shown or decided here: ${problem}.`,
    );
  }
  const question = definitionOf(runtime, session)
    ? await runtime.question(id)
    : retiredQuestion(session, events, id);
  return { question, events };
}

/** A session is retired if its workflow was removed or renamed. No graph can load it, but its ledger can be read. */
export type MaybeRetired<View> = View & { retired?: true };

export const whyRetired = (workflow: string) => `its workflow, ${workflow}, was removed or renamed`;

function retiredSession(stored: StoredSession, { events, valid }: Audit): MaybeRetired<SessionView> {
  // An altered payload may have any shape.
  const intact = valid && !stored.dropped ? events.filter(({ payload }) => payload !== null) : [];
  return {
    ...summaryOf(stored),
    reply: readable(intact, "turn.ended").at(-1)?.payload.reply ?? null,
    result: {},
    pending: raisedIn(intact).filter(({ id }) => isUndecided(events, id)),
    messages: [],
    context: {},
    retired: true,
  };
}

function retiredQuestion(
  session: SessionRef,
  events: readonly LedgerEvent[],
  id: string,
): MaybeRetired<QuestionView> {
  const question = questionIn(session, events, id);
  return { ...question, lapsed: question.settled ? null : whyRetired(session.workflow), retired: true };
}
