import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Attachments } from "../../contracts/attachment.js";
import { digest } from "../../contracts/digest.js";

/** Attachments as files, for a host with no database of Baton's. A thread's id may be any text, so it is no path. */
export function folderAttachments(folder: string): Attachments {
  const fileOf = (sessionId: string, hash: string) => join(folder, digest([sessionId, hash]));
  return {
    async put(sessionId, hash, bytes) {
      await mkdir(folder, { recursive: true });
      await writeFile(fileOf(sessionId, hash), bytes);
    },
    async get(sessionId, hash) {
      const file = fileOf(sessionId, hash);
      return existsSync(file) ? readFile(file) : undefined;
    },
  };
}
