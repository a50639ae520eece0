import { attaching } from "../../contracts/attachment.js";
import { type Context, OverBudgetError } from "../../contracts/context-policy.js";
import type { Authority, Envelope } from "../../contracts/envelope.js";
import { latestUserText, resultsOf, type Session, type Update } from "../../contracts/session.js";
import type { SentMessage } from "../../contracts/tail.js";
import { blockedOn, type Task } from "../../contracts/task.js";
import { later } from "../../contracts/time.js";
import type { Role } from "../../contracts/workflow.js";
import { oneLine } from "../../packets/one-line.js";
import { envelopeHeader, reportsFor } from "../briefing.js";
import { escalateStuck } from "../escalate.js";
import { versionsOf } from "../gate.js";
import { catchUpOnFacts } from "../intake/read-by-model.js";
import { changeTasks, dropTasks, inOrder, inOrderAsync, record, type Step, spend } from "../step.js";
import { extendTail, openingFor } from "../tail/extend-tail.js";
import { holderFor } from "../tail/holder.js";
import { compileFor, leftOutOf } from "./compile-for.js";

const REPEATS_ALLOWED = 1;

/** Sends tasks to their roles, side by side. What cannot be sent goes to staff. */
export function handOff(start: Step, startable: readonly Task[]): Promise<Update> {
  // Any task tells its role how earlier effects ended. So a task that waited only for that is dropped if there is another.
  const isCovered = (task: Task, index: number) =>
    blockedOn("effects", task) &&
    startable.some((other, at) => other.role === task.role && (at > index || !blockedOn("effects", other)));
  const covered = startable.filter(isCovered);
  const tasks = startable.filter((task) => !covered.includes(task));
  const earlier = tasks.find(({ fanOut }) => fanOut)?.fanOut;
  const fanOut = earlier ?? (tasks.length > 1 ? envelopeHeader(start).handoffId : null);

  const sendings = tasks.map((task) => (step: Step) => {
    const spent = spentBudget(step);
    if (!spent) return send(step, task, { fanOut, isAlone: tasks.length === 1 });
    // One question covers all that the budget holds up.
    const isAsked = step.session.progress.escalations > start.session.progress.escalations;
    const held = changeTasks((each) => each === task, { status: { is: "blocked", on: "staff" }, fanOut });
    return (isAsked ? held : escalateStuck(spent, { task }))(step);
  });
  return inOrderAsync(start, covered.length > 0 && dropTasks((task) => covered.includes(task)), ...sendings);
}

function spentBudget({ session, workflow: { limits } }: Step): string | undefined {
  const { spent } = session.turn;
  if (spent.repeats > REPEATS_ALLOWED) return "The roles are repeating themselves with no progress.";
  if (spent.hops >= limits.hops) return `The turn has used its ${limits.hops} handoffs.`;
  return spent.tokens >= limits.tokens ? `The turn has used its ${limits.tokens} tokens.` : undefined;
}

/** The holder goes on from its packet and its tail. Any other role gets a fresh packet. */
async function send(
  start: Step,
  task: Task,
  { fanOut, isAlone }: { fanOut: string | null; isAlone: boolean },
) {
  const isThis = (each: Task) => each === task;
  const role = start.workflow.roles.get(task.role);
  if (!role)
    return inOrder(start, dropTasks(isThis), escalateStuck(`The workflow has no role named ${task.role}.`));

  const sent = (step: Step, { update, context, appended, ...more }: Sending) => {
    const compiled = envelopeFor(step, role, task, context, more);
    const envelope = step.policy.amend?.(compiled) ?? compiled;
    const { handoffId, firstHandoffId } = envelope;
    const { turn, progress } = step.session;
    const sizes = { contextTokens: context.tokens, historyTokens: progress.historyTokens };
    return inOrder(
      step,
      update,
      changeTasks(isThis, {
        status: { is: "running" },
        handoffId,
        firstHandoffId,
        turn: turn.number,
        fanOut,
      }),
      { progress: { handoffs: progress.handoffs + 1 } },
      spend("hops", 1),
      record("handoff.sent", { envelope, ...sizes, ...leftOutOf(context), appended }, { handoffId }),
    );
  };
  const holder = isAlone && holderFor(start, role, task);
  if (holder) return sent(start, extendTail(start, holder, role, task));

  return inOrderAsync(start, catchUpOnFacts, async (step) => {
    try {
      const context = await compileFor(step, role, task);
      return sent(step, { update: { holder: null }, context, ...openingFor(step, role, task, context) });
    } catch (error) {
      if (!(error instanceof OverBudgetError)) throw error;
      const why = `Nothing could be sent to ${role.name}: ${error.message}. Raise the role's budget.`;
      const routed = record("setback.routed", {
        role: role.name,
        failure: "over_budget",
        remedy: "escalate",
        why,
      });
      return inOrder(step, routed, escalateStuck(why, { task }));
    }
  });
}

/** What a role is sent about the past, and what sending it changes. */
export interface Sending extends Pick<Envelope, "continues"> {
  update: Update;
  context: Context;
  appended?: SentMessage[];
  /** What it may open, besides the artifacts that the context names. */
  readable: string[];
}

function envelopeFor(
  step: Step,
  role: Role,
  task: Task,
  context: Context,
  { continues, readable }: Pick<Sending, "continues" | "readable">,
): Envelope {
  const { workflow, session, now } = step;
  const { goal, why, trigger, person, grant } = task;
  // Authority comes from the role's definition and a person's grant, and from nothing that anyone has said.
  const granted = (kind: keyof Authority, names: string[]) => [
    ...new Set(grant?.kind === kind ? [...names, grant.name] : names),
  ];
  const attachments = (role.readsAttachments && context.attachments) || [];
  const opens = [...[...context.artifactRefs, ...attachments].map(({ id }) => id), ...readable];
  const read = granted("read", [...role.tools.map(({ name }) => name), ...opens]);
  const decide = granted(
    "decide",
    role.proposes.map(({ name }) => name),
  );
  const edit = granted("edit", [...role.drafts]);
  return {
    ...envelopeHeader(step),
    handoffFrom: person ?? "controller",
    handoffTo: role.name,
    kind: person ? "human_to_agent" : "agent_to_agent",
    why,
    trigger,
    goal,
    context: context.text,
    ...(continues && { continues }),
    ...(role.run && sinceFirstAttempt(task, session, context)),
    facts: context.facts,
    results: resultsOf(reportsFor(role, session)),
    artifactRefs: context.artifactRefs,
    ...attaching(attachments),
    allowedActions: [
      ...read.filter((name) => workflow.tools.has(name)).map((name) => `call ${name}`),
      ...decide.map((name) => `propose ${name}`),
      ...edit.map((name) => `draft ${name}`),
    ],
    forbiddenActions: [...workflow.effects.keys()].map(
      (name) => `${decide.includes(name) ? "run" : "propose"} ${name}`,
    ),
    doneWhen: [...role.doneWhen],
    authoritySnapshot: { ...versionsOf(workflow), read, decide, execute: [], edit },
    resumePolicy: trigger === "first_try" || trigger === "retry" ? "restart" : "continue",
    ackRequiredBefore: later(now, workflow.limits.ackWithin),
    returnContract: `${workflow.name}@${workflow.version}/${role.name}`,
  };
}

/** What code needs in order to go on with work that it began elsewhere, such as in another system. */
function sinceFirstAttempt(task: Task, session: Session, context: Context) {
  if (task.trigger === "first_try" || !task.handoffId) return {};
  const said = latestUserText(session);
  const isAnswered = task.trigger === "supplement" && task.turn < session.turn.number;
  return {
    firstHandoffId: task.firstHandoffId ?? task.handoffId,
    ...(isAnswered && oneLine(context.text).includes(oneLine(said)) && { answer: said }),
  };
}
