import { readFile } from "node:fs/promises";
import type { Runtime } from "baton";

export async function sendPhoto(runtime: Runtime, sessionId: string, file: string) {
  return runtime.send(sessionId, [
    { type: "text", text: "This is how the vase arrived." },
    { type: "image", mimeType: "image/jpeg", data: await readFile(file, "base64") },
  ]);
}
