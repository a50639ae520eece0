import type { z } from "zod";
import type { Approver } from "../contracts/approver.js";
import type { Verdict } from "../contracts/context-policy.js";
import type { Decision } from "../contracts/decision.js";
import { InputError, parseInput, RefusedError } from "../contracts/errors.js";
import { Duration, milliseconds } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";
import { closingOf, readable } from "../ledger/events.js";
import { type Audit, audit } from "./audit.js";
import { cancelRoles } from "./cancel-roles.js";
import { cancellationOf } from "./cancellation.js";
import { enclosingRun, waitForOwnRun } from "./enclosing-run.js";
import { GoneError, Host, type HostOptions } from "./host.js";
import { type InboxItem, readQuestions } from "./inbox.js";
import { allLeftOut } from "./left-out.js";
import { EMPTY_LISTING, type Listing, refreshStaleListings } from "./listing.js";
import { Mailbox, type Receipt, type SendOptions, type Start, type UserContent } from "./mailbox.js";
import { InboxQuery, SessionQuery } from "./queries.js";
import { whySettled } from "./question.js";
import { describeUnverified, readVerified, type Unverified } from "./read-verified.js";
import { neverStarted, QuestionClosedError } from "./refusals.js";
import { forget, prune } from "./retention.js";
import { type RunResult, runResultOf } from "./run-result.js";
import { Runner, type RunnerOptions } from "./runner.js";
import type { Page } from "./storage/database.js";
import { BusyError, LOCK_WAIT_MS } from "./storage/locks.js";
import type { RunOptions } from "./stream.js";
import {
  type QuestionView,
  type SessionSummary,
  type SessionView,
  summaryOf,
  viewQuestion,
  viewSession,
} from "./views.js";

export interface RuntimeOptions extends HostOptions {
  /** Who may decide under an asserted name, and what. With none, any name may decide anything. */
  approvers?: readonly Approver[];
}

export type { InboxItem };
export type UrgentItem = InboxItem & { workflow: string; claimedBy: string | null } & Pick<
    Listing,
    "subject" | "context"
  >;
export type ListedSession = SessionSummary & Listing;

/** The one API that starts, resumes and reads sessions. A call that runs one returns when it is done or waiting. */
export class Runtime {
  readonly workflows: readonly Workflow[];
  /** Stores a start, a message, a decision or a claim, and leaves it for `take` or a worker. */
  readonly mailbox: Mailbox;
  readonly store: RuntimeOptions["store"];
  private readonly host: Host;

  constructor(options: RuntimeOptions) {
    this.workflows = options.workflows;
    this.store = options.store;
    this.host = new Host(options);
    this.mailbox = new Mailbox(this.host, options.approvers);
  }

  async start(workflowName: string, start: Start, options: RunOptions = {}): Promise<RunResult> {
    options.signal?.throwIfAborted();
    return this.take(await this.mailbox.start(workflowName, start), options);
  }

  /** Adds the user's next message, after any that came before it. What waits for staff goes on waiting. */
  async send(
    sessionId: string,
    content: UserContent,
    options: RunOptions & SendOptions = {},
  ): Promise<RunResult> {
    options.signal?.throwIfAborted();
    const { sentAt = this.host.now(), idempotencyKey } = options;
    await this.waitUntilFree(sessionId, options.signal);
    return this.take(await this.mailbox.send(sessionId, content, { sentAt, idempotencyKey }), options);
  }

  /** Pass `approver` only if you have authenticated them. Without one, the name in `by` is taken on trust. */
  async decide(decision: Decision, options: RunOptions & { approver?: Approver } = {}): Promise<RunResult> {
    options.signal?.throwIfAborted();
    const { escalations, lockWaitMs } = this.host.storage;
    const mayWait = enclosingRun() || lockWaitMs !== undefined;
    const asked = mayWait && (await escalations.sessionOf(decision?.escalationId));
    if (asked) await this.waitUntilFree(asked, options.signal);
    const receipt = await this.mailbox.decide(decision, options.approver).catch(async (error) => {
      if (!(error instanceof QuestionClosedError)) throw error;
      // The winner may have crashed, or a lapsed question have still to be asked again.
      await this.work(error.sessionId, { waitMs: 0 }).catch((failure) => {
        if (!(failure instanceof RefusedError)) throw failure;
        error.message += ` ${failure.message}`;
      });
      const events = await this.host.storage.ledger.read(error.sessionId);
      const { escalationId: id } = decision;
      throw closingOf(events, id) ? new QuestionClosedError(whySettled(events, id), error.sessionId) : error;
    });
    return this.take(receipt, options);
  }

  /**
   * Runs a session until a stored request has been taken, here or by another runner. If the run fails, or the
   * error says so, the request is still stored, and the error has its `sessionId`: resume that, and do not ask again.
   */
  async take(
    { sessionId, requestId }: Receipt,
    { signal, onEvent, onToken }: RunOptions = {},
  ): Promise<RunResult> {
    const { storage } = this.host;
    // The runner that a call from inside a run waits for may be waiting for that run.
    const waitMs = enclosingRun() ? (storage.lockWaitMs ?? LOCK_WAIT_MS) : Number.POSITIVE_INFINITY;
    const result = await this.run(sessionId, { signal, onEvent, onToken, requestId, waitMs }).catch(
      (error) => {
        if (error instanceof BusyError) {
          error.message = `Session ${sessionId} is busy with another runner. The request is stored, so do not repeat it: resume the session.`;
        }
        throw error instanceof Error ? Object.assign(error, { sessionId }) : error;
      },
    );
    const request = await storage.reconnecting(() => storage.requests.find(requestId));
    if (request?.refusal) throw new RefusedError(request.refusal);
    return result;
  }

  /** Carries on after a crash, takes what is stored for the session and looks at its deadlines. */
  async resume(sessionId: string, { signal, onEvent, onToken }: RunOptions = {}): Promise<RunResult> {
    await waitForOwnRun(this.host.storage, sessionId, signal);
    return this.run(sessionId, { signal, onEvent, onToken, announceAll: true });
  }

  /**
   * Resumes a session for a worker. It returns nothing if the session is busy or gone, and refuses one that paused under a
   * newer version of its workflow.
   */
  async work(
    sessionId: string,
    { signal, onEvent, onToken, waitMs }: RunOptions & Pick<RunnerOptions, "waitMs"> = {},
  ): Promise<RunResult | undefined> {
    try {
      return await this.run(sessionId, { signal, onEvent, onToken, waitMs, leaveNewer: true });
    } catch (error) {
      if (error instanceof BusyError || error instanceof GoneError) return undefined;
      throw error;
    }
  }

  /** Stops a session for good, in whichever process it runs. Staff are asked about any effect that is left in doubt. */
  async cancel(sessionId: string): Promise<RunResult> {
    await waitForOwnRun(this.host.storage, sessionId);
    await this.host.find(sessionId);
    await this.host.ask(sessionId, "cancel", cancellationOf(sessionId));
    const result = await this.run(sessionId, {}).catch((error) => {
      if (!(error instanceof BusyError)) throw error;
      throw new BusyError(
        `The runner of session ${sessionId} has not stopped yet. The cancellation is stored for it or the next. Cancel again to see it through.`,
      );
    });
    await cancelRoles(this.host, sessionId);
    return result;
  }

  read(sessionId: string): Promise<SessionView> {
    return viewSession(this.host, sessionId);
  }

  async list(given: z.input<typeof SessionQuery> = {}): Promise<Page<ListedSession>> {
    const query = parseInput(SessionQuery, given, "The query");
    if (query.q !== undefined) await refreshStaleListings(this.host, this.workflows);
    const { items, total } = await this.host.storage.sessions.list(query);
    const listingOf = await this.listings(items.map(({ id }) => id));
    return { items: items.map((stored) => ({ ...summaryOf(stored), ...listingOf(stored.id) })), total };
  }

  /** All that waits for a person, oldest first. A session whose ledger does not verify is left out, with a warning. */
  async inbox(): Promise<InboxItem[]> {
    const { storage } = this.host;
    const { questions, unverified } = await readQuestions(storage, await storage.escalations.open());
    for (const each of unverified) process.emitWarning(describeUnverified(each));
    return questions.map(({ item }) => item);
  }

  /** One page of what waits for a person, by deadline and then by risk. */
  async urgent(
    given: z.input<typeof InboxQuery> = {},
  ): Promise<Page<UrgentItem> & { unverified: Unverified[] }> {
    const { storage } = this.host;
    const query = parseInput(InboxQuery, given, "The query");
    if (query.q !== undefined) await refreshStaleListings(this.host, this.workflows);
    const { items: rows, total } = await storage.escalations.urgent(query);
    const { questions, unverified } = await readQuestions(storage, rows);
    const listingOf = await this.listings(rows.map(({ sessionId }) => sessionId));
    const items = questions.map(({ item, row }) => {
      const { subject, context } = listingOf(row.sessionId);
      return { ...item, ...row, subject, context };
    });
    return { items, total, unverified };
  }

  /** All that stayed out of a handoff's packet, or nothing if that packet can no longer be compiled as it was. */
  async leftOut(sessionId: string, handoffId: string): Promise<Verdict[] | undefined> {
    const { events } = await readVerified(this.host.storage, sessionId);
    const sent = readable(events, "handoff.sent").find((event) => event.handoffId === handoffId);
    return sent && allLeftOut(this.host, sent);
  }

  question(escalationId: string): Promise<QuestionView> {
    return viewQuestion(this.host, escalationId);
  }

  async audit(sessionId: string): Promise<Audit> {
    await this.host.find(sessionId);
    return audit(this.host.storage, sessionId);
  }

  /** Drops the checkpoints of sessions that finished longer ago than `age`, and returns their ids. Ledgers stay. */
  async prune(age: Duration): Promise<string[]> {
    const time = Date.parse(this.host.now()) - milliseconds(parseInput(Duration, age, "The age"));
    // A session can be indexed by the user's words only while it has them.
    await refreshStaleListings(this.host, this.workflows);
    return prune(this.host.storage, new Date(Math.max(time, 0)).toISOString());
  }

  /** Ends a session and erases its content. Its chain still verifies. */
  async forget(sessionId: string): Promise<void> {
    await waitForOwnRun(this.host.storage, sessionId);
    await this.host.find(sessionId);
    await forget(this.host.storage, sessionId, this.host.now());
  }

  private async listings(sessionIds: string[]): Promise<(sessionId: string) => Listing> {
    await refreshStaleListings(this.host, this.workflows, sessionIds);
    const listings = await this.host.storage.listings.read(sessionIds);
    return (sessionId) => listings.get(sessionId) ?? EMPTY_LISTING;
  }

  /** A wait that has a limit comes before the request is stored, so that a caller who is refused can try again. */
  private async waitUntilFree(sessionId: string, signal?: AbortSignal): Promise<void> {
    const { storage } = this.host;
    await waitForOwnRun(storage, sessionId, signal);
    if (storage.lockWaitMs === undefined) return;
    await this.host.find(sessionId);
    await storage.withSession(sessionId, async () => {}, { signal, waitMs: storage.lockWaitMs });
  }

  private async run(sessionId: string, options: RunnerOptions): Promise<RunResult> {
    await this.host.storage.reconnecting(() => this.host.find(sessionId), options.signal);
    const runner = new Runner(this.host, sessionId, options);
    const { session, parts } = await runner.run();
    if (!session) throw new InputError(neverStarted(sessionId));
    return runResultOf(sessionId, session, runner.callerEvents, parts.models);
  }
}
