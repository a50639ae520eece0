import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";

const OPENING = "That reply cannot be used:";

/** Enough of a bad reply for the model to see its mistake, without paying for a runaway one again. */
const ECHO_CHARACTERS = 4000;

/** The turns that show a model its bad reply and what was wrong with it. Every call in them has a result. */
export function correction(problem: string, raw: string, calls?: AIMessage): BaseMessage[] {
  const complaint = `${OPENING} ${problem}. Reply again, in full.`;
  if (calls?.tool_calls?.length) {
    return [calls, ...calls.tool_calls.map(({ id = "" }) => new ToolMessage(complaint, id))];
  }
  // Broken calls go back as text, since some servers refuse a history whose arguments they cannot parse.
  const echo = raw.slice(0, ECHO_CHARACTERS).toWellFormed().trim() || "(nothing)";
  return [new AIMessage(echo), new HumanMessage(complaint)];
}

export function isCorrection(message: BaseMessage): boolean {
  return message.text.startsWith(OPENING);
}
