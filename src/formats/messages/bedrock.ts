import { textOf } from "../../contracts/json.js";
import { fieldsOf, itemsOf } from "../fields.js";
import { type BlockReader, mark, text } from "./part.js";

/** The blocks of Bedrock's Converse API. They have no `type`: a block's one key says what it is. */
export const bedrock: BlockReader = (block, type) => {
  const [key, ...others] = Object.keys(block).filter((each) => block[each] != null);
  if (type || !key || others.length > 0) return undefined;
  const body = fieldsOf(block[key]);
  switch (key) {
    case "text":
      return text(block.text);
    case "json":
      return text(textOf(block.json));
    case "toolUse":
      return [{ kind: "call", id: body.toolUseId, name: body.name, args: body.input }];
    case "toolResult":
      return [
        { kind: "result", id: body.toolUseId, content: body.content, isError: body.status === "error" },
      ];
    case "guardContent":
      return text(fieldsOf(body.text).text) ?? mark("image");
    case "citationsContent":
    case "searchResult":
      return itemsOf(body.content).flatMap((each) => text(fieldsOf(each).text) ?? []);
    case "document":
      return text(fieldsOf(body.source).text);
    case "reasoningContent":
    case "cachePoint":
      return [];
    default:
      return undefined;
  }
};
