import { type Artifact, createArtifact } from "../contracts/artifact.js";
import { type Attachment, attaching } from "../contracts/attachment.js";
import { type Effect, latestEffects } from "../contracts/effect.js";
import { messageOf } from "../contracts/errors.js";
import type { JsonObject } from "../contracts/json.js";
import type { Session, Update } from "../contracts/session.js";
import { blockedOn, newTask } from "../contracts/task.js";
import type { EffectCall, EffectDefinition } from "../contracts/workflow.js";
import { admit } from "../packets/facts.js";
import { factsOutdatedBy } from "../packets/tool-facts.js";
import { withdrawEscalation } from "./escalate.js";
import { whyVoid } from "./gate.js";
import { addTask, dropTasks, factsNow, inOrder, record, type Step, trustedContext } from "./step.js";
import { inTime, TimeLimitError } from "./time-limit.js";

/** Records how an effect ended. Words that assumed that it would run are dropped if it has not. */
export const settle =
  (effect: Effect, status: Effect["status"], outcome: string, attachments?: Attachment[]) => (step: Step) => {
    const settled = { ...effect, status, outcome, turn: step.session.turn.number };
    return inOrder(
      step,
      { effects: [settled], turn: { after: "effect" } },
      record(
        "effect.settled",
        { effect: settled, ...attaching(attachments) },
        { handoffId: effect.handoffId },
      ),
      status === "done" ? keepOutcome(effect, outcome, attachments) : dropReplies(effect.id),
    );
  };

/** What an effect returns is evidence, as a tool's result is, and newer than what was looked up before it. */
const keepOutcome = (effect: Effect, content: string, attachments?: Attachment[]) => (step: Step) => {
  const { session, workflow, now } = step;
  const { name, role: author } = effect;
  const id = outcomeIdOf(effect, session);
  const args = JSON.stringify(effect.args);
  const place = { position: session.messages.length, author, observedAt: now };
  const artifact = createArtifact({
    id,
    version: 1,
    kind: "tool_result",
    name,
    args,
    content,
    ...attaching(attachments),
    ...place,
  });
  const changesRecords = workflow.effects.get(name)?.risk !== "outside_send";
  const outdated = changesRecords ? factsOutdatedBy(effect, factsNow(step), session.artifacts) : [];
  return { artifacts: [artifact], facts: admit(session.facts, outdated) };
};

/** The id of the artifact that holds an effect's outcome, such as `h4.e1`. Models read it, so it is short. */
export function outcomeIdOf({ id, handoffId }: Effect, { effects }: Session): string {
  const proposed = new Set(effects.flatMap((effect) => (effect.handoffId === handoffId ? effect.id : [])));
  return `${handoffId}.e${[...proposed].indexOf(id) + 1}`;
}

/** Drops the words of a handoff, or all the words that assume an effect, unless the user has had them. */
export const dropReplies =
  (id: string) =>
  ({ session: { turn } }: Step): Update => {
    const replies = turn.replies.filter(
      ({ status, handoffId, assumes }) => status !== "waiting" || (handoffId !== id && !assumes.includes(id)),
    );
    return { turn: { replies } };
  };

/** Drops the tasks that wait only on these effects, where their roles have nothing to say of how they end. */
export const dropCallers = (effectIds: readonly string[]) =>
  dropTasks((task) => blockedOn("effects", task)?.effectIds.every((id) => effectIds.includes(id)));

export const withdraw = (effect: Effect, why: string) => (step: Step) => {
  const escalation = escalationOn(effect, step.session);
  return inOrder(step, escalation && withdrawEscalation(escalation, why), settle(effect, "withdrawn", why));
};

/** Withdraws an effect that no approval could cover any more, and has its role look again. */
export const withdrawVoid = (effect: Effect, reason?: string) => (step: Step) => {
  const { session, workflow, now } = step;
  const { role, name, handoffId } = effect;
  const why = reason ?? whyVoid(effect, session, workflow, now);
  const escalation = escalationOn(effect, session);
  const isUnderWay =
    session.tasks.some((task) => task.role === role && task.status.is === "ready") ||
    latestEffects(session.effects).some(
      (other) => other.name === name && other.status === "pending" && other.handoffId !== handoffId,
    );
  const again = newTask({
    role,
    // The old goal may name the very value that was corrected.
    goal: `Look again at whether ${name} is called for, on what is known now.`,
    why: `Your ${name} was withdrawn: ${why}.`,
    trigger: "retry",
    turn: session.turn.number,
    firstDeadline: escalation?.overdueSince ?? escalation?.envelope.ackRequiredBefore ?? undefined,
  });
  return inOrder(step, withdraw(effect, why), !isUnderWay && addTask(again));
};

export function escalationOn({ id }: Effect, { pending }: Session) {
  return pending.find(({ effect }) => effect?.id === id);
}

/** The arguments that an approver sees and the effect receives, with a draft's text in place of its name. */
export function exactArguments({ name, args, restsOn }: Effect, { session, workflow }: Step): JsonObject {
  const draft = session.artifacts.find(
    ({ id, version }) => id === restsOn.draft?.id && version === restsOn.draft.version,
  );
  return withDraftText(args, workflow.effects.get(name)?.draft, draft);
}

export function withDraftText(
  args: JsonObject,
  field?: string,
  draft?: Pick<Artifact, "content">,
): JsonObject {
  return field && draft ? { ...args, [field]: draft.content } : args;
}

/** The arguments that have to trace to evidence. A draft is the role's own writing. */
export function withoutDraft(args: JsonObject, field = ""): JsonObject {
  const { [field]: _, ...plain } = args;
  return plain;
}

/** The second argument of an effect's functions. */
export function callOf({ id }: Effect, step: Step, signal: AbortSignal): EffectCall {
  return {
    idempotencyKey: id,
    context: trustedContext(step),
    sessionId: step.sessionId,
    store: step.store,
    signal,
  };
}

/** Why an effect's precondition keeps it from running, or nothing. It only reads, so one that hangs is tried again. */
export async function objectionTo(
  effect: Effect,
  step: Step,
): Promise<{ why: string; isUnanswered?: boolean } | undefined> {
  const { workflow, config } = step;
  const check = (signal: AbortSignal) =>
    workflow.effects
      .get(effect.name)
      ?.precondition?.(exactArguments(effect, step), callOf(effect, step, signal));
  for (let attempt = 1; ; attempt += 1) {
    try {
      const why = await inTime(workflow, check, config.signal);
      return why ? { why } : undefined;
    } catch (error) {
      const isUnanswered = error instanceof TimeLimitError;
      if (isUnanswered && attempt < workflow.limits.attempts) continue;
      return { why: `its precondition could not be checked: ${messageOf(error)}`, isUnanswered };
    }
  }
}

/** What whoever decides is asked. The exact arguments are shown beside it, so a plain question will do. */
export function questionOn(definition: EffectDefinition, args: JsonObject): string {
  try {
    return definition.question?.(args) ?? `Run ${definition.name}?`;
  } catch (error) {
    return `Run ${definition.name}? (Its question could not be written: ${messageOf(error)})`;
  }
}

/** What an approver's limit must cover. It is `NaN` if it is unknown, which no limit covers. */
export function amountOf(definition: EffectDefinition | undefined, args: JsonObject): number | undefined {
  if (!definition?.amount) return definition?.risk === "money" ? Number.NaN : undefined;
  try {
    // `Number` and arithmetic read `null` and blank text as 0, which would be within every limit.
    const amount = Number(String(definition.amount(args)).trim() || Number.NaN);
    const hasBlank = Object.values(args).some(
      (value) => value === null || (typeof value === "string" && !value.trim()),
    );
    return amount === 0 && hasBlank ? Number.NaN : amount;
  } catch {
    return Number.NaN;
  }
}
