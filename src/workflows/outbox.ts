import { appendFile, mkdir, open } from "node:fs/promises";
import { join } from "node:path";
import type { JsonObject } from "../contracts/json.js";
import type { EffectCall } from "../contracts/workflow.js";
import { dataDirFromEnv } from "../runtime/settings.js";

/** The outside world of the examples: one line for each time that an effect takes hold. */
async function outboxFile(): Promise<string> {
  const folder = dataDirFromEnv(process.env);
  await mkdir(folder, { recursive: true });
  return join(folder, "outbox.jsonl");
}

export async function addToOutbox(
  effect: string,
  args: JsonObject,
  { idempotencyKey, sessionId }: EffectCall,
) {
  const line = { effect, args, idempotencyKey, sessionId, at: new Date().toISOString() };
  await appendFile(await outboxFile(), `${JSON.stringify(line)}\n`);
}

export async function isInOutbox(idempotencyKey: string): Promise<boolean> {
  const file = await open(await outboxFile(), "a+");
  const lines = await file.readFile("utf8").finally(() => file.close());
  return lines.includes(`"idempotencyKey":"${idempotencyKey}"`);
}
