import type { DynamicStructuredTool } from "@langchain/core/tools";
import type { Connection } from "@langchain/mcp-adapters";
import { messageOf } from "../contracts/errors.js";
import { importPackage } from "../models/providers/import-package.js";

export type McpServer = Awaited<ReturnType<typeof mcpServer>>;

/** One connection to a server. It is opened when needed, and opened again if it was lost or closed. */
export async function mcpServer(name: string, connection: Connection) {
  const { MCPAdapter } = await importPackage<typeof import("@langchain/mcp-adapters")>(
    "@langchain/mcp-adapters",
    "baton/mcp",
  );
  // The adapter would answer a server's request for input by interrupting the graph, which only `human` may do.
  // It refuses the setting for the older protocols, which have no such request.
  const { mode, transport, type } = Object(connection);
  const isOlder = mode === "legacy" || (transport ?? type) === "sse";
  const adapter = new MCPAdapter({
    servers: { [name]: { ...connection, ...(!isOlder && { elicitation: false }) } as Connection },
    prefixToolNameWithServerName: false,
    // By default the adapter leaves embedded resources out of a result.
    outputHandling: "content",
    afterToolCall: ({ result: [content, artifacts] }) => ({
      result: [readable(content, artifacts), artifacts],
    }),
  });

  const close = () => adapter.close();
  // A list from the client's cache would not show that the connection is lost.
  const askForTools = () => adapter.listTools([name], { cacheMode: "refresh" });
  let listing: Promise<DynamicStructuredTool[]> | undefined;

  /** Calls that come together share one listing, so that none closes the connection that another has just opened. */
  function list(): Promise<DynamicStructuredTool[]> {
    listing ??= askForTools()
      .catch(() => close().then(askForTools))
      .catch((cause) => Promise.reject(new Error(withoutUrlPaths(messageOf(cause)))))
      .finally(() => {
        listing = undefined;
      });
    return listing;
  }

  /** The tool on a connection that works. A lost one shows in the listing, so no call is ever sent twice. */
  async function find(toolName: string): Promise<DynamicStructuredTool> {
    const tool = (await list()).find((each) => each.name === toolName);
    if (!tool) throw new Error(`the MCP server ${name} no longer has ${toolName}`);
    return tool;
  }

  return { list, find, close };
}

type Block = { type: string; [field: string]: unknown };

/** A result's content as Baton reads it: text in bare blocks, or the structured content if there is nothing else. */
function readable(content: string | Block[], artifacts: Block[]): string | Block[] {
  const structured = artifacts.find(({ type }) => type === "mcp_structured_content");
  if (structured && content.length === 0) return JSON.stringify(structured.data);
  if (typeof content === "string") return content;
  return content.map((block) => (block.type === "text" ? { type: "text", text: block.text } : block));
}

/** The adapter's errors quote the server's URL, which may hold a key, and they reach the model and the ledger. */
function withoutUrlPaths(message: string): string {
  return message.replace(/(https?:\/\/)(?:[^\s/]*@)?([^\s/?"]+)[^\s"]*/g, "$1$2");
}
