import type { StructuredToolInterface } from "@langchain/core/tools";

/** What a tool says of itself in MCP's annotations, which LangChain keeps in its metadata. It may say nothing. */
export function hintsOf(tool: StructuredToolInterface): { onlyReads: boolean; writes: boolean } {
  const { readOnlyHint, destructiveHint } = Object(tool).metadata?.annotations ?? {};
  const writes = destructiveHint === true || readOnlyHint === false;
  return { writes, onlyReads: readOnlyHint === true && !writes };
}
