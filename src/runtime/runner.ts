import { RefusedError } from "../contracts/errors.js";
import type { Escalation } from "../contracts/escalation.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import { raisedIn } from "../ledger/events.js";
import { lapsesIn } from "../nodes/human/lapses.js";
import { mayBeUnannounced, UNANNOUNCED } from "./announcer.js";
import { asRunOf } from "./enclosing-run.js";
import { GoneError, type Host } from "./host.js";
import { refuseIfNewer, restingStateOf } from "./resting-state.js";
import type { WaitingRequest } from "./storage/request-table.js";
import type { RestingState } from "./storage/session-table.js";
import type { RunOptions } from "./stream.js";
import { eventsOfRequest, takeRequest } from "./take-request.js";
import { refreshTally } from "./tally.js";
import type { Thread } from "./thread.js";

/** A tally reads the whole ledger. One with more events than this is left for the next query of the metrics. */
const TALLIED_AT_ONCE = 500;

export interface RunnerOptions extends RunOptions {
  /** The caller's own request. Those that came after it are left to their own callers. */
  requestId?: string;
  /** Stops the session, in place of carrying it on. */
  cancel?: boolean;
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

  /** If the connection or the lock is lost, it starts over from what is stored. */
  async run(): Promise<Thread> {
    const { storage, listeners } = this.host;
    const { signal, waitMs } = this.options;
    const work = () => {
      listeners.set(this.sessionId, this.hear);
      return asRunOf(storage, this.sessionId, () => this.work()).finally(() =>
        listeners.delete(this.sessionId),
      );
    };
    const wait = { signal, ...(waitMs !== undefined && { waitMs }) };
    try {
      return await storage.reconnecting(() => storage.withSession(this.sessionId, work, wait), signal);
    } finally {
      await this.announce();
    }
  }

  private async work(): Promise<Thread> {
    const { host, sessionId, options } = this;
    const { sessions, requests } = host.storage;
    const stored = await host.find(sessionId);
    if (stored.dropped) {
      const error = new GoneError(stored);
      for (const { id } of await requests.waiting(sessionId)) await requests.finish(id, error.message);
      throw error;
    }

    const thread = host.threadOf(stored, options.signal);
    if (options.leaveNewer) refuseIfNewer(stored, thread.parts.workflow);
    this.mayHaveUnannounced ||= mayBeUnannounced(stored);
    await sessions.begin(sessionId);
    await (options.cancel
      ? thread.cancel()
      : thread.recover({ wasInterrupted: stored.status === "running" }));
    // An interrupted run may have begun to take a request, so none can be refused yet, and the session must stay due.
    const contextProblem = stored.status === "running" && !options.cancel && thread.contextProblem();
    if (contextProblem)
      throw new RefusedError(
        `${contextProblem} Its run was interrupted. Any request stays stored, so do not repeat it.`,
      );
    // Deadlines are checked only when no request is left, since a stored decision may have come in time.
    if (await this.takeRequests(thread)) await this.followUpLapses(thread);
    await this.rest(thread);
    const length = this.events.at(-1)?.sequence;
    if (length && length <= TALLIED_AT_ONCE) await refreshTally(host.storage, sessionId);
    if (options.requestId && !this.hasRunOwn) await this.tellMissed(options.requestId);
    return thread;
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
    const { host, toAnnounce, sessionId } = this;
    const questions = toAnnounce?.questions ?? raisedIn(this.events);
    const rest = await host.announcer?.announce(sessionId, questions, toAnnounce?.rest);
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
