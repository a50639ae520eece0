import { z } from "zod";
import { Grant, Trigger } from "./envelope.js";
import { Fact } from "./fact.js";
import { FailureType } from "./return-packet.js";
import { Time } from "./time.js";

/** What a task asks of a role. A question to staff carries this much of the task that it is about. */
export const Assignment = z.object({
  role: z.string(),
  goal: z.string(),
  why: z.string(),
  trigger: Trigger,
  /** The person who sends it, or `null` for the controller. */
  person: z.string().nullable(),
  attempt: z.int(),
  /** What the role said that it lacked on earlier attempts. */
  wanted: z.array(z.string()),
  grant: Grant.nullable(),
  /** The deadline of a question that was withdrawn. The question that takes its place keeps it. */
  firstDeadline: Time.optional(),
});
export type Assignment = z.infer<typeof Assignment>;

/** Why an attempt did not finish its task. */
export const Setback = z.object({
  failure: FailureType,
  detail: z.string(),
  missing: z.array(z.string()).default([]),
  /** What the role would ask the user. */
  question: z.string().nullable().default(null),
  /** The role that it suggests instead. */
  next: z.string().nullable().default(null),
  /** The ids of the facts that the role was sent. */
  evidence: z.array(z.string()),
  /** Whether the session holds something on what is missing that the role was not sent. */
  canSupplement: z.boolean().default(false),
});
export type Setback = z.infer<typeof Setback>;

const blocked = <On extends string, Shape extends z.ZodRawShape>(on: On, shape: Shape) =>
  z.object({ is: z.literal("blocked"), on: z.literal(on), ...shape });

export const TaskStatus = z.union([
  z.object({ is: z.literal("ready") }),
  z.object({ is: z.literal("running") }),
  /** The controller has yet to choose a remedy. */
  z.object({ is: z.literal("failed"), setback: Setback }),
  /** The role has called these effects, and goes on when all of them have ended. */
  blocked("effects", { effectIds: z.array(z.string()) }),
  /** Another role is finding out what this one lacks. */
  blocked("role", { role: z.string() }),
  /** The user has been asked `about` the same thing in this many turns in a row. */
  blocked("user", { question: z.string(), about: z.string(), times: z.int() }),
  /** Staff have been asked how this very task should go on. */
  blocked("escalation", { escalationId: z.string() }),
  /** It goes on when staff have no question left. */
  blocked("staff", {}),
  /** With `endsTurn`, its reply leaves nothing to route. It stays in the list until routing has seen it. */
  z.object({ is: z.literal("done"), endsTurn: z.boolean() }),
]);
export type TaskStatus = z.infer<typeof TaskStatus>;

/** What one of several parallel tasks found, as it is compared with the others. */
export const Branch = z.object({
  says: z.string(),
  findings: z.array(Fact.pick({ key: true, subject: true, value: true })),
  /** The ids of the facts that it saw. */
  facts: z.array(z.string()),
});
export type Branch = z.infer<typeof Branch>;

/** One piece of work for one role. A retry, a question and a pause for approval are changes of its status. */
export const Task = Assignment.extend({
  status: TaskStatus,
  /** The turn in which it was made or last sent. */
  turn: z.int(),
  /** The handoff of its latest attempt. */
  handoffId: z.string().nullable(),
  /** The handoff of its first attempt, once there has been a second. */
  firstHandoffId: z.string().optional(),
  /** Whether routing has said that no work follows it. */
  isLast: z.boolean(),
  /** Whether its role has called effects in the course of it. */
  hasCalledEffects: z.boolean(),
  /** Tasks that were sent side by side share this, and must agree. */
  fanOut: z.string().nullable(),
  branch: Branch.nullable(),
});
export type Task = z.infer<typeof Task>;

export function newTask(fields: Pick<Task, "role" | "goal" | "why" | "turn"> & Partial<Task>): Task {
  const first = { trigger: "first_try", person: null, attempt: 1, grant: null } as const;
  const unsent = { handoffId: null, isLast: false, hasCalledEffects: false, fanOut: null, branch: null };
  return { ...first, wanted: [], status: { is: "ready" }, ...unsent, ...fields };
}

type Blocked = Extract<TaskStatus, { is: "blocked" }>;

/** What a task waits for, if it is blocked on that kind of thing. */
export function blockedOn<On extends Blocked["on"]>(on: On, { status }: Task) {
  return status.is === "blocked" && status.on === on ? (status as Extract<Blocked, { on: On }>) : undefined;
}
