import { type Effect, isOpen, latestEffects } from "../contracts/effect.js";
import { isRaisedIn } from "../contracts/escalation.js";
import { effectById, type Session } from "../contracts/session.js";
import { blockedOn, type Setback, type Task } from "../contracts/task.js";
import type { Time } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";
import { effectsBeingRead, hasToConfirm } from "./confirmation.js";
import { whyVoid } from "./gate.js";
import { readyReplies } from "./reply.js";

export type NextStep =
  | { do: "remedy"; task: Task; setback: Setback }
  | { do: "withdraw_void" | "withdraw_unconfirmed" | "execute"; effect: Effect }
  | { do: "hand_off"; tasks: Task[] }
  | { do: "route" | "ask_person" | "reply" };

/** The scheduler. It is the one place that says what comes before what, and the first line that applies wins. */
export function nextStep(session: Session, workflow: Workflow, now: Time): NextStep {
  const { tasks, turn } = session;
  const effects = latestEffects(session.effects);

  const failed = tasks.find(({ status }) => status.is === "failed");
  if (failed?.status.is === "failed") return { do: "remedy", task: failed, setback: failed.status.setback };

  const voided = effects.find((each) => each.status === "pending" && whyVoid(each, session, workflow, now));
  if (voided) return { do: "withdraw_void", effect: voided };

  // What is approved runs at once, whatever else still waits.
  const approved = effects.find(({ status }) => status === "approved");
  if (approved) return { do: "execute", effect: approved };

  // A new message comes before older work, which could otherwise keep it from being heard.
  if (!turn.isRouted) return { do: "route" };

  const startable = tasks.filter((task) => canStart(task, session));
  if (startable.length > 0) return { do: "hand_off", tasks: startable };

  // The user confirmed in a sentence. The role has now read it, and has not agreed by making the same call again.
  const [unconfirmed] = effectsBeingRead(session);
  if (unconfirmed) return { do: "withdraw_unconfirmed", effect: unconfirmed };

  if (turn.ending || hasToConfirm(session)) return { do: "reply" };
  if (!waitsForStaff(session)) return { do: "route" };
  return { do: !turn.isAnswered || readyReplies(session).length > 0 ? "reply" : "ask_person" };
}

function canStart({ status }: Task, session: Session): boolean {
  if (status.is !== "blocked") return status.is === "ready";
  switch (status.on) {
    case "effects":
      return status.effectIds.flatMap((id) => effectById(session, id) ?? []).every((each) => !isOpen(each));
    case "role":
      if (session.pending.some((escalation) => isRaisedIn(session.turn.number, escalation))) return false;
      // A task that is itself waiting for a role does not count, or two could wait for each other for ever.
      return session.tasks.every(
        (other) => other.role !== status.role || other.status.is === "done" || blockedOn("role", other),
      );
    case "staff":
      return session.pending.length === 0 && !session.tasks.some((other) => other.status.is === "ready");
    case "user":
    case "escalation":
      // The user's message or staff's decision makes these ready.
      return false;
  }
}

/** Staff's questions from earlier turns do not hold up the answer to a new message, unless its own task is blocked. */
function waitsForStaff({ pending, tasks, turn }: Session): boolean {
  const isHeldUp = tasks.some((task) => task.turn === turn.number && task.status.is === "blocked");
  return pending.some((escalation) => turn.isAnswered || isHeldUp || isRaisedIn(turn.number, escalation));
}
