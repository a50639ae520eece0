import { join } from "node:path";
import { dataDirFromEnv, storageFromEnv } from "./settings.js";
import { folderAttachments } from "./storage/folder-attachments.js";
import { folderClaims } from "./storage/folder-claims.js";
import { openStorage, type Storage } from "./storage/storage.js";

/** What Baton stores under Studio and LangGraph's server. It is kept in Postgres if there is one, so that replicas share it. */
export async function serverStorage(
  env: NodeJS.ProcessEnv,
  warn: (message: string) => void,
): Promise<Pick<Storage, "claims" | "attachments">> {
  const folder = dataDirFromEnv(env);
  const files = folderClaims(join(folder, "studio-claims"));
  // LangGraph's server names its own database by one of these.
  const serverUrl = [env.DATABASE_URI, env.POSTGRES_URI].find((url) => url?.startsWith("postgres"));
  const DATABASE_URL = env.DATABASE_URL?.trim() || serverUrl;
  if (!DATABASE_URL) {
    warn(
      `Effect claims are kept in files under ${folder}. Replicas do not share those and a new container loses them, ` +
        "so an effect could run twice. For a deployment, set DATABASE_URL.",
    );
    return { claims: files, attachments: folderAttachments(join(folder, "studio-attachments")) };
  }
  const { claims, attachments } = await openStorage(storageFromEnv({ ...env, DATABASE_URL }));
  // What was claimed before there was a database stays claimed.
  const find = async (effectId: string) => (await claims.find(effectId)) ?? files.find(effectId);
  return { claims: { ...claims, find }, attachments };
}
