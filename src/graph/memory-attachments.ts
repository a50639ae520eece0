import type { Attachments } from "../contracts/attachment.js";

/** Attachments that last as long as the process does. `sessions` holds them, by session and then by hash. */
export function memoryAttachments(sessions = new Map<string, Map<string, Buffer>>()): Attachments {
  return {
    async put(sessionId, hash, bytes) {
      sessions.set(sessionId, (sessions.get(sessionId) ?? new Map()).set(hash, bytes));
    },
    get: async (sessionId, hash) => sessions.get(sessionId)?.get(hash),
  };
}
