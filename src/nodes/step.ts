import type { RunnableConfig } from "@langchain/core/runnables";
import type { BaseStore } from "@langchain/langgraph";
import type { Artifact } from "../contracts/artifact.js";
import type { Attachments } from "../contracts/attachment.js";
import type { ContextPolicy } from "../contracts/context-policy.js";
import { digest } from "../contracts/digest.js";
import type { Claims } from "../contracts/effect.js";
import type { Fact } from "../contracts/fact.js";
import type { JsonObject } from "../contracts/json.js";
import type { Entry } from "../contracts/ledger-event.js";
import { apply, knownContext, type Session, type Update } from "../contracts/session.js";
import { contextOf } from "../contracts/sign-in.js";
import type { Task } from "../contracts/task.js";
import type { Clock, Time } from "../contracts/time.js";
import type { Turn } from "../contracts/turn.js";
import type { Workflow } from "../contracts/workflow.js";
import type { Models } from "../models/models.js";
import { admit, currentFacts, type Observation } from "../packets/facts.js";
import { factsFromTool } from "../packets/tool-facts.js";

/** What the nodes work with, besides the session. */
export interface Parts {
  workflow: Workflow;
  models: Models;
  claims: Claims;
  attachments: Attachments;
  clock: Clock;
  policy: ContextPolicy;
  store?: BaseStore;
  /** Whether every resume value comes from Baton's runtime, which alone can say who decides. */
  underRuntime: boolean;
}

/** All that one run of a node can read. Nothing changes it: a function of a step returns an `Update`. */
export interface Step extends Readonly<Parts> {
  readonly sessionId: string;
  readonly session: Session;
  readonly now: Time;
  readonly config: RunnableConfig;
}

/** What a node returns: its update, and the node or nodes that run next. */
export interface NodeResult {
  update: Update;
  goto: string | string[];
}

export function stepOf(session: Session, parts: Parts, given: RunnableConfig & Pick<Parts, "store">): Step {
  // A graph that is compiled with a store polls it through every run, and drops what is asked of it after an abort.
  const store = parts.store ?? given.store;
  const config = { ...given, store };
  const sessionId = String(config.configurable?.thread_id);
  return { ...parts, store, sessionId, session, config, now: parts.clock().toISOString() };
}

/** The step as it stands once `update` is applied. */
export function after(step: Step, update: Update): Step {
  return stepOf(apply(step.session, update), step, step.config);
}

/** Two updates as one. The second must have been made from the session as the first left it. */
export function merge(first: Update, second: Update): Update {
  return { ...apply(first, second), events: [...(first.events ?? []), ...(second.events ?? [])] };
}

/** An update, a function that makes one from the step, or nothing to do. */
type Change<Result = Update> = Update | ((step: Step) => Result) | false | null | undefined;

/** Makes changes one after another, as one update. Each sees the session as those before it left it. */
export function inOrder(step: Step, ...changes: Change[]): Update {
  return changes.reduce<Update>(
    (sofar, change) => merge(sofar, typeof change === "function" ? change(after(step, sofar)) : change || {}),
    {},
  );
}

/** `inOrder`, for changes that wait on a model or on a workflow's code. */
export async function inOrderAsync(step: Step, ...changes: Change<Update | Promise<Update>>[]) {
  let sofar: Update = {};
  for (const change of changes) {
    sofar = merge(sofar, typeof change === "function" ? await change(after(step, sofar)) : change || {});
  }
  return sofar;
}

export function record<Type extends Entry["type"]>(
  type: Type,
  payload: Extract<Entry, { type: Type }>["payload"],
  { handoffId = null, actor }: { handoffId?: string | null; actor?: string } = {},
): Update {
  return { events: [{ type, payload, handoffId, actor }] };
}

/** An id that no other session has, nor any other branch of this one, since it is drawn from the chain's head. */
export function uniqueId({ session }: Step, prefix: string, length: number, serial: number): string {
  return `${prefix}-${digest([prefix, session.ledger.hash, serial]).slice(0, length)}`;
}

export const addTask =
  (task: Task) =>
  ({ session }: Step): Update => ({ tasks: [...session.tasks, task] });

export const changeTasks =
  (which: (task: Task) => unknown, fields: Partial<Task>) =>
  ({ session }: Step): Update => ({
    tasks: session.tasks.map((task) => (which(task) ? { ...task, ...fields } : task)),
  });

export const dropTasks =
  (which: (task: Task) => unknown) =>
  ({ session }: Step): Update => ({ tasks: session.tasks.filter((task) => !which(task)) });

/** Counts something against one of the turn's budgets. */
export const spend =
  (budget: keyof Turn["spent"], amount: number) =>
  ({ session: { turn } }: Step): Update =>
    amount ? { turn: { spent: { ...turn.spent, [budget]: turn.spent[budget] + amount } } } : {};

/** Stores artifacts, with the facts that they confirm. */
export function keep({ session, workflow }: Step, artifacts: Artifact[]): Update & { facts: Fact[] } {
  const observations = artifacts.flatMap((artifact) => factsFromTool(artifact, workflow.facts));
  return { artifacts, facts: admit(session.facts, observations) };
}

export function factsNow({ session, now }: Pick<Step, "session" | "now">): Fact[] {
  return currentFacts(session.facts, now);
}

export function trustedContext({ workflow, session }: Step): JsonObject {
  return contextOf(knownContext(session), workflow);
}

/** Makes a confirmed fact of each field of the trusted context. */
export function readContext(step: Step): Update {
  const { context, signedIn, facts } = step.session;
  const observations = Object.entries(trustedContext(step)).map(
    ([field, value]): Observation => ({
      key: `context.${field}`,
      subject: null,
      value,
      standing: "confirmed",
      source: {
        kind: "context",
        id: field in signedIn && !(field in context) ? "sign-in" : "caller",
        path: field,
      },
      observedAt: step.now,
      expiresAt: null,
    }),
  );
  return { facts: admit(facts, observations) };
}

/** Puts Baton's ids into LangChain's run metadata, so that a trace lines up with the ledger. */
export function traced(config: RunnableConfig, role: string, handoffId?: string): RunnableConfig {
  return {
    ...config,
    metadata: { ...config.metadata, baton_role: role, ...(handoffId && { baton_handoff_id: handoffId }) },
  };
}
