import { latestEffects } from "../../contracts/effect.js";
import { messageOf } from "../../contracts/errors.js";
import type { FailureType } from "../../contracts/return-packet.js";
import {
  effectsOfTurn,
  latestUserText,
  reportsOfTurn,
  resultsOf,
  type Update,
} from "../../contracts/session.js";
import { newTask, type Task } from "../../contracts/task.js";
import { totalTokens, type Usage } from "../../contracts/usage.js";
import type { Route, RouteView } from "../../contracts/workflow.js";
import { effectsBeingRead } from "../confirmation.js";
import { escalateStuck } from "../escalate.js";
import { catchUpOnFacts } from "../intake/read-by-model.js";
import { factsNow, inOrder, inOrderAsync, record, type Step, spend, trustedContext } from "../step.js";
import { routeByModel } from "./route-by-model.js";

/** A route, or why none could be chosen. `usage` is there only if a model was asked. */
export type Choice = { usage?: Usage[] } & ({ route: Route } | { failure: string; type?: FailureType });

/** Makes the next tasks, or ends the turn. A model is asked only where no code can tell. */
export async function route(start: Step): Promise<Update> {
  return inOrderAsync(start, start.workflow.route && catchUpOnFacts, async (step) => {
    const view = viewOf(step);
    const choice = afterLastRoles(step, view) ?? byWorkflow(step, view) ?? byDefault(step, view);
    if (choice) return follow(step, choice);
    return inOrderAsync(step, catchUpOnFacts, async (read) => follow(read, await routeByModel(read)));
  });
}

function follow(step: Step, choice: Choice): Update {
  const { session, workflow } = step;
  const { usage = [] } = choice;
  const routed = inOrder(step, spend("tokens", totalTokens(usage)), { turn: { isRouted: true } });
  if ("failure" in choice) {
    const asking = escalateStuck(`No next step could be chosen: ${choice.failure}`, { failure: choice.type });
    return inOrder(step, routed, record("route.failed", { why: choice.failure, usage }), asking);
  }

  const { to, last: isLast = false, reply = null, why = "The workflow's routing chose it." } = choice.route;
  const chosen = to.map((each) => {
    const { role, goal } =
      typeof each === "string" ? { role: each, goal: workflow.roles.get(each)?.purpose ?? "" } : each;
    return newTask({ role, goal, why, isLast, turn: session.turn.number });
  });
  const roles = chosen.map(({ role }) => role);
  const isOver = ({ role, status }: Task) =>
    status.is === "done" || (status.is === "ready" && roles.includes(role));
  const tasks = [...session.tasks.filter((task) => !isOver(task)), ...chosen];
  const ends = !tasks.some(({ status }) => status.is === "ready");
  return inOrder(
    step,
    routed,
    { tasks },
    ends && { turn: { ending: { status: "done", reply, why } } },
    record("route.chosen", { by: choice.usage ? "model" : "code", roles, why, usage }),
  );
}

/** A route with `last` has said that the turn is over once its roles have replied. */
function afterLastRoles(step: Step, { after }: RouteView): Choice | undefined {
  const last = step.session.tasks.filter(({ isLast }) => isLast);
  return after === "return" ? ifAllHaveReplied(step, last) : undefined;
}

function byWorkflow(step: Step, view: RouteView): Choice | undefined {
  try {
    const route = step.workflow.route?.(view);
    if (route && !Array.isArray(route.to)) throw new TypeError("`to` must be a list of roles");
    return route && { route };
  } catch (error) {
    return { failure: `the workflow's route failed: ${messageOf(error)}` };
  }
}

/**
 * An answer to a request for confirmation goes to the role that made it. A team of one leaves nothing to choose. In
 * any other, the holder gets a message, and a reply ends the turn.
 */
function byDefault(step: Step, { after, hasReply }: RouteView): Choice | undefined {
  const { workflow, session } = step;
  const readers = new Set(effectsBeingRead(session).map(({ role }) => role));
  if (readers.size > 0) return { route: { to: [...readers], why: "The user has answered." } };
  if (workflow.roles.size === 1) {
    const hasAnswered = after === "return" || (after === "effect" && hasReply);
    const [to, why] = hasAnswered
      ? [[], "The only role has answered."]
      : [[...workflow.roles.keys()], "The only role."];
    return { route: { to, why } };
  }
  if (after !== "message")
    return ifAllHaveReplied(
      step,
      session.tasks.filter(({ status }) => status.is === "done"),
    );
  const holder = session.holder?.role ?? "";
  return workflow.roles.has(holder)
    ? { route: { to: [holder], why: `${holder} holds the conversation.` } }
    : undefined;
}

function ifAllHaveReplied({ session }: Step, tasks: readonly Task[]): Choice | undefined {
  const hasReplied = ({ status, handoffId }: Task) =>
    status.is === "done" &&
    status.endsTurn &&
    session.turn.replies.some((reply) => reply.handoffId === handoffId);
  if (tasks.length === 0 || !tasks.every(hasReplied)) return undefined;
  return { route: { to: [], why: `${tasks.map(({ role }) => role).join(" and ")} had the last word.` } };
}

function viewOf(step: Step): RouteView {
  const { session } = step;
  const { turn } = session;
  const reports = reportsOfTurn(session);
  const earlier = {
    results: resultsOf(session.reports.filter((report) => report.turn < turn.number)),
    effects: latestEffects(session.effects).filter((effect) => effect.turn < turn.number),
  };
  return {
    after: turn.isRouted ? turn.after : "message",
    message: latestUserText(session),
    results: resultsOf(reports),
    effects: effectsOfTurn(session),
    ...(turn.number > 1 && { earlier }),
    ...(turn.decision && { decision: turn.decision }),
    hasReply: turn.replies.some(({ status }) => status !== "given"),
    suggested: reports.at(-1)?.next ?? null,
    facts: factsNow(step),
    context: trustedContext(step),
  };
}
