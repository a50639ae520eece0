import { fieldsOf, itemsOf } from "../fields.js";
import { type BlockReader, text } from "./part.js";

/** The blocks of Anthropic's Messages API. Tools that run on its servers, or over MCP, prefix the two tool types. */
export const anthropic: BlockReader = (block, type) => {
  if (/(^|_)tool_use$/.test(type)) {
    return [
      { kind: "call", id: block.id, name: block.name, args: block.input ?? block.args ?? block.arguments },
    ];
  }
  if (/(^|_)tool_result$/.test(type) && ("content" in block || "tool_use_id" in block)) {
    const content = fieldsOf(block.content).type === "web_fetch_result" ? [block.content] : block.content;
    return [{ kind: "result", id: block.tool_use_id, content, isError: block.is_error === true }];
  }
  switch (type) {
    case "thinking":
    case "redacted_thinking":
      return [];
    case "search_result":
      return lines(block.title, block.source, ...itemsOf(block.content).map((each) => fieldsOf(each).text));
    case "web_search_result":
      return lines(block.title, block.url);
    case "web_fetch_result":
      return lines(block.url, plainTextOf(block.content) ?? "[document]");
    case "document":
      return text(plainTextOf(block));
    default:
      return undefined;
  }
};

const lines = (...values: unknown[]) => values.flatMap((value) => text(value) ?? []);

function plainTextOf(document: unknown): unknown {
  const { type, data } = fieldsOf(fieldsOf(document).source);
  return type === "text" ? data : undefined;
}
