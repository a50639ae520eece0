import { bytesIn } from "../../contracts/attachment-block.js";
import { isObject, textOf } from "../../contracts/json.js";
import { fieldsOf } from "../fields.js";
import { aiSdk } from "./ai-sdk.js";
import { anthropic } from "./anthropic.js";
import { bedrock } from "./bedrock.js";
import { genAi } from "./gen-ai.js";
import { type Block, type BlockReader, mark, type Part, type Result, text } from "./part.js";
import { responses } from "./responses.js";

/** No two formats give one type different meanings, so a log need not say which it is in, and may mix them. */
const FORMATS: BlockReader[] = [genAi, anthropic, bedrock, responses, aiSdk];

const ATTACHMENT =
  /image|audio|video|file|document|media|screenshot|upload|^(blob|binary|uri|inline_?data|text-plain)$/i;

/** What a block means, or `undefined` if Baton cannot read it. */
export function readBlock(block: unknown): Part[] | undefined {
  if (!isObject(block)) return text(block);
  if (bytesIn(block)) return [{ kind: "attachment", block }];
  const parts = readByFormat(block);
  if (parts) return parts;
  if (block.type === "reasoning_content") return [];
  // A blob's `content` is its bytes.
  if (ATTACHMENT.test(kindOf(block))) return text(block.text) ?? mark(kindOf(block));
  return text(fieldsOf(block.text).value ?? block.text ?? block.refusal ?? block.content);
}

function readByFormat(block: Block): Part[] | undefined {
  const type = typeof block.type === "string" ? block.type : "";
  return FORMATS.map((format) => format(block, type)).find(Boolean);
}

/** A block's type or, where it has none, its first key. */
export function kindOf(block: unknown): string {
  const fields = fieldsOf(block);
  return typeof fields.type === "string" ? fields.type : (Object.keys(fields)[0] ?? textOf(block));
}

/** A result as OpenAI's tool message would hold it. That has no flag for an error, whose words must speak for it. */
export function contentOfResult({ content, isError }: Pick<Result, "content" | "isError">) {
  const blocks = readBlocks(content) ?? [textOf(content ?? "")];
  return isError && !blocks.some(Boolean) ? "Error" : blocks;
}

/** The text and attachments of a result, or `undefined` unless it is a list of blocks that hold only those. */
function readBlocks(content: unknown): (string | Block)[] | undefined {
  if (!Array.isArray(content) || content.some(isOwnRecord)) return undefined;
  const parts = content.flatMap(readBlock);
  if (!parts.every((part) => part?.kind === "text" || part?.kind === "attachment")) return undefined;
  return parts.map((part) => (part.kind === "text" ? part.text : part.block));
}

/** The keys of a block that points to a picture or a file, and does not hold its bytes. */
const POINTER_KEY =
  /^(type|source|source_type|detail|cache_control|providerOptions|mime_?type|mediaType|file|file_?id|filename|.*ur[il])$/i;

/** A tool's own record, such as `{ type: "file", size: 3 }`, can look like a block. Read as one, it would lose its fields. */
function isOwnRecord(value: unknown): boolean {
  if (!isObject(value) || bytesIn(value) || readByFormat(value)) return false;
  const kind = kindOf(value);
  // Bedrock's pictures and files have no type.
  if (!value.type) return Object.keys(value).length > 1 || !fieldsOf(value[kind]).source;
  if (/(^|_)text$/.test(kind)) return false;
  return !ATTACHMENT.test(kind) || !Object.keys(value).every((key) => POINTER_KEY.test(key));
}
