import { nextVersion, refTo } from "../../contracts/artifact.js";
import { conform } from "../../contracts/conform.js";
import type { Decision, DecisionOf, DecisionType } from "../../contracts/decision.js";
import { type Effect, isToRun, latestEffects } from "../../contracts/effect.js";
import type { Grant } from "../../contracts/envelope.js";
import { describeIssues } from "../../contracts/errors.js";
import { type Escalation, isRaisedIn, partiesTo } from "../../contracts/escalation.js";
import { Json, textOf } from "../../contracts/json.js";
import type { Change } from "../../contracts/ledger-event.js";
import { effectById, Report, type Update } from "../../contracts/session.js";
import { blockedOn, newTask, type Task } from "../../contracts/task.js";
import { clip } from "../../packets/clip.js";
import { admit, type Observation } from "../../packets/facts.js";
import { valueUnder } from "../../packets/ground.js";
import { dropCallers, dropReplies, settle, withdraw } from "../effects.js";
import { withdrawEscalation } from "../escalate.js";
import { addTask, dropTasks, inOrder, type Step } from "../step.js";
import { changesIn, editedArguments } from "./edit.js";
import { approve } from "./two-approvers.js";

/** A decision with the question that it settles. */
interface Given<Type extends DecisionType> {
  decision: DecisionOf<Type>;
  escalation: Escalation;
}

interface Settling<Type extends DecisionType> extends Given<Type> {
  /** The task that was stuck on the question, or else the one that raised it. */
  task: Task | undefined;
}

type Reading = Pick<Step, "session" | "workflow">;

export interface Rule<Type extends DecisionType> {
  /** Why the decision cannot be taken as it is given, or nothing if it can. */
  fault?(given: Given<Type>, step: Reading): string | undefined;
  /**
   * What it does, and what the ledger lists as changed. The question is closed already, and its task is gone unless
   * this sends it again. An effect that is not approved is ended afterwards, as `DECISIONS` says.
   */
  apply(given: Settling<Type>, step: Step): { update: Update; changes?: Change[] };
}

/** What each kind of decision does to a session. */
export const RULES: { [Type in DecisionType]: Rule<Type> } = {
  approve: {
    apply({ decision, escalation, task }, step) {
      const effect = effectById(step.session, escalation.effect?.id);
      const go = effect ? approve(effect, decision, escalation) : sendOn(task, decision, "said to go on");
      return { update: go(step) };
    },
  },
  edit: {
    fault: ({ decision, escalation }, { workflow }) => editedArguments(decision, escalation, workflow).fault,
    apply: applyEdit,
  },
  reject: {
    apply: ({ decision, escalation }, step) => ({
      update: escalation.effect ? {} : giveUp(step, escalation, inWords(decision, "gave up")),
    }),
  },
  answer: { fault: faultInAnswer, apply: applyAnswer },
  take_over: { fault: faultInTakeOver, apply: applyTakeOver },
};

export function inWords({ by, reason }: Decision, did: string): string {
  return reason ? `${by} ${did}: ${reason}` : `${by} ${did}`;
}

/** Sends a task to a role on a person's word, which makes a handoff from human to agent. */
const sendOn =
  (task: Task | undefined, { by, reason }: Decision, did: string, grant: Grant | null = null) =>
  (step: Step): Update => {
    const why = `${by} (staff) ${did}${reason ? `. Reason: ${reason}` : ""}`;
    const fields = {
      why,
      grant,
      person: by,
      trigger: "human_remedy",
      attempt: 1,
      status: { is: "ready" },
    } as const;
    return task ? addTask({ ...task, ...fields })(step) : {};
  };

const REMARKS_KEPT = 3;

/** Staff's words reach every later packet, in short. */
const remark =
  (text: string) =>
  ({ session }: Step): Update => ({
    progress: { remarks: [...session.progress.remarks, clip(text, 50)].slice(-REMARKS_KEPT) },
  });

/** Approves exactly the approver's edit. An edited draft gets a new version. */
function applyEdit({ decision, escalation }: Settling<"edit">, step: Step) {
  const { session, workflow, now } = step;
  const effect = effectById(session, escalation.effect?.id) as Effect;
  const changes = changesIn(decision, escalation, workflow);

  const { draft } = effect.restsOn;
  const redrafted = changes.find(({ what }) => what === workflow.effects.get(effect.name)?.draft);
  const version =
    draft &&
    redrafted &&
    nextVersion(session, {
      name: draft.id,
      content: textOf(redrafted.to),
      author: decision.by,
      observedAt: now,
    });
  const changed = Object.fromEntries(
    changes.filter((each) => each !== redrafted).map(({ what, to }) => [what, to]),
  );
  const restsOn = { ...effect.restsOn, draft: version ? refTo(version) : draft };
  const edited = { ...effect, args: { ...effect.args, ...changed }, restsOn };
  const update = inOrder(
    step,
    version && { artifacts: [version] },
    changes.length > 0 && dropReplies(effect.id),
    approve(edited, decision, escalation),
  );
  return { update, changes };
}

/** Gives up the turn that raised a question, with all that it proposed. Other turns' work is left alone. */
function giveUp(step: Step, escalation: Escalation, why: string): Update {
  const { effects, pending, turn } = step.session;
  const isGivenUp = (number: number) => isRaisedIn(number, escalation);
  const unwanted = latestEffects(effects).filter((effect) => isGivenUp(effect.turn) && isToRun(effect));
  // An effect's question goes with the effect, and an effect in doubt still needs its answer.
  const others = pending.filter(
    ({ envelope, effect }) => envelope.runId === escalation.envelope.runId && !effect,
  );
  const replies = turn.replies.filter(({ status, assumes }) => status !== "waiting" || assumes.length > 0);
  return inOrder(
    step,
    isGivenUp(turn.number) && { turn: { replies } },
    ...unwanted.map((effect) => withdraw(effect, why)),
    ...others.map((other) => withdrawEscalation(other, why)),
    dropTasks((task) => isGivenUp(task.turn)),
    remark(`Give up on this: ${escalation.envelope.goal}`),
    { turn: { ending: { status: "failed", reply: null, why } } },
  );
}

function faultInAnswer({ decision, escalation }: Given<"answer">, { workflow }: Reading) {
  const { text, facts = {}, happened, side } = decision;
  const isInDoubt = escalation.reason === "in_doubt";
  if (isInDoubt && happened === undefined) return "say whether it happened: happened=true or false";
  if (!isInDoubt && happened !== undefined) return "no effect is in doubt here";
  const parties = partiesTo(escalation).map(({ role }) => role);
  if (side !== undefined && !parties.includes(side))
    return `there is no side "${side}" to rule for. There are: ${parties.join(", ") || "none"}`;
  if (!isInDoubt && !text && !side && Object.keys(facts).length === 0)
    return `an answer needs ${parties.length > 0 ? "a side, " : ""}text or facts`;
  for (const [key, value] of Object.entries(facts)) {
    const definition = workflow.facts.get(key);
    if (!definition)
      return `there is no fact "${key}". There are: ${[...workflow.facts.keys()].join(", ") || "none"}`;
    const { error } = conform(definition.schema, value);
    if (error) return `the value of ${key} breaks its schema (${describeIssues(error)})`;
  }
  return undefined;
}

/** Staff's facts are confirmed. Their words go whole to the role that was stuck, and in short to the rest. */
function applyAnswer({ decision, escalation, task }: Settling<"answer">, step: Step) {
  const { session, workflow, now } = step;
  const { by, facts: given = {}, happened } = decision;
  const side = escalation.sides?.find(({ role }) => role === decision.side);
  const text = side
    ? `Ruled for ${side.role} (${side.ruling}). ${decision.text ?? ""}`.trim()
    : decision.text;
  const written = Object.entries(given).flatMap(([key, typed]) => {
    const definition = workflow.facts.get(key);
    const value = definition && valueUnder(definition, typed);
    // The answer is about what the question was about, which is the first evidence with this key.
    const subject = escalation.envelope.facts.find((fact) => fact.key === key)?.subject ?? null;
    return value === undefined ? [] : { key, subject, value };
  });
  const upheld = side?.disputed?.filter(({ key }) => !(key in given)) ?? [];
  const source = { kind: "decision", id: by } as const;
  const observations = [...upheld, ...written].map(
    (finding): Observation => ({
      ...finding,
      standing: "confirmed",
      source,
      observedAt: now,
      expiresAt: null,
    }),
  );
  const facts = admit(session.facts, observations);
  const doubted = effectById(session, escalation.effect?.id);
  const found = inWords(decision, `found that it ${happened ? "took" : "did not take"} hold`);
  const update = inOrder(
    step,
    { facts },
    text !== undefined && remark(text),
    sendOn(task, decision, `answered: ${text ?? `see ${Object.keys(given).join(", ")}`}`),
    doubted && settle(doubted, happened ? "done" : "failed", found),
  );
  const changes = facts.map(({ key, value, supersedes }) => ({
    what: key,
    from: session.facts.filter(({ id }) => supersedes.includes(id)).map((fact) => fact.value),
    to: value,
  }));
  return { update, changes };
}

function faultInTakeOver({ decision, escalation }: Given<"take_over">, { session, workflow }: Reading) {
  const { result, reply, constraints, next, grant } = decision;
  const role = workflow.roles.get(escalation.assignment?.role ?? "");
  if ([result, reply, constraints, next, grant].every((field) => field === undefined))
    return "taking over needs a result, a reply, constraints, a next role or a grant";
  if (next !== undefined && !workflow.roles.has(next))
    return `there is no role "${next}". There are: ${[...workflow.roles.keys()].join(", ")}`;
  if (result !== undefined) {
    if (!role) return "no one role's step is waiting here, so there is no result to supply";
    const error = role.returns && conform(role.returns, result).error;
    if (error) return `the result breaks the schema of ${role.name} (${describeIssues(error)})`;
  }
  if (!grant) return undefined;
  if (!next && (!role || result !== undefined || reply)) return "a grant needs a next role to receive it";
  const grantable = {
    decide: [...workflow.effects.keys()],
    read: [...workflow.tools.keys(), ...session.artifacts.map(({ id }) => id)],
    edit: [...workflow.roles.values()].flatMap(({ drafts }) => drafts),
  };
  return grantable[grant.kind].includes(grant.name)
    ? undefined
    : `there is no "${grant.name}" to ${grant.kind}`;
}

function applyTakeOver({ decision, escalation, task }: Settling<"take_over">, step: Step) {
  const { session, workflow } = step;
  const { by, reply, constraints, next, grant } = decision;
  const { handoffId } = escalation.envelope;
  const turn = session.turn.number;
  const report =
    task && decision.result !== undefined ? suppliedResult(step, decision, task, handoffId) : undefined;
  const goal = task && next === task.role ? task.goal : workflow.roles.get(next ?? "")?.purpose;
  const named = next === undefined ? undefined : newTask({ role: next, goal: goal ?? "", why: "", turn });
  const ending = { status: "done", reply: null, why: `${by} took over and replied.` } as const;
  const isHeldBack = (each: Task) =>
    each.turn === turn && (blockedOn("staff", each) || blockedOn("role", each));

  const update = inOrder(
    step,
    // The role that called the effect is not to speak of it, since staff have taken the matter out of its hands.
    escalation.effect && dropCallers([escalation.effect.id]),
    constraints && { progress: { constraints } },
    report && { reports: [report], turn: { after: "return" } },
    reply !== undefined && {
      turn: {
        replies: [...session.turn.replies, { handoffId, text: reply, assumes: [], status: "waiting" }],
      },
    },
    named && sendOn(named, decision, "took over and sent this to you", grant),
    !named && reply !== undefined && ((now) => inOrder(now, dropTasks(isHeldBack), { turn: { ending } })),
    !named && !reply && !report && sendOn(task, decision, "took over and sent this back to you", grant),
  );
  const changes = [
    constraints && { what: "constraints", from: session.progress.constraints, to: constraints },
    report && { what: `result of ${report.role}`, from: null, to: report.result },
    grant && { what: "authority", from: null, to: grant },
    next !== undefined && { what: "next role", from: task?.role ?? null, to: next },
  ];
  return { update, changes: changes.filter((change) => typeof change === "object") };
}

/** The person's result stands in for the role's, and is passed on like any other. */
function suppliedResult(
  step: Step,
  { by, result: given = null }: DecisionOf<"take_over">,
  { role, goal }: Task,
  handoffId: string,
) {
  const returns = step.workflow.roles.get(role)?.returns;
  const result = returns ? Json.parse(conform(returns, given).data) : given;
  const summary = `${by} (staff) supplied the result: ${JSON.stringify(result)}`;
  return Report.parse({ handoffId, turn: step.session.turn.number, role, goal, summary, result });
}
