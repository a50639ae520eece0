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
  const type = typeof block.type === "string" ? block.type : "";
  for (const format of FORMATS) {
    const parts = format(block, type);
    if (parts) return parts;
  }
  if (type === "reasoning_content") return [];
  // A blob's `content` is its bytes.
  if (ATTACHMENT.test(kindOf(block))) return text(block.text) ?? mark(kindOf(block));
  return text(fieldsOf(block.text).value ?? block.text ?? block.refusal ?? block.content);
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

/** A tool may return a list of its own records, which only look like blocks and are to be kept whole. */
function readBlocks(content: unknown): (string | Block)[] | undefined {
  if (!Array.isArray(content)) return undefined;
  const isRecord = (each: unknown) => isObject(each) && !each.type && Object.keys(each).length > 1;
  const parts = content.flatMap((each) => (isRecord(each) ? undefined : readBlock(each)));
  if (!parts.every((part) => part?.kind === "text" || part?.kind === "attachment")) return undefined;
  return parts.map((part) => (part.kind === "text" ? part.text : part.block));
}
