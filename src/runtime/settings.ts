import { z } from "zod";
import { parseInput } from "../contracts/errors.js";
import type { StorageOptions } from "./storage/storage.js";

const Milliseconds = z.coerce.number().int().nonnegative().optional();

export function dataDirFromEnv(env: NodeJS.ProcessEnv): string {
  return env.BATON_DATA_DIR?.trim() || ".baton";
}

export function storageFromEnv(env: NodeJS.ProcessEnv): StorageOptions {
  const databaseUrl = env.DATABASE_URL?.trim();
  const directUrl = env.DATABASE_DIRECT_URL?.trim() || undefined;
  const reconnectMs = parseInput(
    Milliseconds,
    env.BATON_RECONNECT_MS?.trim() || undefined,
    "BATON_RECONNECT_MS",
  );
  return databaseUrl ? { databaseUrl, directUrl, reconnectMs } : { dataDir: dataDirFromEnv(env) };
}
