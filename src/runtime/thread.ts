import { addAbortListener } from "node:events";
import type { Callbacks } from "@langchain/core/callbacks/manager";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { type BaseCheckpointSaver, Command, END } from "@langchain/langgraph";
import { describeIssues } from "../contracts/errors.js";
import type { JsonObject } from "../contracts/json.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import type { Message } from "../contracts/message.js";
import { toLangChain } from "../contracts/parse-message.js";
import type { TrustedResume } from "../contracts/request.js";
import type { Session } from "../contracts/session.js";
import type { Graph } from "../graph/graph.js";
import { State, toSession, toWrites } from "../graph/state.js";
import { cancel } from "../nodes/execute.js";
import type { KeptRounds } from "../nodes/role/kept-rounds.js";
import { type Parts, stepOf } from "../nodes/step.js";
import { keptRounds, roundStore } from "./round-store.js";

export interface Signals {
  /** Stops a run, once any effect that is under way has ended. */
  signal?: AbortSignal;
  /** Stops a run at once. */
  cancelled?: AbortSignal;
  /** Throws if a cancellation is stored, which `cancelled` tells only at its next look. */
  stopIfCancelled?(): Promise<void>;
}

interface Hooks extends Signals {
  callbacks?: Callbacks;
  copy(events: readonly LedgerEvent[]): Promise<void>;
  /** Makes the session due for a runner. */
  wake(): Promise<void>;
}

/** One session's thread in the checkpointer, driven in the ways that are safe. All but `peek` need its lock. */
export class Thread {
  /** The session as it stood after the latest call, or nothing if it has no checkpoint. */
  session: Session | undefined;
  /** Told of a role's words as its model writes them. */
  onToken: ((text: string) => void) | undefined;
  private state: State | undefined;
  private readonly config;

  constructor(
    sessionId: string,
    private readonly graph: Graph,
    readonly parts: Parts,
    private readonly hooks: Hooks,
  ) {
    this.config = { configurable: { thread_id: sessionId }, durability: "sync" } as const;
  }

  async peek(): Promise<Session | undefined> {
    await outsideAnyGraph(() => this.load());
    return this.session;
  }

  /** The session as it stood at an earlier checkpoint. */
  async peekAt(checkpointId: string): Promise<Session> {
    const configurable = { ...this.config.configurable, checkpoint_id: checkpointId };
    const { values } = await outsideAnyGraph(() => this.graph.getState({ configurable }));
    return toSession(values as State, this.parts);
  }

  /** Finishes what a crash left undone. New input before this would erase the writes of the last step. */
  async recover({ wasInterrupted = true } = {}): Promise<void> {
    const unfinished = await this.catchUp();
    if (this.session?.ledger.phase === "cancelled") return this.pauseOnDoubts();
    if (this.contextProblem()) return;
    // A session that came to rest on a pause only pauses again, which is not worth a trace.
    if (unfinished && !wasInterrupted) await this.run(null, []);
    else if (unfinished)
      await this.run(null, this.hooks.callbacks, await keptRounds(this.checkpointer, this.config));
    // LangGraph drops a handoff to a role that the workflow no longer has. Review finds that it was never answered.
    else if (this.session?.tasks.some(({ status }) => status.is === "running"))
      await this.run(new Command({ goto: "review" }));
  }

  /** Why no node can run, if the workflow's schema no longer accepts the context that the caller gave. */
  contextProblem(context = this.callerContext): string | undefined {
    const { name, context: schema } = this.parts.workflow;
    const error = context && schema.safeParse(context).error;
    return (
      error &&
      `The session's context no longer fits the schema of ${name} (${describeIssues(error)}). ` +
        "Restore the schema and resume it, or start another session."
    );
  }

  say(messages: readonly Message[], context?: JsonObject): Promise<void> {
    return this.run({ messages: messages.map(toLangChain), ...(context && { context }) });
  }

  resume(resume: TrustedResume): Promise<void> {
    return this.run(new Command({ resume }));
  }

  /** Writes the end of the session without running anything that was still to run. */
  async cancel(): Promise<void> {
    await this.catchUp();
    if (!this.state) {
      // It was queued and never started, so there is no state yet to end.
      await this.graph.updateState(this.config, { context: {} }, "reply");
      await this.load();
    }
    if (!this.state || !this.session || this.session.ledger.phase === "cancelled") return;
    const step = stepOf(this.session, this.parts, this.config);
    const outcome = await cancel(step);
    const update = toWrites(this.state, step, outcome, "caller");
    // The way to the pause is in the same checkpoint as the end, so that no crash can come between them.
    const goto = outcome.pending?.length ? "human" : END;
    await this.graph.updateState(this.config, new Command({ update, goto }), "reply");
    await this.load();
    await this.pauseOnDoubts();
  }

  /** All that a cancelled session still does is to wait for staff's answers on its effects in doubt. */
  private async pauseOnDoubts(): Promise<void> {
    if (this.session?.pending.length && !this.contextProblem()) await this.run(null);
  }

  private get checkpointer() {
    return this.graph.checkpointer as BaseCheckpointSaver;
  }

  private async run(
    input: Parameters<Graph["invoke"]>[0],
    callbacks = this.hooks.callbacks,
    kept: KeptRounds[] = [],
  ): Promise<void> {
    const { signal, cancelled, stopIfCancelled, wake } = this.hooks;
    const effects: Promise<unknown>[] = [];
    const configurable = {
      ...this.config.configurable,
      onEffectStep: (step: Promise<unknown>) => effects.push(step),
      onLateOutcome: wake,
      onToken: this.onToken,
      cancelled,
      stopIfCancelled,
      roundStore: roundStore(this.checkpointer, kept),
    };
    // LangGraph never takes its listener off a signal, and a server's signal outlives any number of runs.
    const own = new AbortController();
    const links = [signal, cancelled].map(
      (each) => each && addAbortListener(each, () => own.abort(each.reason)),
    );
    try {
      // Asking for the whole state back spares loading it again.
      const options = {
        ...this.config,
        configurable,
        callbacks,
        // LangSmith and OpenInference group traces by the first key, and Langfuse by the second.
        metadata: { session_id: configurable.thread_id, langfuseSessionId: configurable.thread_id },
        signal: own.signal,
        outputKeys: State.getChannelKeys(),
      };
      this.hold((await this.graph.invoke(input, options)) as State);
    } finally {
      for (const link of links) link?.[Symbol.dispose]();
      // The session's lock is not given up while an effect is under way, even on an abort.
      await Promise.allSettled(effects);
    }
  }

  /** Until its first input is applied, a session's context is only the channel's default. */
  private get callerContext(): JsonObject | undefined {
    return this.session?.messages.length ? this.session.context : undefined;
  }

  /** Loads the session, and copies the events that a crash may have kept from the table. */
  private async catchUp(): Promise<boolean> {
    const unfinished = await this.load();
    await this.hooks.copy(this.session?.ledger.tail ?? []);
    return unfinished;
  }

  /** Returns whether any node has still to run. */
  private async load(): Promise<boolean> {
    const { values, tasks, createdAt } = await this.graph.getState(this.config);
    this.hold(createdAt ? (values as State) : undefined);
    return tasks.length > 0;
  }

  private hold(state: State | undefined): void {
    this.state = state;
    this.session = state && toSession(state, this.parts);
  }
}

/** Leaves the context of any enclosing graph, since LangGraph would otherwise run Baton's graph as its subgraph. */
export function outsideAnyGraph<T>(work: () => T): T {
  // With `undefined` for a store, Node may open no scope, and a context variable that `work` sets reaches the caller.
  return AsyncLocalStorageProviderSingleton.getInstance().run({}, work);
}
