import { type Attachment, storeAttachments, whyOverLimit } from "../contracts/attachment.js";
import { digest } from "../contracts/digest.js";
import { type Effect, isOpen, latestEffects, STARTED_OTHERWISE } from "../contracts/effect.js";
import { messageOf } from "../contracts/errors.js";
import type { JsonObject } from "../contracts/json.js";
import type { Update } from "../contracts/session.js";
import { newTurn } from "../contracts/turn.js";
import type { EffectDefinition } from "../contracts/workflow.js";
import { readToolOutput } from "../formats/tool-output.js";
import { asToolRun } from "./as-tool-run.js";
import { callOf, exactArguments, objectionTo, settle, withdrawVoid } from "./effects.js";
import { escalate } from "./escalate.js";
import { listRun, whyUnwarned } from "./forks.js";
import { whyVoid } from "./gate.js";
import { presentEffect } from "./present-effect.js";
import { traceArguments } from "./review/trace-arguments.js";
import { inOrder, type NodeResult, record, type Step, traced } from "./step.js";
import { inTime } from "./time-limit.js";

interface Outcome {
  status: "done" | "failed" | "in_doubt" | "withdrawn";
  outcome: string;
  attachments?: Attachment[];
}

/** The outcome of an effect whose claim was taken and never settled. */
const NEVER_REPORTED = "it was started and never reported back";

/** Runs one approved effect, at most once. It runs only one, so that each outcome is checkpointed before the next. */
export async function execute(step: Step): Promise<NodeResult> {
  const effect = latestEffects(step.session.effects).find(({ status }) => status === "approved");
  if (!effect) return { update: {}, goto: "controller" };
  const { status, outcome, attachments } = await carryOut(step, effect);
  if (status === "withdrawn") return { update: withdrawVoid(effect, outcome)(step), goto: "controller" };

  const doubt = status === "in_doubt" && askWhetherItHappened(step, effect, outcome);
  return { update: inOrder(step, settle(effect, status, outcome, attachments), doubt), goto: "controller" };
}

async function carryOut(step: Step, effect: Effect): Promise<Outcome> {
  const repeat = await whyUnwarned(effect, step);
  if (repeat) return { status: "withdrawn", outcome: repeat };

  const { session, workflow, sessionId, claims, now } = step;
  const definition = workflow.effects.get(effect.name);
  const voided = whyVoid(effect, session, workflow, now);
  const holds = definition && !voided;
  const args = exactArguments(effect, step);
  const argsDigest = digest(args);

  // The claim comes first: once an effect may have taken hold, no other check can say that it did not.
  let claim = await claims.find(effect.id);
  if (!claim) {
    if (!holds) return { status: "withdrawn", outcome: voided };
    const objection = await objectionTo(effect, step);
    step.config.signal?.throwIfAborted();
    // A precondition that never answered has not said no. Its role looks again, and whoever agreed is asked anew.
    if (objection) return { status: objection.isUnanswered ? "withdrawn" : "failed", outcome: objection.why };
    await listRun(effect, argsDigest, step);
    await step.config.configurable?.stopIfCancelled?.();
    const isOurs = await claims.take({ effectId: effect.id, sessionId, argsDigest });
    if (isOurs) return run(step, effect, definition, args);
    claim = await claims.find(effect.id);
  }

  if (claim?.argsDigest !== argsDigest) return { status: "failed", outcome: STARTED_OTHERWISE };
  if (claim.outcome !== null) return { status: "done", outcome: claim.outcome };
  if (holds && definition.idempotent) return run(step, effect, definition, args);
  return { status: "in_doubt", outcome: NEVER_REPORTED };
}

/** An error or a time-out does not show that nothing happened, so only an idempotent effect is tried again. */
async function run(
  step: Step,
  effect: Effect,
  definition: EffectDefinition,
  args: JsonObject,
): Promise<Outcome> {
  const attempts = definition.idempotent ? step.workflow.limits.attempts : 1;
  const config = traced(step.config, effect.role, effect.handoffId);
  // An abort of the run lets an effect finish. Only cancelling the session does not.
  const cancelled: AbortSignal | undefined = step.config.configurable?.cancelled;
  for (let attempt = 1; ; attempt += 1) {
    let output: ReturnType<typeof readToolOutput>;
    let given: AbortSignal | undefined;
    const call = async (signal: AbortSignal) => {
      given = signal;
      const returned = readToolOutput(await definition.run(args, callOf(effect, step, signal)));
      if (signal.aborted) await reportLate(step, effect, returned.text);
      return returned;
    };
    try {
      output = await asToolRun(effect.name, args, config, () => inTime(step.workflow, call, cancelled));
    } catch (error) {
      if (attempt < attempts) continue;
      return { status: "in_doubt", outcome: `${given?.aborted ? "" : "it threw: "}${messageOf(error)}` };
    }
    // The effect has taken hold, so attachments that are over the limit cannot fail it.
    const excess = whyOverLimit(output.attachments);
    const outcome = excess ? `${output.text}\n(Not kept: ${excess}.)` : output.text;
    await step.claims.settle(effect.id, outcome);
    const kept = excess ? undefined : await storeAttachments(output, step.attachments, step.sessionId);
    return { status: "done", outcome, attachments: kept?.attachments };
  }
}

/** Nobody waits for this outcome any more. The session's next runner finds it in the claim, and ends the doubt. */
async function reportLate({ claims, config }: Step, { id, name }: Effect, outcome: string): Promise<void> {
  try {
    await claims.settle(id, outcome);
    await config.configurable?.onLateOutcome?.();
  } catch (error) {
    process.emitWarning(`${name} (${id}) took hold late, and that could not be stored: ${messageOf(error)}`);
  }
}

function askWhetherItHappened(step: Step, effect: Effect, why: string) {
  const { id, name } = effect;
  const definition = step.workflow.effects.get(name);
  const args = exactArguments(effect, step);
  return escalate({
    reason: "in_doubt",
    question: `Did ${name} take hold? It is in doubt, because ${why}.`,
    recommendation: `Look for the idempotency key ${id} in the system that it acts on, and answer.`,
    from: "execute",
    why,
    evidence: [],
    effect: presentEffect(effect, definition, traceArguments(step, args, step.session.artifacts).traced),
  });
}

/** Stops a session for good. The claims say what became of each open effect, and staff are asked where they cannot. */
export async function cancel(step: Step): Promise<Update> {
  const { effects, turn } = step.session;
  const settlements = latestEffects(effects)
    .filter(isOpen)
    .map(async (effect) => {
      const claim = await step.claims.find(effect.id);
      const isKnown = typeof claim?.outcome === "string";
      if (effect.status === "in_doubt" && !isKnown) return undefined;
      if (!claim) return settle(effect, "withdrawn", "the session was cancelled");
      return settle(effect, isKnown ? "done" : "in_doubt", claim.outcome ?? NEVER_REPORTED);
    });
  const ended = { pending: [], tasks: [], deliveries: [], holder: null, turn: newTurn(turn.number) };
  return inOrder(
    step,
    ...(await Promise.all(settlements)),
    ended,
    record("session.cancelled", {}),
    askOfDoubts,
  );
}

function askOfDoubts(step: Step): Update {
  const doubted = latestEffects(step.session.effects).filter(({ status }) => status === "in_doubt");
  return inOrder(
    step,
    ...doubted.map((each) => askWhetherItHappened(step, each, each.outcome ?? NEVER_REPORTED)),
  );
}
