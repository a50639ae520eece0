import type { ToolSpec } from "../../contracts/message.js";
import { groupBy } from "../../packets/group-by.js";
import type { Recording } from "./recording.js";

/** Recordings that are played one after another as one session. It has the instructions and opening of the first. */
export interface RecordedSession extends Pick<Recording, "instructions" | "tools" | "opening"> {
  recordings: [Recording, ...Recording[]];
}

/** Every `join` recordings of one agent as a session, in the file's order, and those too few to make another. */
export function sessionsOf(recordings: readonly Recording[], join: number) {
  const sessions: RecordedSession[] = [];
  const leftOver: Recording[] = [];
  for (const same of groupBy(recordings, ({ agent }) => agent).values()) {
    for (let from = 0; from < same.length; from += join) {
      const some = same.slice(from, from + join);
      const [first, ...others] = some;
      if (first && some.length === join) {
        const { instructions, opening } = first;
        sessions.push({ instructions, opening, tools: toolsOf(some), recordings: [first, ...others] });
      } else leftOver.push(...some);
    }
  }
  return { sessions, leftOver };
}

function toolsOf(recordings: readonly Recording[]): ToolSpec[] {
  return [...new Map(recordings.flatMap(({ tools }) => tools).map((tool) => [tool.name, tool])).values()];
}
