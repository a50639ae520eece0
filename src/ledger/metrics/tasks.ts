import type { Time } from "../../contracts/time.js";
import {
  directHandoffIn,
  effectsCalledIn,
  type RoleHandoff,
  type StaffHandoff,
} from "../replay/handoff-account.js";
import type { Run } from "../replay/runs.js";

/** What the ledger says of one task, with every handoff that worked on it. */
export interface TaskAccount {
  tries: RoleHandoff[];
  outcome: "open" | "passed" | "taken_over" | "dropped";
  /** When a role's return passed review, or a person did the work instead. */
  doneAt: Time | null;
}

/** Follows each task through its retries, supplements, reroutes, direct handoffs and calls to effects, and from one turn into the next. */
export function tasksIn(runs: readonly Run[]): TaskAccount[] {
  const tasks: TaskAccount[] = [];
  let open: TaskAccount[] = [];
  for (const run of runs) {
    for (const handoff of run.handoffs) {
      if (handoff.erased) continue;
      if (handoff.receiver === "staff") {
        takeOver(open, handoff);
        continue;
      }
      let task = taskOf(handoff, open);
      if (!task) {
        task = { tries: [], outcome: "open", doneAt: null };
        tasks.push(task);
        open.push(task);
      }
      task.tries.push(handoff);
      if (handoff.outcome === "passed" && !passedTo(handoff) && !awaitsEffects(handoff))
        Object.assign(task, { outcome: "passed", doneAt: handoff.endedAt });
    }
    for (const task of open) {
      if (task.outcome === "open" && !outlives(task, run)) Object.assign(task, endingOf(task, run));
    }
    open = open.filter(({ outcome }) => outcome === "open");
  }
  return tasks;
}

/** The role to which a handoff's own role passed the task on. */
function passedTo({ outcome, returned }: RoleHandoff): string | undefined {
  return outcome === "passed" && returned ? directHandoffIn(returned)?.role : undefined;
}

function awaitsEffects({ outcome, returned }: RoleHandoff): boolean {
  return outcome === "passed" && returned !== null && effectsCalledIn(returned).length > 0;
}

/** The unfinished task that a handoff takes up again, by the best match. */
function taskOf(handoff: RoleHandoff, tasks: readonly TaskAccount[]): TaskAccount | undefined {
  const whose = (matches: (last: RoleHandoff) => boolean) =>
    tasks.find(({ outcome, tries }) => {
      const last = tries.at(-1);
      return outcome === "open" && last && !handoff.parallel.includes(last.id) && matches(last);
    });
  return (
    whose((last) => passedTo(last) === handoff.to) ??
    whose((last) => last.to === handoff.to && last.sent?.envelope.goal === handoff.sent?.envelope.goal) ??
    whose((last) => last.to === handoff.to) ??
    whose((last) => last.setback?.failure === "wrong_role")
  );
}

function takeOver(tasks: readonly TaskAccount[], { escalation, decided }: StaffHandoff): void {
  if (escalation?.reason !== "stuck" || decided?.decision.type !== "take_over") return;
  const { result, reply, next } = decided.decision;
  const role = escalation.assignment?.role;
  const sendsBack = result === undefined && (next ?? (reply ? undefined : role)) === role;
  const task = tasks.find(({ outcome, tries }) => outcome === "open" && tries.at(-1)?.to === role);
  if (task && !sendsBack) Object.assign(task, { outcome: "taken_over", doneAt: decided.at });
}

/** A task that ended the run by asking the user to answer or to confirm has the next run to finish in. */
function outlives({ tries }: TaskAccount, { status, handoffs, events }: Run): boolean {
  const last = tries.at(-1);
  if (status !== "done" || !last || !handoffs.includes(last)) return status === "open";
  const asksToConfirm = events.some(
    ({ type, sequence }) => type === "confirmation.asked" && sequence > last.sequence,
  );
  return last.setback?.remedy === "ask_user" || (awaitsEffects(last) && asksToConfirm);
}

/** A role that called effects has done its part, even if staff then reply in its place. */
function endingOf({ tries }: TaskAccount, { status }: Run): Partial<TaskAccount> {
  const last = tries.at(-1);
  return status === "done" && last && awaitsEffects(last)
    ? { outcome: "passed", doneAt: last.endedAt }
    : { outcome: "dropped" };
}
