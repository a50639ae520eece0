import { ToolMessage } from "@langchain/core/messages";
import type { WithAttachments } from "../contracts/attachment.js";
import { bytesIn, splitContent } from "../contracts/attachment-block.js";
import { textOf } from "../contracts/json.js";
import { fieldsOf } from "./fields.js";

const BLOCK_KEYS = ["type", "text", "source_type", "resource", "annotations", "_meta"];
const RESULT_KEYS = ["content", "structuredContent", "isError", "_meta"];

/** What a tool or an effect returned. Content blocks give their text and attachments, and any other value its JSON. */
export function readToolOutput(output: unknown): { text: string } & WithAttachments {
  const isWrapped = ToolMessage.isInstance(output) || hasOnly(RESULT_KEYS, output);
  const { content, isError } = isWrapped ? Object(output) : { content: output, isError: false };
  const blocks: unknown[] = [content].flat();
  const isText = blocks.length > 0 && blocks.every((block) => wordsIn(block) !== undefined);
  if (!isText && !blocks.some(bytesIn)) return { text: textOf(output) };
  const all = isError ? ["Error:", ...blocks] : blocks;
  return splitContent(all, "tool", (block) => wordsIn(block) ?? textOf(block));
}

/** A tool's own record may have a `type` and a `text` too. Its other fields tell it from a block. */
function wordsIn(block: unknown): string | undefined {
  const { type, text, resource } = fieldsOf(block);
  const words = type === "resource" ? fieldsOf(resource).text : type === "text" && text;
  return typeof words === "string" && hasOnly(BLOCK_KEYS, block) ? words : undefined;
}

function hasOnly(keys: readonly string[], value: unknown): boolean {
  const own = Object.keys(fieldsOf(value));
  return own.length > 0 && own.every((key) => keys.includes(key));
}
