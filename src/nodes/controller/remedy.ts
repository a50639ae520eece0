import { Report, type Update } from "../../contracts/session.js";
import { newTask, type Setback, type Task } from "../../contracts/task.js";
import { words } from "../../ledger/replay/wording.js";
import { clip } from "../../packets/clip.js";
import { escalateStuck } from "../escalate.js";
import { hasFailedToRead } from "../intake/read-by-model.js";
import { addTask, changeTasks, dropTasks, inOrder, record, type Step, spend } from "../step.js";
import { chooseRemedy, type Plan } from "./choose-remedy.js";

/** Deals with a failed attempt by its type of failure, and never by a model's opinion. */
export function remedy(step: Step, task: Task, setback: Setback): Update {
  const { session, workflow } = step;
  const { role, handoffId } = task;
  const before = session.turn.askedBefore.find(
    (asked) => asked.role === role && asked.about === aboutOf(setback),
  );
  const timesAsked = before?.times ?? 0;
  const plan = chooseRemedy(
    { setback, task, timesAsked, hasFailedToRead: hasFailedToRead(session) },
    workflow,
  );
  const routed = { role, failure: setback.failure, remedy: plan.remedy, why: setback.detail };
  return inOrder(
    step,
    record("setback.routed", routed, { handoffId }),
    follow(step, plan, task, setback, timesAsked),
  );
}

/** What tells one question to the user from another. */
function aboutOf({ missing, question }: Setback): string {
  return missing.join("; ") || (question ?? "");
}

function follow(step: Step, plan: Plan, task: Task, setback: Setback, timesAsked: number): Update {
  const { turn, facts } = step.session;
  const { role, goal, handoffId } = task;
  const detail = clip(setback.detail, 200);
  const lacked = clip(aboutOf(setback), 100);
  const attempt = task.attempt + 1;
  const wanted = [...new Set([...task.wanted, ...setback.missing])];
  const isThis = (each: Task) => each === task;
  // A person's grant was for one handoff, so no later attempt has it.
  const again = (trigger: Task["trigger"], why: string, more: Partial<Task> = {}) =>
    changeTasks(isThis, {
      trigger,
      why,
      attempt,
      wanted,
      person: null,
      grant: null,
      status: { is: "ready" },
      ...more,
    });

  switch (plan.remedy) {
    case "retry":
      return again("retry", `The last try failed: ${detail}`)(step);
    case "supplement":
      return again("supplement", `More was found on: ${lacked}`)(step);
    case "wait":
      return again("retry", "The effect that held this up is settled.", {
        status: { is: "blocked", on: "staff" },
      })(step);
    case "ask_user": {
      const { question } = plan;
      const status = {
        is: "blocked",
        on: "user",
        question,
        about: aboutOf(setback),
        times: timesAsked + 1,
      } as const;
      const reply = [...new Set([turn.ending?.reply, question].filter(Boolean))].join("\n\n");
      const ending = { status: "done", reply, why: `Only the user knows: ${lacked}` } as const;
      return inOrder(step, again("supplement", "", { status }), { turn: { ending } });
    }
    case "escalate": {
      const isUnread = setback.failure === "missing_information" && hasFailedToRead(step.session);
      const cause = isUnread ? ". Intake's model failed, so the conversation has not been read" : "";
      return escalateStuck(`${role} could not finish (${words(setback.failure)}): ${detail}${cause}`, {
        task,
        evidence: facts.filter(({ id }) => setback.evidence.includes(id)),
        failure: isUnread ? "model_failure" : setback.failure,
      })(step);
    }
    case "reroute": {
      if (plan.role === null) {
        const report = Report.parse({
          handoffId,
          turn: turn.number,
          role,
          goal,
          summary: detail,
          declined: true,
        });
        return inOrder(step, dropTasks(isThis), { reports: [report] }, spend("repeats", 1));
      }
      if (!plan.returns)
        return again("first_try", `${role} passed it on.`, { role: plan.role, wanted: [], isLast: false })(
          step,
        );
      const finding = { role: plan.role, goal: `Find out: ${lacked}`, why: `${role} lacks it.`, attempt };
      const status = { is: "blocked", on: "role", role: plan.role } as const;
      return inOrder(
        step,
        again("supplement", `${plan.role} has looked for: ${lacked}`, { status }),
        addTask(newTask({ ...finding, turn: turn.number, fanOut: task.fanOut })),
      );
    }
  }
}
