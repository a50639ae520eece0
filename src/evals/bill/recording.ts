import type { JsonObject } from "../../contracts/json.js";
import type { Message, ToolCall, ToolSpec } from "../../contracts/message.js";
import type { Conversation } from "../../formats/conversation.js";
import { paragraphs } from "../../nodes/prompt.js";
import { argumentsIn, definedTools } from "../cases/recorded-calls.js";

/** A conversation as turns that can be played. Both the recorded agent and Baton are billed on this form. */
export interface Recording {
  id: string;
  /** Recordings of one agent may be joined into a session. */
  agent: string;
  instructions: string;
  tools: ToolSpec[];
  /** What came before the user first wrote, such as a greeting. It is history, and no model call is billed for it. */
  opening: Message[];
  turns: Turn[];
  adjustments: Set<Adjustment>;
}

export interface Turn {
  user: string;
  /** Each is the answer to one model call. Only the last may be a reply, which has no calls. */
  answers: Answer[];
}

export interface Answer {
  text: string;
  calls: Call[];
}

export interface Call {
  name: string;
  args: JsonObject;
  result: string;
}

/** What may have to be done to a conversation before it can be played. */
export const ADJUSTMENTS = {
  noInstructions: "No system prompt: played with no instructions",
  undefinedTools: "Tools with no definition: given only their names and those of their arguments",
  opening: "Messages before the user's first: not billed, and kept only where they open a session",
  laterSystem: "A system message after the start: played with the user's next message",
  usersInARow: "User messages in a row: played as one",
  answersInARow: "The agent went on after its reply: both messages played as one",
  emptyMessage: "An empty message: the user's marked as empty, the agent's left out",
  brokenArguments: "Arguments that are no JSON object: played as one text",
  noResult: "A call with no result: given a note that says so",
  noCall: "A result with no call: left out",
  noReply: "A turn that ends in a call: played up to there, with no reply billed",
  unanswered: "A last message that nobody answered: left out",
} as const;
export type Adjustment = keyof typeof ADJUSTMENTS;

const NO_RESULT = "(no result was recorded)";

/** `toolsSeen` are all that the file calls. They stand in for the definitions that a record lacks. */
export function recordingOf(conversation: Conversation, toolsSeen: readonly ToolSpec[]): Recording {
  const { id, source, messages } = conversation;
  const adjustments = new Set<Adjustment>();
  const firstUser = messages.findIndex(({ role }) => role === "user");
  const start = firstUser < 0 ? messages.length : firstUser;
  const before = messages.slice(0, start);
  const instructions = paragraphs(...before.filter(({ role }) => role === "system").map(({ text }) => text));
  const opening = before.filter(({ role }) => role !== "system");
  const turns = turnsOf(messages.slice(start), adjustments);

  const defined = definedTools(conversation);
  const called = new Set(turns.flatMap(callsOf).map(({ name }) => name));
  const standIns = toolsSeen.filter(
    ({ name }) => defined.length === 0 || (called.has(name) && !defined.some((tool) => tool.name === name)),
  );

  if (!instructions) adjustments.add("noInstructions");
  if (standIns.length > 0) adjustments.add("undefinedTools");
  if (opening.length > 0) adjustments.add("opening");
  const agent = JSON.stringify([source, defined.map(({ name }) => name).sort()]);
  return { id, agent, instructions, tools: [...defined, ...standIns], opening, turns, adjustments };
}

export const callsOf = ({ answers }: Turn): Call[] => answers.flatMap(({ calls }) => calls);

export const endsInReply = ({ answers }: Turn): boolean => answers.at(-1)?.calls.length === 0;

function turnsOf(messages: readonly Message[], adjustments: Set<Adjustment>): Turn[] {
  const turns: Turn[] = [];
  let notices: string[] = [];
  let waiting: { id: string; call: Call }[] = [];

  for (const { role, text, toolCalls = [], toolCallId } of messages) {
    const turn = turns.at(-1);
    const isEmpty = !text.trim() && toolCalls.length === 0;
    if (role === "system") {
      adjustments.add("laterSystem");
      notices.push(text);
    } else if (role === "tool") {
      // Some logs give no ids, and then results follow in the order of their calls.
      const answered = waiting.find(({ id }) => !id || !toolCallId || id === toolCallId);
      if (answered) answered.call.result = text;
      else adjustments.add("noCall");
      waiting = waiting.filter((each) => each !== answered);
    } else if (role === "user") {
      if (isEmpty) adjustments.add("emptyMessage");
      const user = paragraphs(...notices, isEmpty ? "(empty)" : text);
      notices = [];
      if (turn?.answers.length === 0) {
        adjustments.add("usersInARow");
        turn.user = paragraphs(turn.user, user);
      } else turns.push({ user, answers: [] });
    } else if (isEmpty) {
      adjustments.add("emptyMessage");
    } else if (turn) {
      // A reply ends Baton's turn, so words that are followed by more go together with what follows.
      const earlier = endsInReply(turn) ? turn.answers.pop() : undefined;
      if (earlier) adjustments.add("answersInARow");
      const made = toolCalls.map((each) => ({ id: each.id, call: callOf(each, adjustments) }));
      // An earlier call can still get its result, but only by an id that is its own.
      waiting = [...waiting.filter(({ id }) => id && !made.some((each) => each.id === id)), ...made];
      turn.answers.push({ text: paragraphs(earlier?.text, text), calls: made.map(({ call }) => call) });
    }
  }

  const answered = turns.filter(({ answers }) => answers.length > 0);
  if (answered.length < turns.length) adjustments.add("unanswered");
  if (!answered.every(endsInReply)) adjustments.add("noReply");
  if (answered.flatMap(callsOf).some(({ result }) => result === NO_RESULT)) adjustments.add("noResult");
  return answered;
}

function callOf({ name, args }: ToolCall, adjustments: Set<Adjustment>): Call {
  const parsed = argumentsIn(args);
  if (!parsed) adjustments.add("brokenArguments");
  return { name, args: parsed ?? { text: args }, result: NO_RESULT };
}
