import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Claims } from "../../contracts/effect.js";

/** Effect claims as files, for a host with no database of Baton's. Creating a file that must be new is atomic. */
export function folderClaims(folder: string): Claims {
  const read = (name: string): string | undefined => {
    const file = join(folder, name);
    return existsSync(file) ? JSON.parse(readFileSync(file, "utf8") || '""') : undefined;
  };
  const create = (name: string, content: string): boolean => {
    mkdirSync(folder, { recursive: true });
    try {
      writeFileSync(join(folder, name), JSON.stringify(content), { flag: "wx" });
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
      throw error;
    }
  };
  return {
    async find(effectId) {
      const argsDigest = read(`${effectId}.claim`);
      return argsDigest === undefined
        ? undefined
        : { argsDigest, outcome: read(`${effectId}.outcome`) ?? null };
    },
    take: async ({ effectId, argsDigest }) => create(`${effectId}.claim`, argsDigest),
    async settle(effectId, outcome) {
      create(`${effectId}.outcome`, outcome);
    },
  };
}
