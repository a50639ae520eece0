import { z } from "zod";
import { Artifact } from "./artifact.js";
import { Effect, latestEffects } from "./effect.js";
import { Ack } from "./envelope.js";
import { Escalation } from "./escalation.js";
import { Fact } from "./fact.js";
import { Json, JsonObject } from "./json.js";
import { type Entry, emptyLedger, LedgerHead, Read } from "./ledger-event.js";
import { Message } from "./message.js";
import { ReturnPacket } from "./return-packet.js";
import { Holder, SentMessage, TailMessage } from "./tail.js";
import { Task } from "./task.js";
import { Time } from "./time.js";
import { newTurn, Turn } from "./turn.js";
import { Usage } from "./usage.js";

export const SESSION_FORMAT = 2;

/** What a role's node hands to review. */
export const Delivery = z.object({
  handoffId: z.string(),
  ack: Ack,
  ackedAt: Time,
  /** It is `null` if the ack was a refusal. */
  packet: ReturnPacket.nullable(),
  toolResults: z.array(
    Artifact.pick({ name: true, args: true, content: true, attachments: true, observedAt: true }),
  ),
  reads: z.array(Read),
  usage: z.array(Usage),
  /** What a model said, called and was answered. */
  rounds: z.array(TailMessage).optional(),
  corrections: z.array(SentMessage).optional(),
  /** Set if code built the packet from a model's plain words, or from its calls to effects. */
  builtFrom: z.enum(["words", "calls"]).optional(),
  /** The id of the call behind each of the packet's effects. */
  callIds: z.array(z.string()).optional(),
  isStreamed: z.boolean().optional(),
});
export type Delivery = z.infer<typeof Delivery>;

/** What is kept of a return once review has passed it. */
export const Report = z.object({
  handoffId: z.string(),
  turn: z.int(),
  role: z.string(),
  goal: z.string(),
  /** Whether the role gave the task up as not its own. */
  declined: z.boolean().default(false),
  summary: z.string(),
  result: Json.default(null),
  risks: z.array(z.string()).default([]),
  next: z.string().nullable().default(null),
  /** A digest of all that the return brought. The same one twice in a turn is no progress. */
  fingerprint: z.string().default(""),
});
export type Report = z.infer<typeof Report>;

const count = z.int().default(0);
const texts = z.array(z.string()).default([]);

/** The counters and settings that outlast a turn. */
const Progress = z.object({
  format: z.int().default(SESSION_FORMAT),
  handoffs: count,
  escalations: count,
  /** How many messages there were when Baton last read or wrote one. Any more start a turn. */
  heard: count,
  /** How many messages intake has read by code, has shown to its model, and has had an answer on. */
  readByCode: count,
  shownToModel: count,
  readByModel: count,
  historyTokens: count,
  /** What staff have laid down, and the last few things that they said. */
  constraints: texts,
  remarks: texts,
  /** Fingerprints of the answers from front ends that name no question. Each can settle only one. */
  spentAnswers: texts,
  /** The stored request that was taken last. A crash can leave it marked as waiting, and it is not taken twice. */
  lastRequest: z.string().optional(),
});

/** A channel that only grows. An update gives the items to append, and only those are stored. */
function log<Item>(item: z.ZodType<Item>) {
  const reduce = (items: Item[], added: Item[]) => items.concat(added);
  return { schema: z.array(item), initial: (): Item[] => [], reduce, isLog: true };
}

/** A channel that an update replaces. */
function value<Value>(schema: z.ZodType<Value>, initial: () => NoInfer<Value>) {
  return { schema, initial, reduce: (_: Value, next: Value) => next, isLog: false };
}

/** A channel that holds an object. An update gives the fields that change. */
function fields<Value>(schema: z.ZodType<Value>, initial: () => NoInfer<Value>) {
  const reduce = (before: Value, changed: Partial<Value>): Value => ({ ...before, ...changed });
  return { schema, initial, reduce, isLog: false };
}

/** The session's state. Its types, and the graph's channels, follow from this table alone. */
export const CHANNELS = {
  context: value(JsonObject, () => ({})),
  /** The fields of the context that the user has proved within the chat. */
  signedIn: value(JsonObject, () => ({})),
  messages: log(Message),
  /** The ids of LangGraph's messages, in order, where a caller can change them. One that changes is logged again. */
  places: log(z.object({ id: z.string(), digest: z.string() })),
  facts: log(Fact),
  artifacts: log(Artifact),
  reports: log(Report),
  /** An effect is logged again at each change of its status. */
  effects: log(Effect),
  tasks: value(z.array(Task), () => []),
  turn: fields(Turn, () => newTurn(0)),
  progress: fields(Progress, () => Progress.parse({})),
  holder: value(Holder.nullable(), () => null),
  /** The holder's packet and tail are the end of this log, from `holder.start.tail` on. */
  tail: log(TailMessage),
  deliveries: value(z.array(Delivery), () => []),
  /** The questions that wait for staff. */
  pending: value(z.array(Escalation), () => []),
  /** The results of the turn that ended last, by role. */
  result: value(JsonObject, () => ({})),
  ledger: value(LedgerHead, emptyLedger),
};
type Channels = typeof CHANNELS;

/**
 * LangGraph lets no node share a channel's name, so no role may have one of these. Any other channel is stored
 * under its name with `_` before it, which no role can have. So leave this list alone when you add one.
 */
export const RESERVED_CHANNELS =
  "context messages facts artifacts reports effects turn progress open deliveries pending result ledger".split(
    " ",
  );

export type Session = { readonly [Name in keyof Channels]: ReturnType<Channels[Name]["initial"]> };

/** What a node changes, and the events that record it. They are checkpointed together or not at all. */
export type Update = { [Name in keyof Channels]?: Parameters<Channels[Name]["reduce"]>[1] } & {
  /** An event's actor is the node, unless it names another. */
  events?: (Omit<Entry, "actor"> & { actor?: string })[];
};

/** A session with an update applied, or an update with a later one's writes merged in. Neither is changed. */
export function apply<Target extends Session | Update>(
  target: Target,
  { events: _, ...writes }: Update,
): Target {
  const next: Record<string, unknown> = { ...target };
  for (const [name, write] of Object.entries(writes)) {
    const reduce = CHANNELS[name as keyof Channels].reduce as (before: unknown, write: unknown) => unknown;
    if (write !== undefined) next[name] = next[name] === undefined ? write : reduce(next[name], write);
  }
  return next as Target;
}

/** The latest result of each role among `reports`. */
export function resultsOf(reports: readonly Report[]): JsonObject {
  return Object.fromEntries(reports.filter((each) => !each.declined).map((each) => [each.role, each.result]));
}

export function reportsOfTurn({ reports, turn }: Session): Report[] {
  return reports.filter((report) => report.turn === turn.number);
}

/** The effects whose status last changed in this turn. */
export function effectsOfTurn({ effects, turn }: Session): Effect[] {
  return latestEffects(effects).filter((effect) => effect.turn === turn.number);
}

/** An effect as it now stands. */
export function effectById({ effects }: Session, id: string | null | undefined): Effect | undefined {
  return effects.findLast((effect) => effect.id === id);
}

/** What the caller vouches for, and what the user has proved. No model can write either. */
export function knownContext({ context, signedIn }: Pick<Session, "context" | "signedIn">): JsonObject {
  return { ...signedIn, ...context };
}

export function latestUserText({ messages }: Session): string {
  return messages.findLast((message) => message.role === "user")?.text ?? "";
}
