import { attaching, attachmentsOf } from "../../contracts/attachment.js";
import { InputError } from "../../contracts/errors.js";
import type { Update } from "../../contracts/session.js";
import { blockedOn, type Task } from "../../contracts/task.js";
import { newTurn } from "../../contracts/turn.js";
import { artifactsIn, renderHistory } from "../../packets/history.js";
import { countTokens } from "../../packets/tokens.js";
import { answerIn, takeAnswer } from "../confirmation.js";
import { confirmedOnOtherBranches } from "../forks.js";
import { missingFacts } from "../role/acknowledge.js";
import {
  after,
  factsNow,
  inOrder,
  keep,
  merge,
  type NodeResult,
  readContext,
  record,
  type Step,
} from "../step.js";
import { hasFailedToRead, readByModel } from "./read-by-model.js";

/** Starts a turn, and turns the messages that are new into artifacts and facts. */
export async function intake(step: Step): Promise<NodeResult> {
  const { messages, progress } = step.session;
  const startsTurn = messages.length > progress.heard;
  if (!startsTurn && !hasFailedToRead(step.session))
    throw new InputError("There is no new message to answer. Pass one in `messages`.");

  const started = startsTurn && answerIn(step) !== "yes" && (await confirmedOnOtherBranches(step));
  const byCode = inOrder(
    step,
    startsTurn && startTurn,
    readContext,
    readByCode,
    started,
    startsTurn && takeAnswer,
  );
  const byModel = needsFactsNow(step)
    ? await readByModel(after(step, byCode))
    : { update: passOverPlainAnswer(step), usage: [], failure: null };
  const read = merge(byCode, byModel.update);
  const event = record("intake.read", {
    messages: messages.length - progress.readByCode,
    artifacts: read.artifacts?.length ?? 0,
    ...attaching(attachmentsOf(messages.slice(progress.readByCode))),
    facts: read.facts ?? [],
    usage: byModel.usage,
    failure: byModel.failure,
  });
  return { update: inOrder(step, read, event, startsTurn && returnToAskers), goto: "controller" };
}

/**
 * A model's reading costs a call, so it is put off while the role that holds the conversation will read the message
 * itself. The controller and review catch up if they come to need the facts.
 */
function needsFactsNow(step: Step): boolean {
  const { holder, pending } = step.session;
  if (hasFailedToRead(step.session)) return true;
  if (isPlainAnswer(step)) return false;
  // The message may correct a fact on which a question to staff rests.
  if (pending.length > 0) return true;
  return !answerIn(step) && (!holder || step.workflow.route !== undefined);
}

/** A plain yes or no holds no fact, so no model need ever read it. */
const isPlainAnswer = (step: Step) => ["yes", "no"].includes(answerIn(step) ?? "");

function passOverPlainAnswer(step: Step): Update {
  const { messages, progress } = step.session;
  const isAlone = messages.slice(progress.readByModel, -1).every(({ role }) => role !== "user");
  return isPlainAnswer(step) && isAlone
    ? { progress: { readByModel: messages.length, shownToModel: messages.length } }
    : {};
}

/** Budgets start afresh. Unfinished tasks, replies that wait on an effect, and a request for confirmation are carried over. */
function startTurn({ session, workflow }: Step): Update {
  const { turn, tasks, messages, progress } = session;
  const { requestId, sentAt } = messages.slice(progress.heard).findLast(({ role }) => role === "user") ?? {};
  const request = requestId && sentAt ? { id: requestId, receivedAt: sentAt } : undefined;
  const askedBefore = tasks.flatMap((task) => {
    const asked = blockedOn("user", task);
    return asked ? { role: task.role, about: asked.about, times: asked.times } : [];
  });
  const replies = turn.replies.filter(({ status }) => status === "waiting");
  const number = turn.number + 1;
  return {
    turn: { ...newTurn(number), replies, askedBefore, confirmation: turn.confirmation },
    tasks: tasks.filter(({ status }) => status.is === "blocked"),
    result: {},
    ...(request && { progress: { lastRequest: request.id } }),
    ...record("turn.started", {
      turn: number,
      workflow: workflow.name,
      workflowVersion: workflow.version,
      request,
    }),
  };
}

function readByCode(step: Step): Update {
  const { messages, progress } = step.session;
  const historyTokens =
    progress.historyTokens + countTokens(renderHistory(messages.slice(progress.readByCode)));
  return {
    ...keep(step, artifactsIn(messages, step.now, progress.readByCode)),
    progress: { historyTokens, readByCode: messages.length, heard: messages.length },
  };
}

/** An answer goes straight back to the role that asked. If a required fact is still lacking, it was no answer. */
function returnToAskers(step: Step): Update {
  const { tasks, turn } = step.session;
  const next = tasks.flatMap((task): Task | [] => {
    if (!blockedOn("user", task)) return task;
    const role = step.workflow.roles.get(task.role);
    if (!role || missingFacts(role, factsNow(step)).length > 0) return [];
    const again = { why: "The user has answered.", trigger: "supplement", attempt: 1, fanOut: null } as const;
    return { ...task, ...again, wanted: [], hasCalledEffects: false, status: { is: "ready" } };
  });
  return {
    tasks: next,
    turn: { isRouted: turn.isRouted || next.some(({ status }) => status.is === "ready") },
  };
}
