import { Option } from "commander";
import { InputError, parseInput } from "../contracts/errors.js";
import { type Json, parseJson } from "../contracts/json.js";
import type { Workflow } from "../contracts/workflow.js";

export const contextOption = () =>
  new Option("--context <json>", 'what the caller vouches for, such as {"customerId":"c-207"}');

/** The context that a session is to start with: the flag's, or else the one in the conversation's file. */
export function contextFor(
  workflow: Workflow,
  flag: string | undefined,
  file?: { context?: unknown; place: string },
): unknown {
  const context = flag === undefined ? (file?.context ?? undefined) : parseFlag(flag);
  const source = flag === undefined ? `${file?.place}, context` : "--context";
  const place = context === undefined ? `${workflow.name} needs --context` : source;
  parseInput(workflow.context, context === undefined ? {} : context, place);
  return context;
}

function parseFlag(text: string): Json {
  const context = parseJson(text);
  if (context === undefined) throw new InputError(`--context is not JSON: ${text}`);
  return context;
}
