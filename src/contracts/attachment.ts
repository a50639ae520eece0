import { createHash } from "node:crypto";
import { z } from "zod";
import { INPUT_LIMITS } from "./limits.js";

const OTHER_TYPE = "application/octet-stream";

/** How each type that models take begins. A PDF may have other bytes before its header. */
const SIGNATURES = {
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "application/pdf": /%PDF-\d/,
};

/** Nothing in a name can start a line, close a tag or lead to another folder. */
const NOT_IN_A_NAME = /[^\p{L}\p{M}\p{N} ._()-]/gu;
const LONGEST_NAME = 80;

/** A picture or a file, by reference. Its bytes are in `Attachments`, under its hash. */
export const Attachment = z.object({
  id: z.string().regex(/^a-[0-9a-f]{12}$/),
  /** What its bytes show it to be, whatever its sender said. */
  mimeType: z.enum([...Object.keys(SIGNATURES), OTHER_TYPE]),
  size: z.int().positive(),
  /** The SHA-256 of its bytes. */
  hash: z.string().regex(/^[0-9a-f]{64}$/),
  name: z.string().overwrite(safeName).optional(),
  from: z.enum(["system", "user", "assistant", "tool"]),
});
export type Attachment = z.infer<typeof Attachment>;

/** Where the bytes are kept, once for each session that has them. */
export interface Attachments {
  /** Storing the same bytes again changes nothing. */
  put(sessionId: string, hash: string, bytes: Buffer): Promise<void>;
  get(sessionId: string, hash: string): Promise<Buffer | undefined>;
}

/** A message, a tool's result or an envelope. `unstored` has bytes on their way to storage, in base64 by hash. */
export interface WithAttachments {
  attachments?: Attachment[];
  unstored?: Record<string, string>;
}

export function describeBytes(bytes: Buffer): Omit<Attachment, "name" | "from"> {
  const hash = createHash("sha256").update(bytes).digest("hex");
  const start = bytes.toString("latin1", 0, 1024);
  const [mimeType = OTHER_TYPE] = Object.entries(SIGNATURES).find(([, sign]) => sign.test(start)) ?? [];
  return { id: `a-${hash.slice(0, 12)}`, mimeType, size: bytes.length, hash };
}

function safeName(name: string): string {
  return [...name.replace(/^.*[/\\]/s, "").replace(NOT_IN_A_NAME, "_")].slice(-LONGEST_NAME).join("");
}

export const isImage = ({ mimeType }: Pick<Attachment, "mimeType">) => mimeType.startsWith("image/");
export const isForModels = ({ mimeType }: Attachment) => mimeType !== OTHER_TYPE;

/** What stands for an attachment in text. */
export function markOf(attachment: Attachment): string {
  return `[${isImage(attachment) ? "image" : "file"} ${attachment.id}]`;
}

/** The attachments of several messages or results. One that is repeated keeps only its last place. */
export function attachmentsOf(all: readonly WithAttachments[]): Attachment[] {
  const latestFirst = all.flatMap(({ attachments = [] }) => attachments).reverse();
  const seen = new Set<string>();
  return latestFirst.filter(({ hash }) => !seen.has(hash) && seen.add(hash)).reverse();
}

/** An `attachments` field to spread into an object. An empty list is left out, so that nothing is stored for it. */
export function attaching(attachments: Attachment[] = []): Pick<WithAttachments, "attachments"> {
  return attachments.length > 0 ? { attachments } : {};
}

/** Says why attachments are too many or too large for one message, if they are. */
export function whyOverLimit(attachments: readonly Attachment[] = []): string | undefined {
  const { attachmentsInMessage: count, attachmentBytesInMessage: bytes } = INPUT_LIMITS;
  const size = attachments.reduce((sum, each) => sum + each.size, 0);
  if (attachments.length > count) return `${attachments.length} attachments. The limit is ${count}`;
  return size > bytes ? `${size} bytes of attachments. The limit is ${bytes / 2 ** 20} MiB` : undefined;
}

/** Puts the bytes in storage, and gives back what held them with its references alone. */
export async function storeAttachments<Holding extends WithAttachments>(
  holding: Holding,
  store: Attachments,
  sessionId: string,
): Promise<Holding> {
  const { unstored = {}, ...rest } = holding;
  for (const [hash, data] of Object.entries(unstored))
    await store.put(sessionId, hash, Buffer.from(data, "base64"));
  return rest as Holding;
}
