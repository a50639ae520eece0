import { Attachment, attachmentsOf, describeBytes, markOf, type WithAttachments } from "./attachment.js";
import { isObject } from "./json.js";

const KINDS = /image|audio|video|file|document|media|screenshot|^(blob|binary|resource|inline_?data)$/i;

/** The keys under which the formats nest a block's bytes, and those under which they give them. */
const NESTS = "image_url image file document source resource input_audio inline_data inlineData".split(" ");
const BYTES = "data base64 bytes blob content file_data url image_url image".split(" ");
const TYPES = "mimeType mime_type mediaType media_type format filename".split(" ");

/** The bytes that a content block of any format holds, in base64. A URL is never fetched, so it gives nothing. */
export function bytesIn(block: unknown): { data: string; name?: string } | undefined {
  if (!isObject(block) || !KINDS.test(String(block.type ?? Object.keys(block)[0]))) return undefined;
  const inner = (outer: Record<string, unknown>) => NESTS.map((key) => outer[key]).filter(isObject);
  const layers: Record<string, unknown>[] = [block, ...inner(block), ...inner(block).flatMap(inner)];
  if (layers.some(({ type, source_type }) => type === "text" || source_type === "text")) return undefined;
  const valuesOf = (keys: string[]) => layers.flatMap((layer) => keys.map((key) => layer[key]));

  const isTyped = valuesOf(TYPES).some(Boolean) || "image" in block;
  const data = valuesOf(BYTES)
    .map((value) => base64Of(value, isTyped))
    .find(Boolean);
  const names = [...valuesOf(["filename", "name", "title"]), Object(block.metadata).filename];
  return data ? { data, name: names.find((name) => typeof name === "string") } : undefined;
}

/** A bare word is base64 too, so text counts only in a data URL, or in a block that states its type. */
function base64Of(value: unknown, isTyped: boolean): string | undefined {
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (typeof value !== "string") return undefined;
  const [head = ""] = /^data:[^,]{0,200};base64,/i.exec(value) ?? [];
  const data = value.slice(head.length);
  return (head || isTyped) && /^\s*[\w+/-]{2}/.test(data) && !/[^\w+/=\s-]/.test(data) ? data : undefined;
}

/**
 * Takes content apart into its text and its attachments, each of which leaves a mark in its place. A tool's words
 * get no marks, since they may be JSON that facts are read from.
 */
export function splitContent<Block>(
  blocks: readonly Block[],
  from: Attachment["from"],
  textOfOther: (block: Block) => string | string[],
): { text: string } & WithAttachments {
  const attachments: Attachment[] = [];
  const unstored: Record<string, string> = {};
  const words: string[] = [];
  const marked = blocks.flatMap((block) => {
    const found = bytesIn(block);
    if (!found) {
      const lines = [textOfOther(block)].flat();
      words.push(...lines);
      return lines;
    }
    const described = describeBytes(Buffer.from(found.data, "base64"));
    const attachment = Attachment.parse({ ...described, ...(found.name && { name: found.name }), from });
    attachments.push(attachment);
    unstored[attachment.hash] = found.data;
    return markOf(attachment);
  });
  const text = (from === "tool" && words.some(Boolean) ? words : marked).join("\n");
  return attachments.length > 0
    ? { text, attachments: attachmentsOf([{ attachments }]), unstored }
    : { text };
}
