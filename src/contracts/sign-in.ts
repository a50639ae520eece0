import type { StructuredToolInterface } from "@langchain/core/tools";
import { sameValue } from "./digest.js";
import { parseInput } from "./errors.js";
import { JsonObject } from "./json.js";
import type { Workflow } from "./workflow.js";

/** How a user proves who they are within the chat. What they prove joins the trusted context for good. */
export interface SignIn<Context = JsonObject> {
  /** The tools that check the proof. A call that throws proves nothing. */
  by: readonly StructuredToolInterface[];
  /** The fields of the context that a result establishes, or nothing. */
  as(result: string): Partial<Context> | undefined;
}

interface ToolResult {
  name: string;
  content: string;
}

export function provedBy({ name, content }: ToolResult, { signIn }: Workflow): JsonObject {
  const isProof = signIn?.by.some((tool) => tool.name === name);
  return JsonObject.parse((isProof && signIn?.as(content)) || {});
}

/** `known`, with what a tool's result proves. It throws if that names somebody else, so the result is never shown. */
export function signInBy(result: ToolResult, known: JsonObject, workflow: Workflow): JsonObject {
  const proved = provedBy(result, workflow);
  if (Object.entries(proved).some(([field, value]) => field in known && !sameValue(known[field], value)))
    throw new Error("this conversation is with another user, and cannot serve a second");
  return { ...known, ...proved };
}

/** What tools and effects are given: the known fields under the workflow's schema, with its defaults. */
export function contextOf(known: JsonObject, { name, context }: Workflow): JsonObject {
  return JsonObject.parse(parseInput(context, known, `The context of ${name}`));
}
