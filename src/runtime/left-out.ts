import { OverBudgetError, type Verdict } from "../contracts/context-policy.js";
import { sameValue } from "../contracts/digest.js";
import type { EventOf } from "../ledger/events.js";
import { compileFor, leftOutOf } from "../nodes/controller/compile-for.js";
import { stepOf } from "../nodes/step.js";
import { headIn } from "./audit.js";
import type { Host } from "./host.js";

/**
 * All that stayed out of a packet. The ledger names only the first few, or it would grow with the square of the history. So
 * the packet is compiled again from the checkpoint that sent it. There is no answer unless it comes out as the ledger has it.
 */
export async function allLeftOut(host: Host, sent: EventOf<"handoff.sent">): Promise<Verdict[] | undefined> {
  const { sessionId, sequence, handoffId, at, payload } = sent;
  const thread = host.threadOf(await host.find(sessionId));
  let checkpointId: string | undefined;
  // The latest come first, so the last to be kept is the one that sent it.
  for await (const saved of host.storage.checkpointer.list({
    configurable: { thread_id: sessionId, checkpoint_ns: "" },
  })) {
    if (headIn({ ...saved, pendingWrites: [] }).length < sequence) break;
    checkpointId = saved.checkpoint.id;
  }

  const session = checkpointId ? await thread.peekAt(checkpointId) : undefined;
  const task = session?.tasks.find((each) => each.handoffId === handoffId);
  const role = task && thread.parts.workflow.roles.get(task.role);
  if (!session || !role) return undefined;
  const step = stepOf(
    session,
    { ...thread.parts, clock: () => new Date(at) },
    { configurable: { thread_id: sessionId } },
  );
  const context = await compileFor(step, role, task).catch((error) => {
    if (!(error instanceof OverBudgetError)) throw error;
  });
  const isSame =
    context?.text === payload.envelope.context && sameValue(leftOutOf(context).leftOut, payload.leftOut);
  return isSame ? context.verdicts.filter(({ included }) => !included) : undefined;
}
