import { type Attachment, storeAttachments, whyOverLimit } from "../contracts/attachment.js";
import { digest } from "../contracts/digest.js";
import { type Effect, isToRun, latestEffects } from "../contracts/effect.js";
import { messageOf } from "../contracts/errors.js";
import type { JsonObject } from "../contracts/json.js";
import type { Update } from "../contracts/session.js";
import { newTurn } from "../contracts/turn.js";
import type { EffectDefinition } from "../contracts/workflow.js";
import { readToolOutput } from "../formats/tool-output.js";
import { asToolRun } from "./as-tool-run.js";
import { amountOf, callOf, exactArguments, objectionTo, settle, withdrawVoid } from "./effects.js";
import { escalate } from "./escalate.js";
import { listRun, whyUnwarned } from "./forks.js";
import { whyVoid } from "./gate.js";
import { traceArguments } from "./review/trace-arguments.js";
import { inOrder, type NodeResult, record, type Step, traced } from "./step.js";

type Outcome = { status: "done" | "failed" | "in_doubt"; outcome: string; attachments?: Attachment[] };

/** The outcome of an effect whose claim was taken and never settled. */
const NEVER_REPORTED = "it was started and never reported back";

/** Runs one approved effect, at most once. It runs only one, so that each outcome is checkpointed before the next. */
export async function execute(step: Step): Promise<NodeResult> {
  const effect = latestEffects(step.session.effects).find(({ status }) => status === "approved");
  if (!effect) return { update: {}, goto: "controller" };
  const repeat = await whyUnwarned(effect, step);
  if (repeat) return { update: withdrawVoid(effect, repeat)(step), goto: "controller" };
  const ended = await carryOut(step, effect);
  if (ended === "void") return { update: withdrawVoid(effect)(step), goto: "controller" };

  const { status, outcome, attachments } = ended;
  const doubt = status === "in_doubt" && askWhetherItHappened(step, effect, outcome);
  return { update: inOrder(step, settle(effect, status, outcome, attachments), doubt), goto: "controller" };
}

async function carryOut(step: Step, effect: Effect): Promise<Outcome | "void"> {
  const { session, workflow, sessionId, claims, now } = step;
  const definition = workflow.effects.get(effect.name);
  const holds = definition && !whyVoid(effect, session, workflow, now);
  const args = exactArguments(effect, step);
  const argsDigest = digest(args);

  // The claim comes first: once an effect may have taken hold, no other check can say that it did not.
  let claim = await claims.find(effect.id);
  if (!claim) {
    if (!holds) return "void";
    const objection = await objectionTo(effect, step);
    if (objection) return { status: "failed", outcome: objection };
    step.config.signal?.throwIfAborted();
    await listRun(effect, argsDigest, step);
    const isOurs = await claims.take({ effectId: effect.id, sessionId, argsDigest });
    if (isOurs) return run(step, effect, definition, args);
    claim = await claims.find(effect.id);
  }

  if (claim?.argsDigest !== argsDigest)
    return { status: "failed", outcome: "it was already started with other arguments" };
  if (claim.outcome !== null) return { status: "done", outcome: claim.outcome };
  if (holds && definition.idempotent) return run(step, effect, definition, args);
  return { status: "in_doubt", outcome: NEVER_REPORTED };
}

/** An error does not show that nothing happened, so only an idempotent effect is tried again. */
async function run(
  step: Step,
  effect: Effect,
  definition: EffectDefinition,
  args: JsonObject,
): Promise<Outcome> {
  const attempts = definition.idempotent ? step.workflow.limits.attempts : 1;
  const config = traced(step.config, effect.role, effect.handoffId);
  const once = async () => readToolOutput(await definition.run(args, callOf(effect, step)));
  for (let attempt = 1; ; attempt += 1) {
    let output: ReturnType<typeof readToolOutput>;
    try {
      output = await asToolRun(effect.name, args, config, once);
    } catch (error) {
      if (attempt < attempts) continue;
      return { status: "in_doubt", outcome: `it threw: ${messageOf(error)}` };
    }
    // The effect has taken hold, so attachments that are over the limit cannot fail it.
    const excess = whyOverLimit(output.attachments);
    const outcome = excess ? `${output.text}\n(Not kept: ${excess}.)` : output.text;
    await step.claims.settle(effect.id, outcome);
    const kept = excess ? undefined : await storeAttachments(output, step.attachments, step.sessionId);
    return { status: "done", outcome, attachments: kept?.attachments };
  }
}

function askWhetherItHappened(step: Step, effect: Effect, why: string) {
  const { id, name } = effect;
  const definition = step.workflow.effects.get(name);
  const args = exactArguments(effect, step);
  const amount = amountOf(definition, args);
  return escalate({
    reason: "in_doubt",
    question: `Did ${name} take hold? It is in doubt, because ${why}.`,
    recommendation: `Look for the idempotency key ${id} in the system that it acts on, and answer.`,
    from: "execute",
    why,
    evidence: [],
    effect: {
      id,
      name,
      risk: definition?.risk ?? "record_write",
      arguments: traceArguments(step, args, step.session.artifacts).traced,
      ...(Number.isFinite(amount) && { amount }),
    },
  });
}

/** Stops a session for good. Nothing more runs, and the claims say truly what became of each open effect. */
export async function cancel(step: Step): Promise<Update> {
  const { effects, turn } = step.session;
  const settlements = latestEffects(effects)
    .filter(isToRun)
    .map(async (effect) => {
      const claim = await step.claims.find(effect.id);
      if (!claim) return settle(effect, "withdrawn", "the session was cancelled");
      return settle(effect, claim.outcome === null ? "in_doubt" : "done", claim.outcome ?? NEVER_REPORTED);
    });
  const ended = { pending: [], tasks: [], deliveries: [], holder: null, turn: newTurn(turn.number) };
  return inOrder(step, ...(await Promise.all(settlements)), ended, record("session.cancelled", {}));
}
