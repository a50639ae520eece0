import type { StorageOptions } from "./storage/storage.js";

export function dataDirFromEnv(env: NodeJS.ProcessEnv): string {
  return env.BATON_DATA_DIR?.trim() || ".baton";
}

export function storageFromEnv(env: NodeJS.ProcessEnv): StorageOptions {
  const databaseUrl = env.DATABASE_URL?.trim();
  return databaseUrl ? { databaseUrl } : { dataDir: dataDirFromEnv(env) };
}
