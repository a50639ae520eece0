import { RefusedError } from "../contracts/errors.js";
import type { Escalation } from "../contracts/escalation.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import type { Workflow } from "../contracts/workflow.js";
import { raisedIn } from "../ledger/events.js";
import { lapsesIn } from "../nodes/human/lapses.js";
import { mayBeUnannounced, UNANNOUNCED } from "./announcer.js";
import { isToBeCancelled, stopIfCancelled, watchForCancellation } from "./cancellation.js";
import { asRunOf } from "./enclosing-run.js";
import { GoneError, type Host } from "./host.js";
import { refreshListing } from "./listing.js";
import { refuseIfNewer, restingStateOf } from "./resting-state.js";
import type { WaitingRequest } from "./storage/request-table.js";
import type { RestingState, StoredSession } from "./storage/session-table.js";
import type { RunOptions } from "./stream.js";
import { eventsOfRequest, takeRequest } from "./take-request.js";
import { refreshTally } from "./tally.js";
import type { Thread } from "./thread.js";

/** A tally and a listing read the whole ledger. With more events than this, they are left for whoever next asks for them. */
const TALLIED_AT_ONCE = 500;

export interface RunnerOptions extends RunOptions {
  /** The caller's own request. Those that came after it are left to their own callers. */
  requestId?: string;
  /** How long to wait for another runner to finish. Default: the storage's. */
  waitMs?: number;
  /** Announces all the session's questions, and not only the new ones. */
  announceAll?: boolean;
  /** Refuses a session that paused under a newer version of its workflow, in place of asking afresh. */
  leaveNewer?: boolean;
}

/**
 * Runs a session once, under its lock. Every runner finishes what a crash left undone, takes
 * the stored requests in order and checks the deadlines, so that any runner can take over from any other.
 */
export class Runner {
  /** Every event that was stored under this runner. */
  private readonly events: LedgerEvent[] = [];
  /** The events that its caller is told of, which leave out those of other callers' requests. */
  readonly callerEvents: LedgerEvent[] = [];
  private workflow: Workflow | undefined;
  /** The id of the request that is being taken. */
  private taking: string | undefined;
  /** Its caller's request ran here from its start, so the caller has missed none of its events. */
  private hasRunOwn = false;
  /** A runner before it may have left questions unannounced. */
  private mayHaveUnannounced = false;
  /** The questions to announce, and the resting state to store afterwards. */
  private toAnnounce: { questions: Escalation[]; rest: RestingState } | undefined;

  constructor(
    private readonly host: Host,
    private readonly sessionId: string,
    private readonly options: RunnerOptions,
  ) {}

  async run(): Promise<Thread> {
    const cancel = new AbortController();
    try {
      return await this.underLock(cancel);
    } catch (error) {
      if (!cancel.signal.aborted) throw error;
      // The session is ended under a new lock, whose fence keeps out whatever the aborted run was still writing.
      return await this.underLock(new AbortController());
    } finally {
      await this.announce();
    }
  }

  /** If the connection or the lock is lost, it starts over from what is stored. */
  private underLock(cancel: AbortController): Promise<Thread> {
    const { storage, listeners } = this.host;
    const { signal, waitMs } = this.options;
    const work = () => {
      listeners.set(this.sessionId, this.hear);
      return asRunOf(storage, this.sessionId, () => this.work(cancel)).finally(() =>
        listeners.delete(this.sessionId),
      );
    };
    const wait = { signal, ...(waitMs !== undefined && { waitMs }) };
    return storage.reconnecting(() => storage.withSession(this.sessionId, work, wait), signal);
  }

  private async work(cancel: AbortController): Promise<Thread> {
    const { host, sessionId, options } = this;
    const { sessions, requests } = host.storage;
    const stored = await host.find(sessionId);
    if (stored.dropped) {
      const error = new GoneError(stored);
      for (const { id } of await requests.waiting(sessionId)) await requests.finish(id, error.message);
      throw error;
    }

    const thread = host.threadOf(stored, {
      signal: options.signal,
      cancelled: cancel.signal,
      stopIfCancelled: () => stopIfCancelled(requests, sessionId, cancel),
    });
    this.workflow = thread.parts.workflow;
    await host.noteVersions(this.workflow);
    if (options.leaveNewer) await refuseIfNewer(stored, this.workflow, sessions);
    this.mayHaveUnannounced ||= mayBeUnannounced(stored);
    await sessions.begin(sessionId);
    if (await isToBeCancelled(requests, sessionId)) {
      await thread.cancel();
      await this.catchUp(thread);
    } else {
      const stopWatching = watchForCancellation(requests, sessionId, cancel);
      await this.carryOn(thread, stored).finally(stopWatching);
    }
    await this.rest(thread);
    const length = this.events.at(-1)?.sequence;
    if (length && length <= TALLIED_AT_ONCE) {
      await refreshTally(host.storage, sessionId);
      await refreshListing(host, sessionId, thread.session);
    }
    if (options.requestId && !this.hasRunOwn) await this.tellMissed(options.requestId);
    return thread;
  }

  private async carryOn(thread: Thread, { status }: StoredSession): Promise<void> {
    await thread.recover({ wasInterrupted: status === "running" });
    // An interrupted run may have begun to take a request, so none can be refused yet, and the session must stay due.
    const contextProblem = status === "running" && thread.contextProblem();
    if (contextProblem)
      throw new RefusedError(
        `${contextProblem} Its run was interrupted. Any request stays stored, so do not repeat it.`,
      );
    await this.catchUp(thread);
  }

  /** Deadlines are checked only when no request is left, since a stored decision may have come in time. */
  private async catchUp(thread: Thread): Promise<void> {
    if (await this.takeRequests(thread)) await this.followUpLapses(thread);
  }

  /** Returns whether none is left waiting. */
  private async takeRequests(thread: Thread): Promise<boolean> {
    const { requests } = this.host.storage;
    const { requestId } = this.options;
    while (true) {
      const waiting = await requests.waiting(this.sessionId);
      const [next] = waiting;
      if (!next) return true;
      if (requestId && !waiting.some(({ id }) => id === requestId)) return false;
      await this.take(next, thread);
    }
  }

  private async take(request: WaitingRequest, thread: Thread): Promise<void> {
    const { requests, ledger } = this.host.storage;
    const before = thread.session;
    this.taking = request.id;
    const { requestId, onToken } = this.options;
    thread.onToken = !requestId || requestId === request.id ? onToken : undefined;
    try {
      await requests.finish(request.id, await takeRequest(request, thread, ledger));
    } finally {
      this.taking = undefined;
      thread.onToken = undefined;
    }
    if (request.id === this.options.requestId && thread.session !== before) this.hasRunOwn = true;
  }

  private async followUpLapses(thread: Thread): Promise<void> {
    const { session, parts } = thread;
    if (!session || thread.contextProblem() || (await lapsesIn(session, parts, this.host.now())).length === 0)
      return;
    await thread.resume({ type: "vouched", resume: { type: "expiry" }, identity: "asserted" });
  }

  private async rest(thread: Thread): Promise<void> {
    const { host, options, sessionId } = this;
    const rest = restingStateOf(thread, host.now());
    const questions =
      options.announceAll || this.mayHaveUnannounced ? thread.session?.pending : raisedIn(this.events);
    this.toAnnounce = host.announcer && questions?.length ? { questions, rest } : undefined;
    await host.storage.sessions.rest(sessionId, this.toAnnounce ? { ...rest, wakeAt: UNANNOUNCED } : rest);
  }

  /** Questions are announced outside the session's lock, so that a helpdesk may decide at once. */
  private async announce(): Promise<void> {
    const { host, toAnnounce, sessionId, workflow } = this;
    if (!workflow) return;
    const questions = toAnnounce?.questions ?? raisedIn(this.events);
    const rest = await host.announcer?.announce(workflow, sessionId, questions, toAnnounce?.rest);
    if (rest) await host.storage.reconnecting(() => host.storage.sessions.reschedule(sessionId, rest));
  }

  /** Tells of what a request brought about under another runner, or before this one started over. */
  private async tellMissed(requestId: string): Promise<void> {
    const events = await this.host.storage.ledger.read(this.sessionId);
    for (const event of eventsOfRequest(events, requestId)) {
      if (!this.callerEvents.some(({ sequence }) => sequence === event.sequence)) this.tell(event);
    }
  }

  private readonly hear = (event: LedgerEvent): void => {
    this.events.push(event);
    const { requestId } = this.options;
    const isOthers = requestId && this.taking && this.taking !== requestId;
    if (!isOthers) this.tell(event);
  };

  private tell(event: LedgerEvent): void {
    this.callerEvents.push(event);
    this.options.onEvent?.(event);
  }
}
