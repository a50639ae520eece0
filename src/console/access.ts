import { HTTPException } from "hono/http-exception";
import { type Action, type Approver, beyondAuthority } from "../contracts/approver.js";
import { describeBytes } from "../contracts/attachment.js";
import type { Decision } from "../contracts/decision.js";
import { sameValue } from "../contracts/digest.js";
import { InputError, RefusedError } from "../contracts/errors.js";
import type { Escalation } from "../contracts/escalation.js";
import type { Clock } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";
import type { Prices } from "../evals/run/prices.js";
import { type FailuresQuery, readFailures } from "../runtime/failures.js";
import { findWorkflow } from "../runtime/host.js";
import type { Receipt, Start, UserContent } from "../runtime/mailbox.js";
import { type MetricsQuery, readMetrics, workflowsInView } from "../runtime/metrics.js";
import { decisionOn } from "../runtime/question.js";
import { QuestionClosedError } from "../runtime/refusals.js";
import type { RunResult } from "../runtime/run-result.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Storage } from "../runtime/storage/storage.js";
import { type EditPreview, previewEdit } from "./forms/edit-preview.js";
import {
  locateQuestion,
  locateSession,
  readSession,
  type SessionRef,
  verifiedQuestion,
  workflowOf,
} from "./lookup.js";
import type { InboxFilter, SessionFilter } from "./queries.js";

export interface Backend {
  runtime: Runtime;
  storage: Storage;
  /** Has a worker run a session. With it, the console only stores requests. */
  wake?(session: SessionRef): Promise<void>;
  /** Aborts the sessions that the console is running. Their finished steps are kept. */
  signal?: AbortSignal;
  clock?: Clock;
  /** What the models cost, by which the metrics give the bill in money. */
  prices?: Prices;
}

export type Outcome = RunResult | { sessionId: string; status: "queued"; requestId: string };

/** A form can be read only against the question that it answers, so a decision is given as a function. */
type ReadDecision = (escalation: Escalation, workflow: Workflow) => Decision;

const forbidden = (message: string) => new HTTPException(403, { message });

/** All that one person can read and do. The pages and the API reach the runtime only through it. */
export class Access {
  private readonly runtime: Runtime;
  private readonly storage: Storage;

  constructor(
    private readonly backend: Backend,
    readonly approver: Approver,
  ) {
    this.runtime = backend.runtime;
    this.storage = backend.storage;
  }

  get workflows() {
    return this.runtime.workflows.filter(({ name }) => !beyondAuthority(this.approver, { workflow: name }));
  }

  /** A workflow's definition, or nothing if it was removed. */
  workflow(name: string) {
    return this.workflows.find((each) => each.name === name);
  }

  get prices() {
    return this.backend.prices;
  }

  now(): Date {
    return this.backend.clock?.() ?? new Date();
  }

  inbox({ workflow, claimed, ...filter }: InboxFilter) {
    const claimedBy = claimed && { me: this.approver.name, nobody: null }[claimed];
    return this.runtime.urgent({ ...filter, claimedBy, workflows: this.inView(workflow) });
  }

  sessions({ workflow, ...filter }: SessionFilter) {
    return this.runtime.list({ ...filter, workflows: this.inView(workflow) });
  }

  metrics(query: MetricsQuery) {
    return readMetrics(this.storage, { ...query, workflows: this.approver.workflows });
  }

  failures(query: FailuresQuery) {
    return readFailures(this.storage, { ...query, workflows: this.approver.workflows });
  }

  async session(id: string) {
    return readSession(this.runtime, this.storage, this.permitted(await locateSession(this.storage, id)));
  }

  async audit(id: string) {
    this.permitted(await locateSession(this.storage, id));
    return this.runtime.audit(id);
  }

  async leftOut(sessionId: string, handoffId: string) {
    workflowOf(this.runtime, this.permitted(await locateSession(this.storage, sessionId)));
    return this.runtime.leftOut(sessionId, handoffId);
  }

  /** Bytes that were altered are not served, or an approver would see other evidence than the ledger names. */
  async attachment(sessionId: string, hash: string): Promise<Buffer> {
    this.permitted(await locateSession(this.storage, sessionId));
    const bytes = await this.storage.attachments.get(sessionId, hash);
    if (!bytes) throw new HTTPException(404, { message: `Session ${sessionId} holds no such attachment.` });
    if (describeBytes(bytes).hash !== hash)
      throw new RefusedError("The attachment no longer matches its hash.");
    return bytes;
  }

  async question(id: string) {
    return verifiedQuestion(this.runtime, this.permitted(await locateQuestion(this.storage, id)), id);
  }

  async start(workflow: string, start: Start): Promise<Outcome> {
    this.permitted({ workflow }, "converse");
    // The mailbox would refuse an unknown name too, but by listing workflows that this person may not see.
    findWorkflow(this.workflows, workflow);
    return this.run(await this.runtime.mailbox.start(workflow, start));
  }

  async send(sessionId: string, content: UserContent, idempotencyKey?: string): Promise<Outcome> {
    workflowOf(this.runtime, this.permitted(await locateSession(this.storage, sessionId), "converse"));
    return this.run(await this.runtime.mailbox.send(sessionId, content, { idempotencyKey }));
  }

  async claim(id: string): Promise<Outcome> {
    await this.openQuestion(this.permitted(await locateQuestion(this.storage, id)), id);
    const receipt = await this.runtime.mailbox.claim(id, this.approver).catch((error) => {
      const isBeyond = error instanceof RefusedError && !(error instanceof QuestionClosedError);
      throw isBeyond ? forbidden(error.message) : error;
    });
    return this.run(receipt);
  }

  async release(id: string): Promise<Outcome> {
    await this.openQuestion(this.permitted(await locateQuestion(this.storage, id)), id);
    return this.run(await this.runtime.mailbox.release(id, this.approver));
  }

  async decide(id: string, read: ReadDecision): Promise<Outcome> {
    const session = await locateQuestion(this.storage, id);
    try {
      const workflow = workflowOf(this.runtime, session);
      const escalation = await this.openQuestion(session, id);
      const decision = read(escalation, workflow);
      return await this.run(await this.runtime.mailbox.decide(decision, this.approver));
    } catch (error) {
      // Someone with no authority in this workflow gets only a 403, so that no other error tells them of the question.
      if (error instanceof InputError || error instanceof RefusedError) this.permitted(session);
      throw error;
    }
  }

  /** What an edit would run, or nothing if the decision is no edit of a question that is open. It changes nothing. */
  async preview(id: string, read: ReadDecision): Promise<EditPreview | undefined> {
    const { question } = await this.question(id);
    const { escalation, settled, lapsed } = question;
    if (!escalation || settled || lapsed) return undefined;
    const workflow = workflowOf(this.runtime, question);
    const decision = read(escalation, workflow);
    return decision.type === "edit" ? previewEdit(decision, escalation, workflow, this.approver) : undefined;
  }

  /** The question's session, if this very decision of this person's is the one that settled it. */
  async decidedAs(id: string, read: ReadDecision): Promise<SessionRef | undefined> {
    const { question } = await this.question(id);
    const made = await decisionOn(this.storage, question.sessionId, id);
    if (made?.by !== this.approver.name || !question.escalation) return undefined;
    try {
      return sameValue(made, read(question.escalation, workflowOf(this.runtime, question)))
        ? question
        : undefined;
    } catch (error) {
      // A form that cannot be read is not the one that was taken.
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  /** Has a question's session look at its deadlines and versions, so that what has lapsed is asked afresh. */
  async renew(id: string): Promise<void> {
    const { wake, signal } = this.backend;
    const session = this.permitted(await locateQuestion(this.storage, id));
    workflowOf(this.runtime, session);
    await (wake ? wake(session) : this.runtime.work(session.sessionId, { signal }));
  }

  private async openQuestion(session: SessionRef, id: string): Promise<Escalation> {
    const { escalation, settled, lapsed } = (await verifiedQuestion(this.runtime, session, id)).question;
    if (settled || !escalation) throw new RefusedError(settled ?? `${id} was erased.`);
    if (!lapsed) return escalation;
    await this.renew(id);
    throw new RefusedError(`${id} has lapsed: ${lapsed}. If it is still needed, it is asked afresh.`);
  }

  /** A request beyond the person's authority is run too, so that the ledger records the refusal. */
  private async run(receipt: Receipt): Promise<Outcome> {
    const { wake, signal } = this.backend;
    const { sessionId, requestId, refusal } = receipt;
    if (!wake) {
      return this.runtime.take(receipt, { signal }).catch((error) => {
        throw refusal && error instanceof RefusedError ? forbidden(refusal) : error;
      });
    }
    await wake(receipt);
    if (refusal) throw forbidden(refusal);
    return { sessionId, status: "queued", requestId };
  }

  private permitted<Target extends { workflow: string }>(target: Target, action?: Action): Target {
    const why = beyondAuthority(this.approver, { workflow: target.workflow, action });
    if (why) throw forbidden(`${why}.`);
    return target;
  }

  private inView(workflow: string | undefined) {
    return workflowsInView({ workflow, workflows: this.approver.workflows });
  }
}

/** What the console's middleware leaves on a request for its routes. */
export interface Env {
  Variables: {
    approver: Approver | undefined;
    hasSignIn: boolean;
    /** This is unset under a team's own sign-on, so that no stranger is told to send a token. */
    takesTokens?: true;
    /** Set on every route that needs a credential. */
    access: Access;
  };
}
