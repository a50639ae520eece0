import { DynamicStructuredTool, type StructuredToolInterface } from "@langchain/core/tools";
import type { Connection } from "@langchain/mcp-adapters";
import { z } from "zod";
import { defineEffect } from "../contracts/define-workflow.js";
import { InputError, parseInput } from "../contracts/errors.js";
import { hintsOf } from "../contracts/tool-hints.js";
import type { EffectDefinition } from "../contracts/workflow.js";
import { onExit } from "../runtime/exit-hooks.js";
import { type McpServer, mcpServer } from "./server.js";

type EffectFields = Partial<Omit<EffectDefinition, "name" | "schema" | "run">>;

/** Tools go by the server's own names here, with no prefix. */
export interface McpOptions {
  /** Whether to believe the server when it says that a tool only reads. Default: no. */
  trusted?: boolean;
  /** The tools that you declare to be read-only, whatever the server says. */
  readOnly?: readonly string[];
  /** The tools to take. Default: all that the server has now. */
  only?: readonly string[];
  /** The tools that are effects whatever the server says, each with fields of its own, such as `risk`. */
  effects?: Record<string, EffectFields>;
  /** Goes before each name, to keep two servers' tools apart. */
  prefix?: string;
}

/** Spread it into a role. */
export interface McpTools {
  tools: StructuredToolInterface[];
  proposes: EffectDefinition[];
  /** Ends the connection, which keeps a process alive. The command line calls it itself. */
  close(): Promise<void>;
}

/** Nothing type-checks a config, and `trusted: "false"` must not pass for trust. */
const Options = z.strictObject({
  trusted: z.boolean().default(false),
  readOnly: z.array(z.string()).default([]),
  only: z.array(z.string()).optional(),
  effects: z.record(z.string(), z.looseObject({})).default({}),
  prefix: z.string().default(""),
});
type Options = z.infer<typeof Options>;

/**
 * Connects to an MCP server, and sorts its tools for a role. Those that are declared read-only, by you or by a
 * server that you trust, run unasked. Every other is an effect, which waits for staff.
 */
export async function mcpTools(
  name: string,
  connection: Connection,
  given: McpOptions = {},
): Promise<McpTools> {
  const options = parseInput(Options, given, `The options for the MCP server ${name}`);
  const server = await mcpServer(name, connection);
  try {
    const sorted = sort(await server.list(), name, options);
    const { prefix, effects } = options;
    onExit(server.close);
    return {
      tools: sorted.reading.map((tool) => asTool(tool, server, prefix)),
      proposes: sorted.changing.map((tool) => asEffect(tool, server, prefix, effects[tool.name])),
      close: server.close,
    };
  } catch (error) {
    await server.close();
    throw error;
  }
}

function sort(offered: DynamicStructuredTool[], server: string, options: Options) {
  const { trusted, readOnly, only } = options;
  const effects = Object.keys(options.effects);
  const names = offered.map(({ name }) => name);
  const unknown = [...readOnly, ...effects, ...(only ?? [])].find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new InputError(`The MCP server ${server} has no tool "${unknown}". It has: ${names.join(", ")}.`);
  }
  const both = readOnly.find((name) => effects.includes(name));
  if (both) throw new InputError(`${both} of the MCP server ${server} is in both readOnly and effects.`);

  const reads = (tool: DynamicStructuredTool) =>
    readOnly.includes(tool.name) || (trusted && hintsOf(tool).onlyReads && !effects.includes(tool.name));
  const taken = offered.filter(({ name }) => only?.includes(name) ?? true);
  return { reading: taken.filter(reads), changing: taken.filter((tool) => !reads(tool)) };
}

function asTool(tool: DynamicStructuredTool, server: McpServer, prefix: string): StructuredToolInterface {
  const { name, description, schema, responseFormat, defaultConfig } = tool;
  return new DynamicStructuredTool({
    name: prefix + name,
    description,
    schema,
    responseFormat,
    defaultConfig,
    // Calling `invoke` would show each call twice in a trace.
    func: async (args, run, config) => (await server.find(name)).func(args, run, config),
  });
}

/** The server's `idempotentHint` is not taken: it knows no idempotency key, and a second write may undo another's. */
function asEffect(
  { name, description, schema, defaultConfig }: DynamicStructuredTool,
  server: McpServer,
  prefix: string,
  fields: EffectFields = {},
): EffectDefinition {
  return defineEffect({
    description,
    risk: "record_write",
    ...fields,
    name: prefix + name,
    schema: schema as Record<string, unknown>,
    // If the server is out of reach, the effect then fails outright, and is not in doubt.
    precondition: (args, call) => server.find(name).then(() => fields.precondition?.(args, call)),
    async run(args) {
      const [content] = await (await server.find(name)).func(args, undefined, defaultConfig);
      return content;
    },
  });
}
