import {
  DeltaValue,
  END,
  type Messages,
  MessagesDeltaValue,
  messagesDeltaReducer,
  ReducedValue,
  StateSchema,
} from "@langchain/langgraph";
import { z } from "zod";
import { InputError, messageOf } from "../contracts/errors.js";
import { JsonObject } from "../contracts/json.js";
import type { Entry, LedgerHead } from "../contracts/ledger-event.js";
import { toLangChain } from "../contracts/parse-message.js";
import {
  apply,
  CHANNELS,
  RESERVED_CHANNELS,
  SESSION_FORMAT,
  type Session,
  type Update,
} from "../contracts/session.js";
import type { Workflow } from "../contracts/workflow.js";
import { parseNewMessages } from "../formats/parse-messages.js";
import { chain } from "../ledger/chain.js";
import type { Parts, Step } from "../nodes/step.js";
import { place, withHistory } from "./places.js";
import { FORMAT_1_CHANNELS, isFormat1, upgrade } from "./upgrade.js";

const NAMES = Object.keys(CHANNELS) as (keyof Session)[];

const storedName = (name: string) => (RESERVED_CHANNELS.includes(name) ? name : `_${name}`);

/** A snapshot would store a whole log again, and loading has to walk to the first checkpoint anyway. */
const NEVER = Number.MAX_SAFE_INTEGER;

/** Each step stores what it adds to a log, where a plain reducer would store the whole list. */
function channelFor(name: keyof Session) {
  const { schema, initial, isLog } = CHANNELS[name];
  const field = (schema as z.ZodType<unknown[]>).default(initial as () => unknown[]);
  if (!isLog) return field;
  return new DeltaValue(field, {
    reducer: (list, writes) => list.concat(...writes),
    snapshotFrequency: NEVER,
  });
}

/** The state holds LangChain's messages, for Studio and chat front ends. The nodes work on Baton's. */
function history(inputSchema: typeof MessagesDeltaValue.inputSchema) {
  const { valueSchema, reducer, jsonSchemaExtra } = MessagesDeltaValue;
  return new DeltaValue(valueSchema, { inputSchema, reducer, jsonSchemaExtra, snapshotFrequency: NEVER });
}

const NewMessages = z.custom<Messages>().superRefine((given, context) => {
  try {
    const messages = messagesDeltaReducer([], [given]);
    // Input that only removes messages leaves none to check.
    if (messages.length === 0 && [given].flat().length > 0) return;
    const users = parseNewMessages(messages, "The input").filter(({ role }) => role === "user");
    // The state keeps these messages as they are, so a result among a user's blocks would be read as their words.
    if (users.length < messages.filter(({ type }) => type === "human").length)
      context.addIssue("The input has a tool's result in a user's message. Pass it as a tool message.");
  } catch (error) {
    context.addIssue(messageOf(error));
  }
});

/**
 * All that a caller can write. Without it, input could overwrite the pending approvals or the ledger. It is
 * checked before it is stored, since a bad message in the history would fail every later turn.
 */
export function inputOf(workflow: Workflow) {
  const context = JsonObject.pipe(workflow.context as z.ZodType<JsonObject, JsonObject>);
  return new StateSchema({ messages: history(NewMessages), context: context.optional() });
}

const shown = { messages: history(MessagesDeltaValue.inputSchema), result: JsonObject.default(() => ({})) };

export const Output = new StateSchema(shown);

/** agent-chat-ui resolves a thread by `goto: END`. LangGraph writes that here, and drops it unless the graph has the channel. */
export const RESOLVED = `branch:to:${END}` as const;

export const State = new StateSchema({
  ...FORMAT_1_CHANNELS,
  ...Object.fromEntries(NAMES.map((name) => [storedName(name), channelFor(name)])),
  ...shown,
  context: JsonObject.default(() => ({})),
  [RESOLVED]: z.string().nullish(),
  /** Parallel roles each add theirs, and review clears them by writing none. */
  deliveries: new ReducedValue(
    CHANNELS.deliveries.schema.default(() => []),
    {
      reducer: (all, added) => (added.length === 0 ? [] : [...all, ...added]),
    },
  ),
});
export type State = typeof State.State;

export function toSession(state: State, parts: Parts): Session {
  const stored: Record<string, unknown> = state;
  const values = NAMES.map((name) => [name, stored[storedName(name)] ?? CHANNELS[name].initial()]);
  const session = withHistory(Object.fromEntries(values), state.messages ?? []);
  const { format } = session.progress;
  if (format > SESSION_FORMAT)
    throw new InputError(
      `This session is in format ${format}, and this Baton reads ${SESSION_FORMAT}. Upgrade Baton.`,
    );
  return isFormat1(state) ? upgrade(state, session, parts) : session;
}

/** A node's update as LangGraph takes it, with its events chained to the ledger. */
export function toWrites(state: State, step: Step, update: Update, node: string): typeof State.Update {
  const at = step.clock().toISOString();
  const ledger = update.events?.reduce<LedgerHead>(
    (head, { actor = node, ...event }) => chain(head, { ...event, actor } as Entry, step.sessionId, at),
    { ...step.session.ledger, tail: [] },
  );
  const messages = update.messages?.map(toLangChain) ?? [];
  const placed = step.underRuntime ? {} : place(step.session, state.messages ?? [], messages);
  const changes = { ...placed, ...update, ...(ledger?.tail.length && { ledger }) };
  const session = apply(step.session, changes);
  const writes = NAMES.flatMap((name) => {
    const write = changes[name];
    if (CHANNELS[name].isLog)
      return Array.isArray(write) && write.length > 0 ? [[storedName(name), write]] : [];
    // The first write to an upgraded session stores all that the upgrade made.
    const isDue = write !== undefined || (isFormat1(state) && ["tasks", "turn", "progress"].includes(name));
    return isDue ? [[storedName(name), session[name]]] : [];
  });
  return {
    ...Object.fromEntries(writes),
    ...(messages.length > 0 && { messages }),
    ...(state[RESOLVED] && { [RESOLVED]: null }),
  };
}
