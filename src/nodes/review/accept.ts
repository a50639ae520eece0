import { nextVersion } from "../../contracts/artifact.js";
import { digest } from "../../contracts/digest.js";
import { isRaisedIn } from "../../contracts/escalation.js";
import { Json } from "../../contracts/json.js";
import { Report, reportsOfTurn, type Update } from "../../contracts/session.js";
import { blockedOn, type Task } from "../../contracts/task.js";
import { sameTopic } from "../../packets/facts.js";
import { withdrawEscalation } from "../escalate.js";
import { changeTasks, dropTasks, inOrder, type Step, spend } from "../step.js";
import { type Handoff, isInterim } from "./handoff.js";

/** Takes a return that has passed into the session, but for its proposals. */
export const accept = (handoff: Handoff) => (step: Step) => {
  const { role, packet, delivery } = handoff;
  const drafts = packet.drafts.map((draft) => ({ session, now }: Step) => {
    const version = nextVersion(session, { ...draft, author: role.name, observedAt: now });
    return version ? { artifacts: [version] } : {};
  });
  const isCall = delivery.builtFrom === "calls";
  return inOrder(
    step,
    withdrawOvertaken(handoff.task),
    ...drafts,
    !isCall && keepReply(handoff),
    !isCall && report(handoff),
    finish(handoff),
  );
};

export const keepReply =
  ({ packet, delivery, envelope: { handoffId } }: Handoff) =>
  ({ session: { turn } }: Step): Update => {
    // Words within a return packet are not streamed.
    const status =
      delivery.isStreamed && (delivery.builtFrom || packet.goal !== undefined) ? "streamed" : "waiting";
    return packet.reply
      ? { turn: { replies: [...turn.replies, { handoffId, text: packet.reply, assumes: [], status }] } }
      : {};
  };

/** A task that is handed off goes on under its new role. A call to an effect is blocked later, by `propose`. */
function finish({ task, role, packet, delivery }: Handoff) {
  const isThis = ({ handoffId }: Task) => handoffId === task.handoffId;
  const { next, goal } = packet;
  if (next && goal !== undefined) {
    const fresh = {
      why: `${role.name} passed it on.`,
      trigger: "first_try",
      person: null,
      grant: null,
      attempt: 1,
    } as const;
    return changeTasks(isThis, { ...fresh, role: next, goal, wanted: [], status: { is: "ready" } });
  }
  const endsTurn = delivery.builtFrom === "words" || (task.isLast && next === null);
  return changeTasks(isThis, { status: { is: "done", endsTurn } });
}

const report = (handoff: Handoff) => (step: Step) => {
  const { session } = step;
  const { role, packet, envelope, toolResults } = handoff;
  const declined = isInterim(handoff) && packet.result === null;
  const result = role.returns && !declined ? Json.parse(role.returns.parse(packet.result)) : packet.result;
  // Wording is left out, since a model that repeats itself seldom uses the same words.
  const fingerprint = digest([
    role.name,
    result,
    packet.drafts,
    packet.effects.map(({ name, args }) => [name, args]),
    packet.facts.map(({ key, value }) => [key, value]),
    toolResults.map(({ hash }) => hash),
    ...(declined ? [packet.next] : []),
  ]).slice(0, 16);
  const repeats = reportsOfTurn(session).some((each) => each.fingerprint === fingerprint);
  const kept = {
    ...packet,
    ...envelope,
    turn: session.turn.number,
    role: role.name,
    declined,
    result,
    fingerprint,
  };
  return inOrder(
    step,
    { reports: [Report.parse(kept)] },
    repeats && !renewsExpired(step, handoff) && spend("repeats", 1),
  );
};

/** To look again at what has expired is progress, even if nothing has changed. */
function renewsExpired({ session: { facts }, now }: Step, { found }: Handoff): boolean {
  return found.some((observation) => {
    const before = facts.findLast(
      (fact) => sameTopic(fact, observation) && fact.observedAt < observation.observedAt,
    );
    return Boolean(before?.expiresAt && before.expiresAt <= now);
  });
}

/** Withdraws what earlier turns asked and held back about a task that has now gone through. A judgement stays. */
const withdrawOvertaken =
  ({ role, goal }: Task) =>
  (step: Step): Update => {
    const { pending, turn } = step.session;
    const isSame = (other: Pick<Task, "role" | "goal">) => other.role === role && other.goal === goal;
    const overtaken = pending.filter((escalation) => {
      const { reason, failure, assignment } = escalation;
      const isForStaff = reason !== "stuck" || failure === "needs_judgement" || failure === "not_authorised";
      return !isForStaff && !isRaisedIn(turn.number, escalation) && (!assignment || isSame(assignment));
    });
    return inOrder(
      step,
      dropTasks((task) => task.turn < turn.number && blockedOn("staff", task) && isSame(task)),
      ...overtaken.map((escalation) => withdrawEscalation(escalation, `${role} has since done the step`)),
    );
  };
