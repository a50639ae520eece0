import type { DynamicStructuredTool } from "@langchain/core/tools";
import type { Connection } from "@langchain/mcp-adapters";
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
  });

  const close = () => adapter.close();
  let listing: Promise<DynamicStructuredTool[]> | undefined;

  /** Calls that come together share one listing, so that none closes the connection that another has just opened. */
  function list(): Promise<DynamicStructuredTool[]> {
    listing ??= adapter
      .listTools()
      .catch(() => close().then(() => adapter.listTools()))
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
