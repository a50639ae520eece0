import { randomUUID } from "node:crypto";
import type { Callbacks } from "@langchain/core/callbacks/manager";
import type { BaseCheckpointSaver } from "@langchain/langgraph";
import { InputError, RefusedError } from "../contracts/errors.js";
import type { Escalation } from "../contracts/escalation.js";
import type { LedgerEvent, LedgerHead } from "../contracts/ledger-event.js";
import type { Session } from "../contracts/session.js";
import type { Time } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";
import { createGraph, type Graph } from "../graph/graph.js";
import { type GraphOptions, partsOf, UNDER_RUNTIME } from "../graph/options.js";
import type { Parts } from "../nodes/step.js";
import { Announcer } from "./announcer.js";
import { versionKeyOf } from "./resting-state.js";
import type { StoredSession } from "./storage/session-table.js";
import type { Storage } from "./storage/storage.js";
import { type Signals, Thread } from "./thread.js";

export interface HostOptions extends Pick<GraphOptions, "models" | "policy" | "clock" | "store"> {
  workflows: readonly Workflow[];
  storage: Storage;
  /** LangChain's callbacks, such as a tracer. They see one trace for each message or decision. */
  callbacks?: Callbacks;
  /** Told of each new event once it is stored. */
  onEvent?(event: LedgerEvent): void;
  /**
   * Told of each new question for staff once its run has stopped, so that it can be sent to a helpdesk, which
   * answers through `decide`. It may be told of one again, as after a crash or by `resume`.
   */
  onEscalation?(item: Escalation & { sessionId: string }): unknown;
}

/** Holds a graph for each workflow, on one storage, and finds a session's thread in it. */
export class Host {
  readonly storage: Storage;
  readonly announcer: Announcer | undefined;
  /** Each running session has one listener, since its lock lets only one call run at a time. */
  readonly listeners = new Map<string, (event: LedgerEvent) => void>();
  private readonly graphOptions: GraphOptions & { [UNDER_RUNTIME]: true };
  private readonly graphs = new Map<Workflow, Graph>();
  private readonly noted = new Set<Workflow>();

  constructor(private readonly options: HostOptions) {
    const { storage, models, policy, clock, store } = options;
    const checkpointer = copyingEvents(storage.checkpointer, this.copy);
    this.storage = storage;
    this.announcer = options.onEscalation && new Announcer(options.onEscalation.bind(options));
    this.graphOptions = {
      models,
      policy,
      clock,
      store,
      checkpointer,
      claims: storage.claims,
      attachments: storage.attachments,
      [UNDER_RUNTIME]: true,
    };
  }

  now(): Time {
    return (this.options.clock?.() ?? new Date()).toISOString();
  }

  partsFor(workflowName: string): Parts {
    return partsOf(findWorkflow(this.options.workflows, workflowName), this.graphOptions);
  }

  async find(sessionId: string): Promise<StoredSession> {
    const stored = await this.storage.sessions.find(sessionId);
    if (!stored) throw new InputError(`There is no session ${sessionId}.`);
    return stored;
  }

  async findByQuestion(escalationId: string): Promise<StoredSession> {
    const sessionId = await this.storage.escalations.sessionOf(escalationId);
    if (sessionId) return this.find(sessionId);
    throw new InputError(`No question has the id ${escalationId}. The inbox lists those that wait.`);
  }

  /** How many messages a session had when it last read or wrote one. This does not load its history. */
  async messagesIn(sessionId: string): Promise<number> {
    const saved = await this.storage.checkpointer.getTuple({ configurable: { thread_id: sessionId } });
    return (saved?.checkpoint.channel_values.progress as Session["progress"] | undefined)?.heard ?? 0;
  }

  /** Stores a request that has no content, and whose answer nobody reads. */
  async ask(sessionId: string, type: "cancel" | "wake", id: string = randomUUID()): Promise<void> {
    const request = { id, sessionId, receivedAt: this.now(), slot: null, refusal: null, body: { type } };
    await this.storage.reconnecting(() => this.storage.requests.add(request));
  }

  /** Records, once, that this version of a workflow and its policy has run. */
  async noteVersions(workflow: Workflow): Promise<void> {
    if (!this.noted.has(workflow))
      await this.storage.sessions.noteVersions(workflow.name, versionKeyOf(workflow));
    this.noted.add(workflow);
  }

  threadOf(
    { id, workflow: name, head }: Pick<StoredSession, "id" | "workflow" | "head">,
    signals: Signals = {},
  ): Thread {
    const parts = this.partsFor(name);
    const graph = this.graphs.get(parts.workflow) ?? createGraph(parts.workflow, this.graphOptions);
    this.graphs.set(parts.workflow, graph);
    const { callbacks } = this.options;
    return new Thread(id, graph, parts, {
      ...signals,
      callbacks,
      // A session comes to rest only once its events have been copied.
      copy: (events) => this.copy(events.at(-1)?.hash === head ? [] : events),
      wake: () => this.ask(id, "wake"),
    });
  }

  private readonly copy = async (events: readonly LedgerEvent[]): Promise<void> => {
    for (const event of await this.storage.ledger.append(events)) {
      this.options.onEvent?.(event);
      this.listeners.get(event.sessionId)?.(event);
    }
  };
}

export function findWorkflow(workflows: readonly Workflow[], name: string): Workflow {
  const workflow = workflows.find((each) => each.name === name);
  if (workflow) return workflow;
  throw new InputError(
    `There is no workflow "${name}". There are: ${workflows.map((each) => each.name).join(", ") || "none"}.`,
  );
}

/** The session's checkpoints were dropped, so it cannot go on. */
export class GoneError extends RefusedError {
  constructor({ id, dropped }: StoredSession) {
    super(`Session ${id} was ${dropped}, and only its ledger is left. Start a new session.`);
  }
}

/**
 * Wraps the checkpointer so that it passes on each step's events once its checkpoint is stored. The next step waits for
 * both, so a crash can leave only the last checkpoint's events uncopied, and those are in that checkpoint.
 */
export function copyingEvents(
  checkpointer: BaseCheckpointSaver,
  copy: (events: readonly LedgerEvent[]) => Promise<unknown>,
): BaseCheckpointSaver {
  const put: BaseCheckpointSaver["put"] = async (config, checkpoint, metadata, newVersions) => {
    const stored = await checkpointer.put(config, checkpoint, metadata, newVersions);
    // A role may be a graph of its own, whose checkpoints have a namespace and hold no ledger.
    const isOurs = !config.configurable?.checkpoint_ns && "ledger" in newVersions;
    if (isOurs) await copy((checkpoint.channel_values.ledger as LedgerHead).tail);
    return stored;
  };
  return Object.assign(Object.create(checkpointer), { put });
}
