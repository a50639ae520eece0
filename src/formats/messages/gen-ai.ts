import { textOf } from "../../contracts/json.js";
import { fieldsOf } from "../fields.js";
import type { BlockReader } from "./part.js";

/** The parts of OpenTelemetry's GenAI conventions. LangChain's standard blocks share their names, with `args`. */
export const genAi: BlockReader = (part, type) => {
  switch (type) {
    case "tool_call":
    case "invalid_tool_call":
    case "server_tool_call": {
      const args = part.arguments ?? part.args ?? part.input ?? part.server_tool_call;
      return [{ kind: "call", id: part.id, name: part.name, args }];
    }
    case "tool_call_response":
    case "server_tool_call_response":
    case "server_tool_call_result": {
      // The schema says `response`, while the conventions' own examples and some libraries say `result`.
      const key = ["response", "result", "output", type].find((each) => each in part);
      if (!key) return undefined;
      const response = part[key];
      const isParts = Array.isArray(response) && response.every((each) => fieldsOf(each).type === "text");
      const content = isParts ? response : textOf(response);
      return [{ kind: "result", id: part.id ?? part.tool_call_id, name: part.name, content }];
    }
    default:
      return undefined;
  }
};
