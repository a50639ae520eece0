import { randomUUID } from "node:crypto";
import { Mutex } from "async-mutex";
import { z } from "zod";
import { Approver, beyondAuthority } from "../contracts/approver.js";
import { attaching, storeAttachments } from "../contracts/attachment.js";
import { Claiming, Decision, UserText } from "../contracts/decision.js";
import { digest } from "../contracts/digest.js";
import { InputError, parseInput, RefusedError } from "../contracts/errors.js";
import { JsonObject } from "../contracts/json.js";
import type { Message } from "../contracts/message.js";
import { Time } from "../contracts/time.js";
import { parseNewMessages } from "../formats/parse-messages.js";
import { exceedsAuthority } from "../nodes/human/decide.js";
import { tryEdit } from "../nodes/human/edit.js";
import { checkModels } from "./check-models.js";
import { GoneError, type Host } from "./host.js";
import { claimantOf, decisionSlot, whoWasFirst, whySettled } from "./question.js";
import { checkAnswer, notDecided, QuestionClosedError, wasCancelled, whyFull } from "./refusals.js";
import { BusyError } from "./storage/locks.js";
import type { RequestBody, StoredRequest, StoredResume } from "./storage/request-table.js";
import type { StoredSession } from "./storage/session-table.js";

export const SessionId = z.string().regex(/^\w[\w.:-]{0,127}$/, "use up to 128 letters, digits, _ . : or -");

const IdempotencyKey = z.string().min(1, "must not be empty").max(255, "use up to 255 characters");

export interface SendOptions {
  /** When the user sent it, if it was held up. A "yes" confirms only what was asked before it was sent. */
  sentAt?: Time;
  /** Makes it safe to send again: a session takes one message under each key, and a repeat gets the first's receipt. */
  idempotencyKey?: string;
}

export interface Start {
  /** In any of the formats that docs/command-line.md lists. */
  messages: readonly unknown[];
  /** What the caller knows to be true, such as who is signed in, under the workflow's `context` schema. */
  context?: unknown;
  sessionId?: string;
}

/** What a user says: text, or content blocks of any format, which may hold pictures and files. */
export type UserContent = string | readonly unknown[];

/** Says that a request is stored. It is taken when its session next has a runner, whatever happens in between. */
export interface Receipt {
  requestId: string;
  sessionId: string;
  workflow: string;
  /** Set if a decision is beyond the person's authority. It is stored only so that the ledger records the refusal. */
  refusal?: string;
}

export function parseUserContent(content: UserContent): Message {
  const [message, ...more] = Array.isArray(content)
    ? parseNewMessages([{ role: "user", content }], "The content")
    : [];
  if (more.length > 0 || message?.role === "tool")
    throw new InputError("The content holds a tool's result. Send only text, pictures and files.");
  return { ...message, role: "user", text: parseInput(UserText, message?.text ?? content, "The message") };
}

/** Checks what is asked of a session, and stores it. It waits for no runner, and runs nothing. */
export class Mailbox {
  /** Each session that has a message being stored has one of these. */
  private readonly sending = new Map<string, Mutex>();

  constructor(
    private readonly host: Host,
    private readonly approvers: readonly Approver[] = [],
  ) {}

  /** Here and in `send`, the ledger records a `requestId` of your own, and only one request is stored under it. */
  async start(workflowName: string, start: Start, requestId?: string): Promise<Receipt> {
    const parts = this.host.partsFor(workflowName);
    const { workflow } = parts;
    const id = parseInput(SessionId, start.sessionId ?? `s-${randomUUID().slice(-12)}`, "The session id");
    const given = parseNewMessages(start.messages, "The conversation");
    const context = parseInput(JsonObject, start.context ?? {}, "The context");
    parseInput(workflow.context, context, `The context of ${workflow.name}`);
    checkModels(parts);

    const session = { id, workflow: workflow.name };
    if ((await this.host.storage.sessions.create(session)) || (await this.isUnstarted(session))) {
      const messages: Message[] = [];
      for (const message of given) messages.push(await this.storeAttachments(id, message));
      const { winner, receipt } = await this.store(
        session,
        { type: "start", messages, context },
        { slot: `start ${id}`, id: requestId },
      );
      if (winner.id === receipt.requestId) return receipt;
    }
    throw new RefusedError(
      `Session ${id} exists already. Send it a message, resume it, or choose another id.`,
    );
  }

  /** A time in place of the options is their `sentAt`. */
  async send(
    sessionId: string,
    content: UserContent,
    options: SendOptions | Time = {},
    requestId?: string,
  ): Promise<Receipt> {
    const isTime = typeof options === "string" || options instanceof Date;
    const { sentAt = this.host.now(), idempotencyKey } = isTime ? { sentAt: options as Time } : options;
    const key = parseInput(IdempotencyKey.optional(), idempotencyKey, "The idempotency key");
    const message = parseUserContent(content);
    parseInput(Time, sentAt, "The message's time");
    const resume = { type: "message", text: message.text, sentAt: new Date(sentAt).toISOString() } as const;
    return this.oneAtATime(sessionId, async () => {
      const stored = await this.host.find(sessionId);
      // This throws if the workflow is gone, since no runner would ever take the message.
      this.host.partsFor(stored.workflow);
      if (stored.dropped) throw new GoneError(stored);
      if (stored.status === "cancelled") throw new RefusedError(wasCancelled(sessionId));
      const full = whyFull(sessionId, (await this.host.messagesIn(sessionId)) + 1);
      if (full) throw new RefusedError(full);
      const { attachments } = await this.storeAttachments(sessionId, message);
      const body = { type: "vouched", resume, identity: "asserted", ...attaching(attachments) } as const;
      if (key) return this.storeOnce(stored, body, key, requestId);
      return (await this.store(stored, body, { id: requestId })).receipt;
    });
  }

  /**
   * Of all decisions on one question, the first to be stored wins. Pass `approver` only if you have
   * authenticated them.
   */
  async decide(given: Decision, approver?: Approver): Promise<Receipt> {
    const decision = parseInput(
      Decision,
      { ...given, ...(approver && { by: approver.name }) },
      "The decision",
    );
    const { stored, escalation, workflow, step } = await checkAnswer(this.host, decision);
    const body = this.withAuthority(decision, approver);
    const refusal = exceedsAuthority(decision, body.approver, escalation, workflow);
    if (refusal) {
      const { receipt } = await this.store(stored, { ...body, refusal });
      return { ...receipt, refusal: notDecided(refusal) };
    }

    // This process may be unable to reach what a worker can, and the runner tries the edit again.
    const objection = await tryEdit(decision, escalation, step).catch(() => undefined);
    if (objection) throw new InputError(notDecided(objection));

    const { winner, receipt } = await this.store(stored, body, { slot: decisionSlot(escalation.id) });
    if (winner.id === receipt.requestId) return receipt;
    const { ledger } = this.host.storage;
    throw new QuestionClosedError(
      whoWasFirst(winner) ?? whySettled(await ledger.read(stored.id), escalation.id),
      stored.id,
    );
  }

  /** Records that a person has taken up a question. Anyone else may still decide it. */
  async claim(escalationId: string, approver: Approver): Promise<Receipt> {
    const claiming = parseInput(Claiming, { type: "claim", escalationId, by: approver.name }, "The claim");
    const { stored, escalation } = await checkAnswer(this.host, claiming);
    const refusals = escalation.options.map((action) => beyondAuthority(approver, { ...stored, action }));
    if (refusals.every(Boolean)) throw new RefusedError(`Nothing was claimed: ${refusals[0]}.`);
    return (await this.store(stored, this.withAuthority(claiming, approver))).receipt;
  }

  /** Gives up a person's own claim. If someone else has taken the question up in the meantime, their claim stands. */
  async release(escalationId: string, approver: Approver): Promise<Receipt> {
    const given = { type: "claim", release: true, escalationId, by: approver.name };
    const releasing = parseInput(Claiming, given, "The release");
    const { stored } = await checkAnswer(this.host, releasing);
    if (claimantOf(await this.host.storage.ledger.read(stored.id), escalationId) !== approver.name)
      throw new RefusedError(`Nothing was released: ${approver.name} has no claim on ${escalationId}.`);
    return (await this.store(stored, this.withAuthority(releasing, approver))).receipt;
  }

  /** A session's messages are stored in the order of the calls, even if none of them is awaited. */
  private oneAtATime(sessionId: string, store: () => Promise<Receipt>): Promise<Receipt> {
    const mutex = this.sending.get(sessionId) ?? new Mutex();
    this.sending.set(sessionId, mutex);
    return mutex.runExclusive(store).finally(() => mutex.isLocked() || this.sending.delete(sessionId));
  }

  /** A session whose runner died before it stored a checkpoint can be started again, in place of that start. */
  private async isUnstarted({ id, workflow }: Pick<StoredSession, "id" | "workflow">): Promise<boolean> {
    const { requests, withSession } = this.host.storage;
    const clear = async () => {
      const stored = await this.host.find(id);
      if (stored.workflow !== workflow || stored.dropped || (await this.host.threadOf(stored).peek()))
        return false;
      const [first] = stored.status === "running" ? await requests.waiting(id) : [];
      if (first?.body.type === "start") await requests.finish(first.id, `Session ${id} was started again.`);
      return true;
    };
    return withSession(id, clear, { waitMs: 0 }).catch((error) => {
      if (error instanceof BusyError) return false;
      throw error;
    });
  }

  /** An asserted name has the authority that is configured for it, and none if only other names are. */
  private withAuthority(resume: Decision | Claiming, authenticated?: Approver): StoredResume {
    const name = resume.by;
    const stranger = this.approvers.length > 0 ? { name, may: [] } : undefined;
    const approver = authenticated ?? this.approvers.find((each) => each.name === name) ?? stranger;
    return {
      type: "vouched",
      resume,
      identity: authenticated ? "authenticated" : "asserted",
      approver: parseInput(Approver.optional(), approver, "The approver"),
    };
  }

  /** The bytes go first, so that no stored request names what is not there. */
  private storeAttachments(sessionId: string, message: Message): Promise<Message> {
    const { storage } = this.host;
    return storage.reconnecting(() => storeAttachments(message, storage.attachments, sessionId));
  }

  private async storeOnce(
    session: StoredSession,
    body: StoredResume,
    key: string,
    id?: string,
  ): Promise<Receipt> {
    const slot = `message ${digest([session.id, key])}`;
    // A repeat is sent later, so its time is not compared.
    const content = digest({ ...body, resume: { ...body.resume, sentAt: undefined } });
    const { winner, receipt } = await this.store(session, body, { id, slot, digest: content });
    if (winner.digest === content) return { ...receipt, requestId: winner.id };
    throw new RefusedError(
      `Session ${session.id} has another message under this idempotency key. Give each message a key of its own.`,
    );
  }

  private async store(
    { id: sessionId, workflow }: Pick<StoredSession, "id" | "workflow">,
    body: RequestBody,
    { id = randomUUID(), slot = null, digest }: Partial<Pick<StoredRequest, "id" | "slot" | "digest">> = {},
  ) {
    const { storage } = this.host;
    const request = {
      id,
      sessionId,
      receivedAt: this.host.now(),
      slot,
      digest,
      refusal: null,
      body,
    };
    const winner = await storage.reconnecting(() => storage.requests.add(request));
    if (!winner) throw new GoneError(await this.host.find(sessionId));
    return { winner, receipt: { requestId: request.id, sessionId, workflow } };
  }
}
