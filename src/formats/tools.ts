import { z } from "zod";
import { isObject, JsonObject } from "../contracts/json.js";
import { ToolSpec } from "../contracts/message.js";
import { decoded, fieldsOf } from "./fields.js";

/** A tool's definition in any format. They differ only in what wraps it, and in what its schema is called. */
export const Tool = z.preprocess(
  (given) => {
    const tool = decoded(given);
    if (!isObject(tool)) return tool;
    const { name, description, ...rest } = fieldsOf(tool.function ?? tool.toolSpec ?? tool.custom ?? tool);
    const schema = rest.parameters ?? rest.input_schema ?? rest.inputSchema ?? undefined;
    const parameters = fieldsOf(schema).json ?? fieldsOf(schema).jsonSchema ?? schema;
    return {
      name,
      ...(description != null && { description }),
      ...(parameters !== undefined && { parameters }),
    };
  },
  JsonObject.pipe(ToolSpec as z.ZodType<ToolSpec, JsonObject>),
);

/** A request's tools: a list or, in the AI SDK, an object by name. */
export const Tools = z.preprocess((given) => {
  const tools = decoded(given);
  if (Array.isArray(tools)) return tools.filter((tool) => !isProviderEntry(fieldsOf(tool)));
  if (!isObject(tools) || !Object.values(tools).every(isObject)) return tools;
  return Object.entries(tools).map(([name, tool]) => ({ ...fieldsOf(tool), name }));
}, z.array(Tool));

/** A provider's own entry, such as its web search or a cache point, defines no function. */
function isProviderEntry({ type, name, custom, cachePoint, systemTool }: Record<string, unknown>): boolean {
  return Boolean(cachePoint ?? systemTool ?? (type && type !== "function" && !name && !custom));
}
