import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import { renderHistory } from "../../packets/history.js";
import { missingFrom, neededValues } from "../score/sufficiency.js";
import { type Exchange, messagesOf } from "./as-recorded.js";
import type { RecordedSession } from "./sessions.js";

/** A recorded call that took some value from its conversation. */
export interface CheckedCall {
  id: string;
  /** Within its conversation, from 1. */
  turn: number;
  tool: string;
  /** The values that Baton's request did not hold. */
  missing: string[];
}

/** Looks in each of Baton's requests for the values that the recorded answer took from its own conversation. */
export function checkCalls(session: RecordedSession, exchanges: readonly Exchange[]): CheckedCall[] {
  const requests = new Map(exchanges.map(({ answer, request }) => [answer, request]));
  const checked: CheckedCall[] = [];
  for (const { id, opening, turns } of session.recordings) {
    let history = opening === session.opening ? renderHistory(opening) : "";
    for (const [index, { user, answers }] of turns.entries()) {
      history += `\n${user}`;
      for (const answer of answers) {
        for (const { name, args } of answer.calls) {
          const needed = neededValues(args, history);
          if (needed.length === 0) continue;
          const missing = missingFrom(textOf(requests.get(answer)?.messages ?? []), needed);
          checked.push({ id, turn: index + 1, tool: name, missing });
        }
        history += `\n${textOf(messagesOf(answer))}`;
      }
    }
  }
  return checked;
}

/** The instructions are left out: that they list a value does not tell the model that the user chose it. */
function textOf(messages: readonly BaseMessage[]): string {
  return messages
    .filter(({ type }) => type !== "system")
    .flatMap((message) => {
      const calls = (AIMessage.isInstance(message) && message.tool_calls) || [];
      return [message.text, ...calls.map(({ args }) => JSON.stringify(args))];
    })
    .join("\n");
}
