import type { Context } from "../contracts/context-policy.js";
import type { Message, ToolSpec } from "../contracts/message.js";
import { compilePacket } from "./compile.js";
import { artifactsIn } from "./history.js";

/** Nothing here can expire, so any time will do, and a fixed one keeps the function pure. */
const NOW = new Date(0).toISOString();

/** A packet from a bare conversation: no workflow, no keyed facts, no model. */
export function packMessages(
  messages: readonly Message[],
  { goal, tool, budget }: { goal?: string; tool?: ToolSpec | null; budget: number },
): Context {
  return compilePacket({
    memory: { messages, facts: [], artifacts: artifactsIn(messages, NOW) },
    goal: goal ?? "",
    tools: tool ? [tool] : [],
    needs: { required: [], optional: [] },
    mustCarry: [],
    budget,
    now: NOW,
  });
}
