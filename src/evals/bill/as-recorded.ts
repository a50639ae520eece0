import {
  AIMessage,
  type BaseMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { toLangChain } from "../../contracts/parse-message.js";
import type { ModelRequest } from "../../models/request.js";
import { type Answer, endsInReply } from "./recording.js";
import type { RecordedSession } from "./sessions.js";

/** Ends a turn that was cut off, so that another can follow. Neither side is billed for writing it. */
export const NO_REPLY = "(no reply was recorded)";

/** One model call. */
export interface Exchange {
  request: ModelRequest;
  answer: Answer;
}

/** The calls of one plain agent: its instructions and tools as they were logged, and the whole history each time. */
export function asRecorded(session: RecordedSession): Exchange[] {
  const { instructions, opening, recordings } = session;
  const tools = session.tools.map((tool) => ({ type: "function", function: tool })) as ModelRequest["tools"];
  const history: BaseMessage[] = [
    ...(instructions ? [new SystemMessage(instructions)] : []),
    ...opening.map(toLangChain),
  ];
  const exchanges: Exchange[] = [];
  for (const turn of recordings.flatMap(({ turns }) => turns)) {
    history.push(new HumanMessage(turn.user));
    for (const answer of turn.answers) {
      exchanges.push({ request: { messages: [...history], tools, cacheHints: { grows: true } }, answer });
      history.push(...messagesOf(answer));
    }
    if (!endsInReply(turn)) history.push(new AIMessage(NO_REPLY));
  }
  return exchanges;
}

/** The agent's message, and the result of each of its calls. */
export function messagesOf({ text, calls }: Answer): [AIMessage, ...ToolMessage[]] {
  return [
    new AIMessage({ content: text, tool_calls: calls.map(({ name, args }) => ({ name, args })) }),
    ...calls.map(({ result }) => new ToolMessage({ content: result, tool_call_id: "" })),
  ];
}
