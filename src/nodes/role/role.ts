import { setMaxListeners } from "node:events";
import { RunnableLambda, raceWithSignal } from "@langchain/core/runnables";
import { isGraphInterrupt } from "@langchain/langgraph";
import { describeIssues, messageOf } from "../../contracts/errors.js";
import { ReturnPacket } from "../../contracts/return-packet.js";
import type { Delivery, Session } from "../../contracts/session.js";
import { milliseconds } from "../../contracts/time.js";
import type { Role } from "../../contracts/workflow.js";
import { type PayloadOf, readable } from "../../ledger/events.js";
import { isResumed } from "../resuming.js";
import { type Step, traced } from "../step.js";
import { acknowledge } from "./acknowledge.js";
import { askModel, type ModelWork } from "./ask-model.js";
import { keptOf } from "./kept-rounds.js";
import { kitFor, RoleFailure } from "./kit.js";
import { speakerFor } from "./speaker.js";

export type Sent = PayloadOf<"handoff.sent">;

/**
 * What was sent for the tasks that are running. An envelope is stored only in the event that records it. The state
 * keeps the latest step's events, in `ledger.tail`, until review writes the next.
 */
export function sentIn({ ledger }: Pick<Session, "ledger">): Sent[] {
  return readable(ledger.tail, "handoff.sent").map(({ payload }) => payload);
}

/**
 * A role's node. It acknowledges each envelope for the role, does the task, and delivers what came of it. Roles run
 * side by side, so it records no event, and never throws for a role's fault, which would cancel the others.
 */
export function runRole(role: Role, step: Step): Promise<Delivery[]> {
  const own = sentIn(step.session).filter(({ envelope }) => envelope.handoffTo === role.name);
  return Promise.all(own.map((sent) => attempt(role, sent, step)));
}

async function attempt(role: Role, sent: Sent, step: Step): Promise<Delivery> {
  const { envelope } = sent;
  const { workflow, config } = step;
  const { handoffId } = envelope;
  const ackedAt = keptOf(handoffId, step)[0]?.ackedAt ?? step.now;
  // A role that paused had acknowledged in time, however long the answer took.
  const ack = acknowledge(
    isResumed(step) ? { ...envelope, ackRequiredBefore: null } : envelope,
    role,
    workflow,
    ackedAt,
  );
  if (!ack.accepted) return { handoffId, ack, ackedAt, packet: null, toolResults: [], reads: [], usage: [] };

  const { returnWithin } = workflow.limits;
  const overdue = new AbortController();
  const late = new RoleFailure("stale_handoff", `it did not return within ${returnWithin}`);
  const timer = setTimeout(() => overdue.abort(late), milliseconds(returnWithin));
  const signal = AbortSignal.any([overdue.signal, ...(config.signal ? [config.signal] : [])]);
  // LangChain leaves listeners on the signal, one for each call that is given it.
  setMaxListeners(0, signal);
  const speaker = speakerFor(role, step);
  const work: ModelWork = { rounds: [], usage: [], withdraws: [] };

  // The tag keeps every model call within the role out of the user's stream, those of its own code included.
  const quietly = RunnableLambda.from(async (_: string, inner) => {
    const kit = kitFor(step, envelope, { ...traced(inner, role.name, handoffId), signal });
    // A role's code gets a copy, so that it cannot widen the authority that its kit goes by.
    const drive = async () => {
      if (!role.run) return askModel(step, role, sent, kit, work, speaker);
      const copy = structuredClone(envelope);
      return typeof role.run === "function" ? role.run(copy, kit.forCode) : role.run.invoke(copy, kit.config);
    };
    // A role only reads, so one that does not heed an abort can be left behind, and its late return is dropped.
    const packet = await raceWithSignal(signal.aborted ? Promise.reject(signal.reason) : drive(), signal)
      .then(checked)
      .catch((thrown) => failedWith(overdue.signal.reason ?? thrown, step));
    // What a model has taken back stays so, even if it then fails.
    const { withdraws, ...rest } = work;
    packet.withdraws.push(...withdraws);
    return structuredClone({ packet, toolResults: kit.toolResults, reads: kit.reads, ...rest });
  });
  try {
    const done = await quietly.invoke(handoffId, { ...config, tags: ["nostream"], runName: handoffId });
    config.signal?.throwIfAborted();
    return { handoffId, ack, ackedAt, ...done, ...(speaker && { isStreamed: true }) };
  } finally {
    clearTimeout(timer);
    await speaker?.end();
  }
}

function checked(returned: unknown): ReturnPacket {
  const { data, error } = ReturnPacket.safeParse(returned);
  if (error) throw new RoleFailure("broken_contract", describeIssues(error));
  return data;
}

/** An `interrupt()` pauses the graph. The runtime resumes only Baton's own questions, so there staff are asked. */
function failedWith(error: unknown, { underRuntime }: Step): ReturnPacket {
  if (isGraphInterrupt(error) && !underRuntime) throw error;
  const otherwise = isGraphInterrupt(error) ? "needs_judgement" : "role_error";
  const failure = error instanceof RoleFailure ? error.failure : otherwise;
  return ReturnPacket.parse({ outcome: "failed", failure, summary: messageOf(error) });
}
