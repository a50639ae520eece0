import { textOf } from "../../contracts/json.js";
import type { BlockReader, Result } from "./part.js";

/** The items of OpenAI's Responses API that are not messages. */
export const responses: BlockReader = (item, type) => {
  const id = item.call_id ?? item.id;
  if (type.endsWith("_call_output")) {
    const content = type === "computer_call_output" ? [item.output] : item.output;
    return content === undefined ? undefined : [{ kind: "result", id, content }];
  }
  switch (type) {
    case "function_call":
    case "custom_tool_call":
      return [{ kind: "call", id, name: item.name, args: item.arguments ?? item.input }];
    case "mcp_call":
      return [
        {
          kind: "call",
          id,
          name: item.name,
          args: item.arguments,
          result: resultOf(id, item.error ?? item.output),
        },
      ];
    case "web_search_call":
    case "file_search_call":
    case "code_interpreter_call":
    case "computer_call":
    case "local_shell_call":
    case "shell_call":
    case "apply_patch_call": {
      const args = item.action ?? item.operation ?? { queries: item.queries, code: item.code };
      const result = resultOf(id, item.results ?? item.outputs);
      return [{ kind: "call", id, name: type.replace(/_call$/, ""), args, result }];
    }
    case "reasoning":
    case "mcp_list_tools":
    case "mcp_approval_request":
    case "mcp_approval_response":
      return [];
    default:
      return undefined;
  }
};

function resultOf(id: unknown, output: unknown): Result | undefined {
  return output == null ? undefined : { kind: "result", id, content: textOf(output) };
}
