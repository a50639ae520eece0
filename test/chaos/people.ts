import { setTimeout as sleep } from "node:timers/promises";
import { RefusedError } from "../../src/contracts/errors.js";
import { isToBeCancelled } from "../../src/runtime/cancellation.js";
import { isHeld, release } from "../crash/payout.js";
import { Journal } from "./journal.js";

const PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;

/** The users and approvers of a chaos run. They reach sessions only as the console does: store, then wake. */
export class People {
  /** By session, the decisions on its approvals that were answered with a receipt. */
  accepted = new Map();
  /** By session, why its effect was in doubt. */
  doubted = new Map();
  /** By session, when its cancellation was seen to be stored, and when the call returned. */
  cancelled = new Map();
  answered = new Set();
  outbox = new Journal("outbox");
  steps = new Journal("steps");
  /** What they are in the middle of, and what went wrong that no person should meet. */
  errands = new Set();
  errors = [];
  toCancelOnHang = new Set();
  hasLeft = false;

  constructor(runtime, storage, queue, fleet, sessions) {
    Object.assign(this, { runtime, storage, queue, fleet });
    this.plans = new Map(sessions.map((each) => [each.id, each]));
  }

  async start(plan) {
    const { id, workflow, effect, amount, hang, cancel } = plan;
    const messages = [{ role: "user", content: `Pay ${amount} by ${effect}.` }];
    const context = workflow === "payout" ? { id, hang } : {};
    await this.submit(plan, () => this.runtime.mailbox.start(workflow, { sessionId: id, messages, context }));
    if (cancel?.on === "start") this.meanwhile(id, this.cancel(plan));
    if (cancel?.on === "hang") this.toCancelOnHang.add(plan);
  }

  cancelHanging() {
    for (const plan of this.toCancelOnHang) {
      if (!isHeld(plan.id)) continue;
      this.toCancelOnHang.delete(plan);
      this.meanwhile(plan.id, this.cancel(plan));
    }
  }

  async answerInbox() {
    for (const item of await this.storage.reconnecting(() => this.runtime.inbox())) {
      if (!this.answered.has(item.id)) this.meanwhile(item.sessionId, this.answer(item));
      this.answered.add(item.id);
    }
  }

  /** A session at the bank follows its caller's plan. Its first request's id ends in `SESSION/HANDOFF`. */
  async planOf(sessionId) {
    if (this.plans.has(sessionId)) return this.plans.get(sessionId);
    const sql = "SELECT id FROM baton.requests WHERE session_id = $1 ORDER BY position LIMIT 1";
    const [first] = await this.storage.reconnecting(() => this.fleet.server.query(sql, [sessionId]));
    return this.plans.get(/ (\w+)\/\w+$/.exec(first?.id)?.[1]);
  }

  async answer({ id: escalationId, sessionId, reason, failure, effect, envelope }) {
    const plan = await this.planOf(sessionId);
    const decide = (decision) =>
      this.submit(plan, () => this.runtime.mailbox.decide({ escalationId, ...decision })).then(
        ({ refusal }) => (refusal ? [] : [{ escalationId, ...decision }]),
        (error) => (error instanceof RefusedError ? [] : Promise.reject(error)),
      );
    if (reason === "in_doubt") {
      this.doubted.set(sessionId, envelope.why);
      return decide({ type: "answer", by: "auditor", happened: await this.wasPaid(sessionId) });
    }
    if (reason === "stuck") {
      await sleep(PAUSE_MS);
      return decide({ type: failure === "not_authorised" ? "reject" : "approve", by: "supervisor" });
    }

    const earlier = this.accepted.get(sessionId) ?? [];
    this.accepted.set(sessionId, earlier);
    const { firstApprover } = effect;
    const round = firstApprover ? "second" : "first";
    if (plan.cancel?.on === `${round} approval`) this.meanwhile(plan.id, this.cancel(plan));
    // The first approver always tries to be the second too, before anyone else can.
    if (firstApprover) earlier.push(...(await decide({ type: "approve", by: firstApprover })));
    const race = plan.decisions[round].map((type, index) => decide({ type, by: `${round}-${index}` }));
    earlier.push(...(await Promise.all(race)).flat());
  }

  get unfinishedCancellations() {
    return [...this.cancelled.values()].filter(({ returned }) => !returned).length;
  }

  /**
   * Cancels again whenever it is told to, as when the runner is frozen or the remote is down. The pause grows, or a
   * remote that is slow would get so many retries that it stayed slow.
   */
  async cancel({ id, cancel }) {
    const { runtime, storage } = this;
    await sleep(cancel.afterMs);
    const times = {};
    this.cancelled.set(id, times);
    const watch = async () => {
      const isStored = () => storage.reconnecting(() => isToBeCancelled(storage.requests, id));
      while (!this.hasLeft && !times.returned && !(await isStored())) await sleep(20);
      times.stored = Date.now();
      release(id);
    };
    this.meanwhile(id, watch());
    for (let pause = PAUSE_MS; !this.hasLeft && !times.returned; pause *= 2) {
      try {
        await storage.reconnecting(() => runtime.cancel(id));
        times.returned = Date.now();
      } catch (error) {
        if (!(error instanceof RefusedError)) throw error;
        times.refusal = error.message;
        await sleep(Math.min(pause, LONGEST_PAUSE_MS));
      }
    }
  }

  /** A process that has lost only its lock or its patience may be about to pay, and until then nobody can truly say no. */
  async wasPaid(sessionId) {
    const isPaid = () => this.outbox.of(sessionId).length > 0;
    const count = (name) =>
      this.steps.of(sessionId).filter(({ step, pid }) => step === name && this.fleet.isAlive(pid)).length;
    const isUnderWay = () => count("before-effect") > count("never past before-effect");
    while (!this.hasLeft && !isPaid() && isUnderWay()) await sleep(50);
    return isPaid();
  }

  async submit({ jobs }, store) {
    const receipt = await this.storage.reconnecting(store);
    // The bank has no queue, and its sweep finds the request.
    if (receipt.workflow !== "bank") for (let job = 0; job < jobs; job += 1) await this.queue.wake(receipt);
    return receipt;
  }

  meanwhile(sessionId, work) {
    const errand = work
      .catch((error) => this.errors.push(`${sessionId} gave a person an error: ${error.stack}`))
      .finally(() => this.errands.delete(errand));
    this.errands.add(errand);
  }

  async leave() {
    this.hasLeft = true;
    while (this.errands.size > 0) await Promise.all(this.errands);
  }
}
