import { createReadStream } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { InputError, messageOf } from "../contracts/errors.js";
import { INPUT_LIMITS } from "../contracts/limits.js";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8",
};

export function readText(file: string): Promise<string> {
  return read(file, INPUT_LIMITS.fileBytes, (bytes) =>
    new TextDecoder("utf-8", { fatal: true }).decode(bytes),
  );
}

/** A file as a content block. Its true type is read from its bytes later. */
export function readAttachment(file: string) {
  return read(file, INPUT_LIMITS.attachmentBytesInMessage, (data) => {
    if (data.length === 0) throw new Error("it is empty");
    return { type: "file", data, filename: file };
  });
}

async function read<T>(file: string, fileBytes: number, decode: (bytes: Buffer) => T): Promise<T> {
  try {
    // A pipe has no size to ask for, so reading itself stops one byte past the limit.
    const bytes = Buffer.concat(
      await createReadStream(file, { end: fileBytes, highWaterMark: 2 ** 20 }).toArray(),
    );
    if (bytes.length > fileBytes) throw new Error(`it is over the limit of ${fileBytes / 2 ** 20} MiB`);
    return decode(bytes);
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new InputError(`Cannot read ${file}: ${cause}.`);
  }
}

export async function save(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  } catch (error) {
    throw new InputError(`Cannot write ${file}: ${messageOf(error)}.`);
  }
}
