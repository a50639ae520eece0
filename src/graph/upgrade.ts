import { z } from "zod";
import type { Artifact } from "../contracts/artifact.js";
import type { Decision } from "../contracts/decision.js";
import type { Envelope } from "../contracts/envelope.js";
import type { JsonObject } from "../contracts/json.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import { reportsOfTurn, SESSION_FORMAT, type Session } from "../contracts/session.js";
import { type Assignment, type Branch, newTask, type Setback, type Task } from "../contracts/task.js";
import type { Reply, Turn } from "../contracts/turn.js";
import { canSupplement } from "../nodes/review/setback.js";
import { sentIn } from "../nodes/role/role.js";
import type { Parts } from "../nodes/step.js";

// Format 1 told what a piece of work was doing by the list that held it. Only this file knows those lists.

interface Asked {
  assignment: Assignment;
  question: string;
  about: string;
  times: number;
}

interface Format1 {
  open: { assignment: Assignment; envelope: Envelope }[];
  progress: Session["progress"] & { deferred: Assignment[] };
  turn: Pick<Turn, "number" | "after" | "spent" | "ending" | "reply"> & {
    decision?: Decision;
    queue: Assignment[];
    parked: Assignment[];
    setbacks: (Omit<Setback, "evidence" | "canSupplement"> & { handoffId: string })[];
    sides?: (Omit<Branch, "says"> & { handoffId: string; role: string; account: string })[];
    replies: Omit<Reply, "status">[];
    told: string[] | null;
    shown: { effects: string[]; messages: number; at: string } | null;
    closers: string[];
    asked: Asked[];
    askedBefore: Asked[];
    overlooks: string[];
  };
}

/** A role's node was sent this in place of the state. It is still to be run if a crash cut a fan-out off. */
interface Format1Send {
  envelope: Envelope;
  artifacts: Artifact[];
  context: JsonObject;
}

/** LangGraph loads only the channels that a graph declares. */
export const FORMAT_1_CHANNELS = { open: z.array(z.unknown()).default(() => []) };

export function isFormat1(state: object): boolean {
  return "envelope" in state || (state as Partial<Format1>).progress?.format === 1;
}

/** The session that `state` stands for. `session` has its channels as they were read, the old ones in their old shape. */
export function upgrade(state: object, session: Session, parts: Parts): Session {
  if ("envelope" in state) {
    const payload = { envelope: (state as Format1Send).envelope };
    return {
      ...session,
      ledger: { ...session.ledger, tail: [{ type: "handoff.sent", payload } as LedgerEvent] },
    };
  }
  const old = state as Format1;
  const { deferred: _, ...kept } = old.progress;
  const progress = { ...kept, format: SESSION_FORMAT, shownToModel: kept.readByCode };
  const upgraded = { ...session, progress, turn: turnOf(old, session) };
  return { ...upgraded, tasks: tasksOf(old, upgraded, parts) };
}

function turnOf({ turn }: Format1, { ledger }: Session): Turn {
  const { number, after, spent, ending, reply, shown, told } = turn;
  const latest = ledger.tail.map(({ type }) => type);
  const hasJustRead = latest.includes("intake.read") && !latest.includes("confirmation.answered");
  const given = (told ?? []).map(
    (handoffId): Reply => ({ handoffId, text: "", assumes: [], status: "given" }),
  );
  return {
    ...{ number, after, spent, ending, reply },
    isRouted: !(hasJustRead && after === "message" && turn.queue.length === 0),
    isAnswered: told !== null,
    decision: turn.decision ?? null,
    replies: [...given, ...turn.replies.map((each): Reply => ({ ...each, status: "waiting" }))],
    confirmation: shown && {
      effectIds: shown.effects,
      at: shown.at,
      answerAt: shown.messages,
      isBeingRead: false,
    },
    askedBefore: turn.askedBefore.map(({ assignment, about, times }) => ({
      role: assignment.role,
      about,
      times,
    })),
  };
}

function tasksOf({ turn, open, progress }: Format1, session: Session, { workflow, clock }: Parts): Task[] {
  const fanOut = turn.sides || open.length > 1 ? "upgraded" : null;
  const task = (assignment: Pick<Assignment, "role" | "goal" | "why">, fields: Partial<Task>) =>
    newTask({
      ...assignment,
      turn: turn.number,
      isLast: turn.closers.includes(assignment.role),
      fanOut,
      ...fields,
    });

  const sent = sentIn(session).map(({ envelope }) => envelope.handoffId);
  const underWay = open.flatMap(({ assignment, envelope }) => {
    const { handoffId } = envelope;
    if (sent.includes(handoffId)) return task(assignment, { handoffId, status: { is: "running" } });
    const setback = turn.setbacks.find((each) => each.handoffId === handoffId);
    if (!setback) return [];
    const evidence = envelope.facts.map(({ id }) => id);
    const found = canSupplement({ session, workflow, now: clock().toISOString() }, envelope, setback.missing);
    return task(assignment, {
      handoffId,
      status: { is: "failed", setback: { ...setback, evidence, canSupplement: found } },
    });
  });

  const heldUp = (assignment: Assignment, number: number) => {
    const role = /^(\S+) has looked for: /.exec(assignment.why)?.[1];
    return task(assignment, {
      turn: number,
      status: role ? { is: "blocked", on: "role", role } : { is: "blocked", on: "staff" },
    });
  };
  const stuck = session.pending.flatMap(({ id, reason, assignment, envelope }) => {
    const number = turn.overlooks.includes(id) ? Number(envelope.runId.split("/").at(-1)) : turn.number;
    const status = { is: "blocked", on: "escalation", escalationId: id } as const;
    return reason === "stuck" && assignment ? task(assignment, { turn: number, status }) : [];
  });
  const unfinished = [
    ...underWay,
    ...turn.queue.map((assignment) => task(assignment, {})),
    ...turn.parked.map((assignment) => heldUp(assignment, turn.number)),
    ...progress.deferred.map((assignment) => heldUp(assignment, turn.number - 1)),
    ...turn.asked.map(({ assignment, ...asked }) =>
      task(assignment, { status: { is: "blocked", on: "user", ...asked } }),
    ),
    ...stuck,
  ];

  // A finished task still counts if another branch is to be compared with it, or it was to have the last word.
  const latest = new Map(reportsOfTurn(session).map((report) => [report.role, report]));
  const done = [...latest.values()].flatMap(({ role, goal, handoffId, next }) => {
    const side = turn.sides?.find((each) => each.handoffId === handoffId);
    const isLast = turn.closers.includes(role) && !unfinished.some((each) => each.role === role);
    const branch = side ? { says: side.account, findings: side.findings, facts: side.facts } : null;
    const status = { is: "done", endsTurn: isLast && next === null } as const;
    return side || isLast ? task({ role, goal, why: "" }, { handoffId, branch, status }) : [];
  });
  return [...done, ...unfinished];
}
