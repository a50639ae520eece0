import { messageOf, RefusedError } from "../contracts/errors.js";
import { readable } from "../ledger/events.js";
import { inTime } from "../nodes/time-limit.js";
import type { Host } from "./host.js";

/** Calls the `onCancel` of each role that a cancelled session has handed off to. One failure stops no other. */
export async function cancelRoles(host: Host, sessionId: string): Promise<void> {
  const { workflow } = host.partsFor((await host.find(sessionId)).workflow);
  const sent = readable(await host.storage.ledger.read(sessionId), "handoff.sent");
  const latest = new Map(sent.map(({ payload: { envelope } }) => [envelope.handoffTo, envelope]));
  const failures: string[] = [];
  for (const [role, envelope] of latest) {
    try {
      await inTime(workflow, () => workflow.roles.get(role)?.onCancel?.(envelope));
    } catch (error) {
      failures.push(`${role} (${messageOf(error)})`);
    }
  }
  if (failures.length === 0) return;
  throw new RefusedError(
    `Session ${sessionId} is cancelled, but the work of ${failures.join(" and ")} may go on. Cancel it again to stop that.`,
  );
}
