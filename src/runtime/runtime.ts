import { randomUUID } from "node:crypto";
import { z } from "zod";
import { parseMessages } from "../contracts/conversation.js";
import { Decision, UserText } from "../contracts/decision.js";
import { InputError, messageOf, parseInput, RefusedError } from "../contracts/errors.js";
import type { Escalation } from "../contracts/escalation.js";
import { JsonObject } from "../contracts/json.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import type { Session } from "../contracts/session.js";
import type { Time } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";
import { createGraph, type Graph } from "../graph/graph.js";
import { type GraphOptions, partsOf } from "../graph/options.js";
import { closes, raisedIn } from "../ledger/closes.js";
import { tell } from "../ledger/story.js";
import { modelName } from "../models/model-name.js";
import { faultIn } from "../nodes/human/fault-in.js";
import { type Audit, audit } from "./audit.js";
import { checkModels } from "./check-models.js";
import { copyingEvents } from "./copying-events.js";
import { type RunResult, runResultOf } from "./run-result.js";
import type { Storage } from "./storage/storage.js";
import type { RunOptions } from "./stream.js";
import { outsideAnyGraph, Thread } from "./thread.js";

export interface RuntimeOptions extends Pick<GraphOptions, "models" | "policy" | "clock"> {
  workflows: readonly Workflow[];
  storage: Storage;
  /** Told of each new event once it is stored. */
  onEvent?(event: LedgerEvent): void;
  /**
   * Told of each new question for staff once its run has stopped, so that it can be sent to a helpdesk, which
   * answers through `decide`. `resume` tells of a session's questions again.
   */
  onEscalation?(item: Escalation & { sessionId: string }): unknown;
}

export interface Start {
  /** OpenAI's or LangChain's messages. */
  messages: readonly unknown[];
  /** What the caller vouches for, under the workflow's `context` schema. */
  context?: unknown;
  sessionId?: string;
}

export type InboxItem = Escalation & { sessionId: string; raisedAt: Time };

export const SessionId = z.string().regex(/^\w[\w.:-]{0,127}$/, "use up to 128 letters, digits, _ . : or -");

/** The one API that starts, resumes and reads sessions. Each call returns when the turn is done or waiting. */
export class Runtime {
  private readonly storage: Storage;
  private readonly graphOptions: GraphOptions;
  /** Who listens to each session that is running. Its lock lets only one call run at a time. */
  private readonly listeners = new Map<string, (event: LedgerEvent) => void>();
  private readonly graphs = new Map<Workflow, Graph>();

  constructor(private readonly options: RuntimeOptions) {
    const { storage, models, policy, clock } = options;
    const checkpointer = copyingEvents(storage.checkpointer, this.copy);
    this.storage = storage;
    this.graphOptions = { models, policy, clock, checkpointer, claims: storage.claims };
  }

  async start(workflowName: string, start: Start, options: RunOptions = {}): Promise<RunResult> {
    const workflow = findWorkflow(this.options.workflows, workflowName);
    const id = parseInput(SessionId, start.sessionId ?? `s-${randomUUID().slice(-12)}`, "The session id");
    const messages = parseMessages(start.messages, "The conversation");
    const context = parseInput(JsonObject, start.context ?? {}, "The context");
    parseInput(workflow.context, context, `The context of ${workflow.name}`);
    checkModels(partsOf(workflow, this.graphOptions));

    await this.storage.sessions.create({ id, workflow: workflow.name });
    return this.drive(id, options, async (thread) => {
      // A session whose first checkpoint was never written can be started again.
      if (thread.parts.workflow === workflow && !(await thread.exists()))
        return thread.say(messages, context);
      throw new RefusedError(
        `Session ${id} exists already. Send it a message, resume it, or choose another id.`,
      );
    });
  }

  /** Adds the user's next message. What waits for staff goes on waiting. */
  async send(sessionId: string, text: string, options: RunOptions = {}): Promise<RunResult> {
    parseInput(UserText, text, "The message");
    const sentAt = (this.options.clock?.() ?? new Date()).toISOString();
    return this.drive(sessionId, options, async (thread) => {
      const session = await thread.recover();
      if (!session) return undefined;
      if (session.ledger.phase === "cancelled") throw new RefusedError(`Session ${sessionId} was cancelled.`);
      return session.pending.length > 0
        ? thread.resume({ type: "message", text, sentAt })
        : thread.say([{ role: "user", text, sentAt }]);
    });
  }

  /** Carries on after a crash. On a session at rest it changes nothing, and says where that stands. */
  resume(sessionId: string, options: RunOptions = {}): Promise<RunResult> {
    return this.drive(sessionId, { ...options, announceAll: true }, (thread) => thread.recover());
  }

  cancel(sessionId: string): Promise<RunResult> {
    return this.drive(sessionId, {}, (thread) => thread.cancel());
  }

  async decide(given: Decision, options: RunOptions = {}): Promise<RunResult> {
    const decision = parseInput(Decision, given, "The decision");
    const id = decision.escalationId;
    const sessionId = await this.storage.escalations.sessionOf(id);
    if (!sessionId) throw new InputError(`No question has the id ${id}. The inbox lists those that wait.`);

    return this.drive(sessionId, options, async (thread) => {
      const session = await thread.recover();
      if (!session?.pending.some((escalation) => escalation.id === id)) {
        const closing = (await this.storage.ledger.read(sessionId)).find((event) => closes(event, id));
        throw new RefusedError(
          `${id} is settled already${closing ? `, at ${closing.at}: ${tell(closing)}` : "."}`,
        );
      }
      const fault = faultIn(decision, session, thread.parts.workflow);
      if (fault) throw new InputError(`Nothing was decided: ${fault}.`);
      return thread.resume(decision);
    });
  }

  /** What waits for a person, oldest first. */
  async inbox(): Promise<InboxItem[]> {
    const open = await this.storage.escalations.open();
    return open.map(({ escalation, ...where }) => ({ ...escalation, ...where }));
  }

  async audit(sessionId: string): Promise<Audit> {
    await this.workflowNameOf(sessionId);
    return this.storage.withSession(sessionId, () => audit(this.storage, sessionId));
  }

  private async drive(
    sessionId: string,
    { signal, onEvent, announceAll }: RunOptions & { announceAll?: boolean },
    act: (thread: Thread) => Promise<Session | undefined>,
  ): Promise<RunResult> {
    const workflow = findWorkflow(this.options.workflows, await this.workflowNameOf(sessionId));
    const graph = this.graphs.get(workflow) ?? createGraph(workflow, this.graphOptions);
    this.graphs.set(workflow, graph);
    const parts = partsOf(workflow, this.graphOptions);
    const thread = new Thread(sessionId, graph, parts, this.copy, signal);

    const events: LedgerEvent[] = [];
    let session: Session | undefined;
    try {
      session = await this.storage.withSession(sessionId, () => {
        this.listeners.set(sessionId, (event) => {
          events.push(event);
          onEvent?.(event);
        });
        return outsideAnyGraph(() => act(thread)).finally(() => this.listeners.delete(sessionId));
      });
    } finally {
      await this.announce(sessionId, announceAll && session ? session.pending : raisedIn(events));
    }
    if (!session)
      throw new InputError(`Session ${sessionId} stopped before it stored anything. Start it again.`);
    return runResultOf(
      sessionId,
      session,
      events,
      parts.models.default ? modelName(parts.models.default) : null,
    );
  }

  private readonly copy = async (events: readonly LedgerEvent[]): Promise<void> => {
    for (const event of await this.storage.ledger.append(events)) {
      this.options.onEvent?.(event);
      this.listeners.get(event.sessionId)?.(event);
    }
  };

  /** Outside the session's lock, so that a helpdesk may decide at once. If it fails, the inbox has the question. */
  private async announce(sessionId: string, escalations: readonly Escalation[]): Promise<void> {
    for (const escalation of escalations) {
      try {
        await this.options.onEscalation?.({ ...escalation, sessionId });
      } catch (error) {
        process.emitWarning(
          `onEscalation failed for ${escalation.id} of session ${sessionId}: ${messageOf(error)}`,
        );
      }
    }
  }

  private async workflowNameOf(sessionId: string): Promise<string> {
    const session = await this.storage.sessions.find(sessionId);
    if (!session) throw new InputError(`There is no session ${sessionId}.`);
    return session.workflow;
  }
}

export function findWorkflow(workflows: readonly Workflow[], name: string): Workflow {
  const workflow = workflows.find((each) => each.name === name);
  if (workflow) return workflow;
  throw new InputError(
    `There is no workflow "${name}". There are: ${workflows.map((each) => each.name).join(", ")}.`,
  );
}
