import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { Command } from "@langchain/langgraph";
import type { Resume } from "../contracts/decision.js";
import type { JsonObject } from "../contracts/json.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import type { Message } from "../contracts/message.js";
import { toLangChain } from "../contracts/parse-message.js";
import type { Session } from "../contracts/session.js";
import type { Graph } from "../graph/graph.js";
import { State, toSession, toUpdate } from "../graph/state.js";
import { cancel } from "../nodes/cancel.js";
import type { Parts } from "../nodes/parts.js";
import { Step } from "../nodes/step.js";

/** One session's thread in the checkpointer, driven in the ways that are safe. The caller holds its lock. */
export class Thread {
  private readonly config;

  constructor(
    sessionId: string,
    private readonly graph: Graph,
    readonly parts: Parts,
    private readonly copy: (events: readonly LedgerEvent[]) => Promise<void>,
    private readonly signal?: AbortSignal,
  ) {
    this.config = { configurable: { thread_id: sessionId }, durability: "sync" } as const;
  }

  /** Finishes what a crash left undone. New input before this would erase the writes of the last step. */
  async recover(): Promise<Session | undefined> {
    const { session, unfinished } = await this.catchUp();
    return unfinished && session?.ledger.phase !== "cancelled" ? this.run(null) : session;
  }

  async exists(): Promise<boolean> {
    return (await this.load()).session !== undefined;
  }

  say(messages: readonly Message[], context?: JsonObject): Promise<Session | undefined> {
    return this.run({ messages: messages.map(toLangChain), ...(context && { context }) });
  }

  resume(resume: Resume): Promise<Session | undefined> {
    return this.run(new Command({ resume }));
  }

  /** Writes the end of the session without running anything that was still to run. */
  async cancel(): Promise<Session | undefined> {
    const { session } = await this.catchUp();
    if (!session || session.ledger.phase === "cancelled") return session;
    const step = new Step("caller", session, this.parts, this.config);
    await cancel(step);
    await this.graph.updateState(this.config, toUpdate(step.changes()), "reply");
    return step.session;
  }

  private async run(input: Parameters<Graph["invoke"]>[0]): Promise<Session | undefined> {
    const effects: Promise<unknown>[] = [];
    const configurable = {
      ...this.config.configurable,
      onEffectStep: (step: Promise<unknown>) => effects.push(step),
    };
    try {
      // Asking for the whole state back spares loading it again, which costs a query for each step so far.
      const options = {
        ...this.config,
        configurable,
        signal: this.signal,
        outputKeys: State.getChannelKeys(),
      };
      return toSession((await this.graph.invoke(input, options)) as State);
    } finally {
      // The session's lock is not given up while an effect is under way, even on an abort.
      await Promise.allSettled(effects);
    }
  }

  /** Loads the session, and copies the events that a crash may have kept from the table. */
  private async catchUp() {
    const loaded = await this.load();
    await this.copy(loaded.session?.ledger.tail ?? []);
    return loaded;
  }

  private async load(): Promise<{ session: Session | undefined; unfinished: boolean }> {
    const { values, tasks, createdAt } = await this.graph.getState(this.config);
    return { session: createdAt ? toSession(values as State) : undefined, unfinished: tasks.length > 0 };
  }
}

/** Called from a node or a tool of some other graph, ours would take itself for that one's subgraph. */
export function outsideAnyGraph<T>(work: () => T): T {
  return AsyncLocalStorageProviderSingleton.getInstance().run(undefined, work);
}
