import {
  type ListTasksRequest,
  type ListTasksResponse,
  type Message,
  type SendMessageRequest,
  Task,
  TaskState,
} from "@a2a-js/sdk";
import { TaskNotCancelableError, TaskNotFoundError, UnsupportedOperationError } from "@a2a-js/sdk/errors";
import { z } from "zod";
import type { Approver } from "../../contracts/approver.js";
import { digest } from "../../contracts/digest.js";
import { InputError, parseInput } from "../../contracts/errors.js";
import type { Workflow } from "../../contracts/workflow.js";
import type { Receipt } from "../../runtime/mailbox.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { Storage } from "../../runtime/storage/storage.js";
import type { Offer } from "../offers.js";
import { isUnderWay, isWithdrawal } from "../wire.js";
import { readMessage } from "./read-message.js";
import type { Runs } from "./runs.js";
import { asksToConfirm, statusOf } from "./status-of.js";

export interface Backend {
  runtime: Runtime;
  storage: Storage;
  /** Has a worker run a session. */
  wake?(session: Pick<Receipt, "sessionId" | "workflow">): Promise<void>;
  signal?: AbortSignal;
  publicUrl?: URL;
}

const ContextId = z.string().regex(/^[\w-]{1,64}$/, "use 1 to 64 letters, digits, _ or -");
const MessageId = z.string().regex(/^[\x20-\x7e]{1,256}$/, "use 1 to 256 ASCII characters");
const Paging = z.object({
  pageSize: z.int().min(1).max(100).default(50),
  pageToken: z.string().regex(/^\d*$/),
});

/**
 * One caller's tasks with one workflow. A task is a session, and has its id: `a2a-OWNER.CONTEXT.NUMBER`. So a task
 * is stored nowhere else, and no caller can name another's.
 */
export class Tasks {
  private readonly owner: string;

  constructor(
    private readonly backend: Backend,
    private readonly runs: Runs,
    private readonly workflow: Workflow,
    private readonly offer: Offer,
    private readonly caller: Approver,
  ) {
    this.owner = `a2a-${digest([workflow.name, caller.name]).slice(0, 16)}`;
  }

  async get(id: string, historyLength = Number.POSITIVE_INFINITY): Promise<Task> {
    const { runtime, storage } = this.backend;
    const contextId = this.contextOf(id);
    const stored = await storage.sessions.find(id);
    if (!stored || stored.dropped) throw new TaskNotFoundError(`There is no task ${id}.`);

    // A request leaves this list only after it has reached the session, so reading in this order misses none.
    const waiting = (await storage.requests.waiting(id)).map(({ id: requestId, body }) => ({
      requestId,
      text:
        body.type === "start"
          ? body.messages[0]?.text
          : body.type === "vouched" && body.resume.type === "message" && body.resume.text,
    }));
    const view = await runtime.read(id);
    const { state, parts } = statusOf(view, await storage.ledger.read(id));

    const prefix = this.requestIdOf(contextId, "");
    const texts = new Map(
      [...view.messages, ...waiting].map(({ requestId = "", text }) => [requestId, text]),
    );
    const within = { taskId: id, contextId };
    const history = [...texts]
      .filter(([requestId, text]) => text && requestId.startsWith(prefix))
      .map(([requestId, text]) => ({
        ...within,
        messageId: requestId.slice(prefix.length),
        role: "ROLE_USER",
        parts: [{ text }],
      }));
    const message = { ...within, messageId: digest([id, view.updatedAt, parts]), role: "ROLE_AGENT", parts };
    const isComplete = state === "TASK_STATE_COMPLETED";
    return Task.fromJSON({
      id,
      contextId,
      status: { state, timestamp: view.updatedAt, message: isComplete ? undefined : message },
      artifacts: isComplete ? [{ artifactId: "return", parts }] : [],
      history: history.slice(Math.max(history.length - historyLength, 0)),
    });
  }

  async list(request: ListTasksRequest): Promise<ListTasksResponse> {
    const { contextId, status, statusTimestampAfter, historyLength, includeArtifacts } = request;
    if (!contextId || status || statusTimestampAfter)
      throw new UnsupportedOperationError("Tasks are listed by contextId, and by nothing else.");
    const { pageSize, pageToken } = parseInput(Paging, request, "The page");
    const { kept } = await this.sessionsIn(parseInput(ContextId, contextId, "The contextId"));
    const end = Number(pageToken) + pageSize;
    const page = kept.toReversed().slice(Number(pageToken), end);
    const tasks = await Promise.all(page.map((id) => this.get(id, historyLength)));
    return {
      tasks: includeArtifacts ? tasks : tasks.map((task) => ({ ...task, artifacts: [] })),
      nextPageToken: end < kept.length ? String(end) : "",
      pageSize,
      totalSize: kept.length,
    };
  }

  async send({ message, configuration }: SendMessageRequest): Promise<Task> {
    if (!message) throw new InputError("The request has no message.");
    const messageId = parseInput(MessageId, message.messageId, "The messageId");
    const given = message.taskId ? this.contextOf(message.taskId) : message.contextId;
    const contextId = parseInput(ContextId, given || digest(messageId).slice(0, 32), "The contextId");
    // All servers share the context's lock, so two messages that arrive together do not get the same task.
    const stored = await this.backend.storage.withSession(
      `${this.owner}.${contextId}`,
      () => this.store(message, contextId),
      { waitMs: Number.POSITIVE_INFINITY, signal: this.backend.signal },
    );
    if ("status" in stored) return stored;
    const running = this.runs.run(stored);
    if (!configuration?.returnImmediately) await running;
    return this.get(stored.sessionId, configuration?.historyLength);
  }

  async cancel(id: string): Promise<Task> {
    const { runtime } = this.backend;
    const task = await this.get(id);
    const state = task.status?.state;
    if (state === TaskState.TASK_STATE_CANCELED) return task;
    if (!isUnderWay(state) && state !== TaskState.TASK_STATE_INPUT_REQUIRED)
      throw new TaskNotCancelableError(`Task ${id} has ended.`);
    this.runs.abort(id);
    await runtime.cancel(id);
    return this.get(id);
  }

  /** Stores a message as a request, once for each message id. Where there is nothing to run, the task is returned. */
  private async store(message: Message, contextId: string): Promise<Receipt | Task> {
    const { runtime, storage } = this.backend;
    const { messageId, taskId } = message;
    const requestId = this.requestIdOf(contextId, messageId);
    const known = await storage.requests.find(requestId);
    if (known && !known.body) return this.get(known.sessionId);
    if (known) return { requestId, sessionId: known.sessionId, workflow: this.workflow.name };
    if (isWithdrawal(message)) return this.storeCancelled(contextId, requestId);

    const reading = readMessage(message, this.caller.name, new Date().toISOString());
    if ("refusal" in reading) {
      const id = taskId || digest(requestId).slice(0, 32);
      const parts = [{ data: { ack: reading.refusal } }];
      const said = { messageId: digest(requestId), role: "ROLE_AGENT", parts };
      return Task.fromJSON({ id, contextId, status: { state: "TASK_STATE_REJECTED", message: said } });
    }
    if (!taskId) {
      const start = {
        sessionId: (await this.sessionsIn(contextId)).next,
        messages: [{ role: "user", content: reading.text }],
        context: await this.offer.context?.(this.caller),
      };
      return runtime.mailbox.start(this.workflow.name, start, requestId);
    }
    const task = await this.get(taskId);
    if (task.status?.state !== TaskState.TASK_STATE_INPUT_REQUIRED)
      throw new UnsupportedOperationError(
        `Task ${taskId} has asked for nothing. Leave out taskId to start another.`,
      );
    // A packet may quote an earlier "yes", so only the user's own answer can meet a request for confirmation.
    if (reading.isPacket && asksToConfirm(await storage.ledger.read(taskId))) return task;
    return runtime.mailbox.send(taskId, reading.text, undefined, requestId);
  }

  /** Stores a task whose only request is to be cancelled. That has the withdrawn message's id, so the message finds it. */
  private async storeCancelled(contextId: string, requestId: string): Promise<Receipt> {
    const { sessions, requests } = this.backend.storage;
    const [sessionId, workflow] = [(await this.sessionsIn(contextId)).next, this.workflow.name];
    await sessions.create({ id: sessionId, workflow });
    const stamp = { id: requestId, receivedAt: new Date().toISOString() };
    await requests.add({ ...stamp, sessionId, slot: null, refusal: null, body: { type: "cancel" } });
    return { requestId, sessionId, workflow };
  }

  /** The sessions of a context that can still be read, oldest first, and the id for its next. */
  private async sessionsIn(contextId: string) {
    const { sessions, requests } = this.backend.storage;
    const kept: string[] = [];
    for (let number = 1; ; number++) {
      const id = `${this.owner}.${contextId}.${number}`;
      const hasRequests = (await requests.waiting(id)).length > 0;
      const stored = await sessions.find(id);
      // A crash can leave a session whose start was never stored. The next start takes its place.
      if (!stored || (stored.status === "queued" && !hasRequests)) return { kept, next: id };
      if (!stored.dropped) kept.push(id);
    }
  }

  private contextOf(taskId: string): string {
    const [, owner, contextId] = /^([\w-]+)\.([\w-]+)\.\d+$/.exec(taskId) ?? [];
    if (owner === this.owner && contextId) return contextId;
    throw new TaskNotFoundError(`There is no task ${taskId}.`);
  }

  /** The ledger records a request's id with its turn. A calling Baton's message id names its session and its handoff. */
  private requestIdOf(contextId: string, messageId: string): string {
    return `${this.owner}.${contextId} ${messageId}`;
  }
}
