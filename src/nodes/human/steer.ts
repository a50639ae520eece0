import { type Assignment, assign } from "../../contracts/assignment.js";
import { conform } from "../../contracts/conform.js";
import type { Decision } from "../../contracts/decision.js";
import type { Escalation } from "../../contracts/escalation.js";
import { Json } from "../../contracts/json.js";
import { reportOf } from "../../contracts/session.js";
import { clip } from "../../packets/clip.js";
import type { Observation } from "../../packets/facts.js";
import { valueUnder } from "../../packets/ground.js";
import type { Step } from "../step.js";

export type Change = { what: string; from: Json; to: Json };

const REMARKS_KEPT = 3;

/** Sends a step to a role on a person's word: a handoff from human to agent. */
export function goOn(
  step: Step,
  decision: Decision,
  to: (Pick<Assignment, "role" | "goal"> & Partial<Assignment>) | null,
  what: string,
): void {
  if (!to) return;
  const why = `${decision.by} (staff) ${what}${decision.reason ? `. Reason: ${decision.reason}` : ""}`;
  const grant = (decision.type === "take_over" && decision.grant) || null;
  step.session.turn.queue.push(
    assign({ ...to, why, grant, person: decision.by, trigger: "human_remedy", attempt: 1 }),
  );
}

/** A person's facts are confirmed. Their words go whole to the role that was stuck, and in short to the rest. */
export function takeAnswer(
  step: Step,
  decision: Extract<Decision, { type: "answer" }>,
  escalation: Escalation,
): Change[] {
  const { by, text, facts = {} } = decision;
  const evidence = escalation.envelope.facts;
  const observations = Object.entries(facts).flatMap(([key, given]): Observation[] => {
    const definition = step.workflow.facts.get(key);
    const value = definition && valueUnder(definition, given);
    // The answer is about what the question was about: the first evidence with this key.
    const subject = evidence.find((fact) => fact.key === key)?.subject ?? null;
    const source = { kind: "decision", id: by } as const;
    const times = { observedAt: step.now(), expiresAt: null };
    return value === undefined ? [] : [{ key, subject, value, standing: "confirmed", source, ...times }];
  });
  const learnt = step.learn(observations);

  if (text) remark(step, text);
  goOn(step, decision, escalation.assignment, `answered: ${text ?? `see ${Object.keys(facts).join(", ")}`}`);
  return learnt.map(({ key, value, supersedes }) => ({
    what: key,
    from: step.session.facts.filter(({ id }) => supersedes.includes(id)).map((fact) => fact.value),
    to: value,
  }));
}

export function takeOver(
  step: Step,
  decision: Extract<Decision, { type: "take_over" }>,
  escalation: Escalation,
): Change[] {
  const { progress, turn } = step.session;
  const { by, result, reply, constraints, next, grant } = decision;
  const { assignment, envelope } = escalation;
  const changes: Change[] = [];

  if (constraints) {
    changes.push({ what: "constraints", from: progress.constraints, to: constraints });
    progress.constraints = constraints;
  }
  if (result !== undefined && assignment) {
    changes.push({
      what: `result of ${assignment.role}`,
      from: null,
      to: supplyResult(step, by, escalation, result),
    });
  }
  if (grant) changes.push({ what: "authority", from: null, to: grant });
  if (reply) turn.replies.push({ handoffId: envelope.handoffId, text: reply, assumes: [] });

  if (next) {
    const goal = next === assignment?.role ? assignment.goal : (step.workflow.roles.get(next)?.purpose ?? "");
    changes.push({ what: "next role", from: assignment?.role ?? null, to: next });
    goOn(step, decision, { role: next, goal }, "took over and sent this to you");
  } else if (reply) {
    turn.parked = [];
    turn.ending = { status: "done", reply: null, why: `${by} took over and replied.` };
  } else if (result === undefined) {
    goOn(step, decision, assignment, "took over and sent this back to you");
  }
  return changes;
}

/** The person's result stands in for the role's, and is passed on like any other. */
function supplyResult(step: Step, by: string, { assignment, envelope }: Escalation, given: Json): Json {
  const { turn, reports } = step.session;
  const { role = "", goal = "" } = assignment ?? {};
  const returns = step.workflow.roles.get(role)?.returns;
  const result = returns ? Json.parse(conform(returns, given).data) : given;
  const summary = `${by} (staff) supplied the result: ${JSON.stringify(result)}`;
  reports.push(reportOf({ handoffId: envelope.handoffId, turn: turn.number, role, goal, summary, result }));
  turn.after = "return";
  return result;
}

export function remark({ session }: Step, text: string): void {
  session.progress.remarks = [...session.progress.remarks, clip(text, 50)].slice(-REMARKS_KEPT);
}
