import { messageOf } from "../contracts/errors.js";
import type { Escalation } from "../contracts/escalation.js";
import type { Workflow } from "../contracts/workflow.js";
import { inTime } from "../nodes/time-limit.js";
import type { RestingState, StoredSession } from "./storage/session-table.js";

/** A session has this `wakeAt` until its questions are announced, so that it is still due after a crash. */
export const UNANNOUNCED = "1970-01-01T00:00:00.000Z";

/** Whether its last runner may have stopped between raising a question and announcing it. */
export function mayBeUnannounced({ status, wakeAt }: StoredSession): boolean {
  return status === "running" || wakeAt === UNANNOUNCED;
}

/** The runners of one session share this while they announce at the same time, as when the helpdesk starts a run. */
interface Batch {
  runners: number;
  told: Set<string>;
  restingState?: RestingState;
}

/** Tells a helpdesk of questions. If that fails, the inbox still has them. */
export class Announcer {
  private readonly batches = new Map<string, Batch>();

  constructor(private readonly helpdesk: (item: Escalation & { sessionId: string }) => unknown) {}

  /** Announces each question once in a batch. Only the batch's last runner gets the resting state back, to store it. */
  async announce(
    workflow: Workflow,
    sessionId: string,
    questions: readonly Escalation[],
    restingState?: RestingState,
  ): Promise<RestingState | undefined> {
    const batch = this.batches.get(sessionId) ?? { runners: 0, told: new Set() };
    this.batches.set(sessionId, batch);
    batch.runners += 1;
    batch.restingState = restingState ?? batch.restingState;
    for (const question of questions) {
      if (batch.told.has(question.id)) continue;
      batch.told.add(question.id);
      await this.tell(workflow, sessionId, question);
    }
    batch.runners -= 1;
    if (batch.runners > 0) return undefined;
    this.batches.delete(sessionId);
    return batch.restingState;
  }

  private async tell(workflow: Workflow, sessionId: string, question: Escalation): Promise<void> {
    try {
      await inTime(workflow, () => this.helpdesk({ ...question, sessionId }));
    } catch (error) {
      process.emitWarning(
        `onEscalation failed for ${question.id} of session ${sessionId}: ${messageOf(error)}`,
      );
    }
  }
}
