import { readFile, stat } from "node:fs/promises";
import { type Conversation, parseConversations } from "../contracts/conversation.js";
import { InputError, messageOf } from "../contracts/errors.js";
import { INPUT_LIMITS } from "../contracts/limits.js";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8",
};

export async function readText(file: string): Promise<string> {
  try {
    const { size } = await stat(file);
    if (size > INPUT_LIMITS.fileBytes)
      throw new Error(`it has ${size} bytes, and the limit is ${INPUT_LIMITS.fileBytes}`);
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new InputError(`Cannot read ${file}: ${cause}.`);
  }
}

export async function readConversations(file: string): Promise<Conversation[]> {
  return parseConversations(await readText(file), file);
}
