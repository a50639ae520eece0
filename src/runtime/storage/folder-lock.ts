import { closeSync, openSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { RefusedError } from "../../contracts/errors.js";
import { keepTrying } from "./locks.js";

/**
 * Takes a folder for this process, and returns what gives it back. The operating system holds the lock
 * on an open file, so it lasts while the process is busy or stopped, and ends the moment that it dies.
 */
export async function lockFolder(folder: string, waitMs: number): Promise<() => void> {
  // The lock file is never deleted, or a process that waits on the old file and one that makes a new one would both get in.
  const lock = openSync(join(folder, "lock"), "a");
  // The holder's name has a file of its own, since Windows lets nobody else read a locked one.
  const holderFile = join(folder, "holder");
  try {
    if (!(await keepTrying(() => tryToLock(lock), { waitMs }))) {
      const holder = await readFile(holderFile, "utf8").catch(() => "");
      throw new RefusedError(
        `${folder} is in use by ${holder || "another process"}. The embedded database serves one process ` +
          "at a time: let that one finish or stop it, or set DATABASE_URL to share a Postgres server.",
      );
    }
    await writeFile(holderFile, describeThisProcess());
    return () => closeSync(lock);
  } catch (error) {
    closeSync(lock);
    throw error;
  }
}

function tryToLock(file: number): boolean {
  try {
    return tryLock(file);
  } catch (error) {
    // This is how Windows reports a lock that is taken.
    if ((error as NodeJS.ErrnoException).code === "EBUSY") return false;
    throw error;
  }
}

/** Only the script and its command are named, since later arguments can hold what a customer wrote. */
function describeThisProcess(): string {
  const [, script = "node", command = ""] = process.argv;
  const running = `${basename(script)} ${command}`.trim();
  return `process ${process.pid} (${running}) on ${hostname()}, since ${new Date().toISOString()}`;
}
