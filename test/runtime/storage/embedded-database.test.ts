import { existsSync } from "node:fs";
import { chmod, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { InputError, RefusedError } from "../../../src/contracts/errors.js";
import { openEmbeddedDatabase } from "../../../src/runtime/storage/embedded-database.js";
import { openStorage } from "../../../src/runtime/storage/storage.js";
import { emptyDir, freshDataDir } from "../../fixtures/databases.js";
import { holder, otherProcess, race } from "./other-process.js";

const onWindows = process.platform === "win32";

/** With no wait, an open succeeds only if the folder is free at that very moment. */
async function openNow(dataDir: string) {
  const storage = await openStorage({ dataDir, lockWaitMs: 0 });
  onTestFinished(() => storage.close());
  return storage;
}

describe("the data folder's lock", () => {
  it("refuses a second process, naming the folder, its holder and what to do", async () => {
    const dataDir = await freshDataDir();
    const { child } = await holder({ dataDir });
    const refusal = await openStorage({ dataDir, lockWaitMs: 100 }).catch((error) => error);
    expect(refusal).toBeInstanceOf(RefusedError);
    expect(refusal.message).toContain(dataDir);
    expect(refusal.message).toContain(`process ${child.pid} (other-process-script.mjs hold)`);
    expect(refusal.message).toContain("DATABASE_URL");
  });

  it.skipIf(onWindows)("stays with a stopped process, and is free at once when that is killed", async () => {
    const dataDir = await freshDataDir();
    const other = await holder({ dataDir });
    other.child.kill("SIGSTOP");
    await expect(openNow(dataDir)).rejects.toThrow(RefusedError);
    await other.kill();
    expect(await (await openNow(dataDir)).escalations.open()).toEqual([]);
  });

  it("refuses a second opening in the same process, and still keeps other processes out", async () => {
    const dataDir = await freshDataDir();
    const first = await openNow(dataDir);
    await expect(openNow(dataDir)).rejects.toThrow(`process ${process.pid}`);
    const other = await otherProcess("count", { dataDir, lockWaitMs: 0 });
    other.go();
    expect(await other.nextLine()).toMatch(/^RefusedError/);
    expect(await first.ledger.read("counted")).toEqual([]);
  });

  it("loses no write when processes race for a folder that does not exist yet", async () => {
    const dataDir = join(await emptyDir(), "new", "数据 folder");
    expect(await race(3, { dataDir })).toEqual([0, 0, 0]);
    expect(await (await openNow(dataDir)).ledger.read("counted")).toHaveLength(15);
    expect(await readdir(dataDir)).toEqual(["database"]);
  });
});

describe("after kill -9", () => {
  it("holds every write that was acknowledged", async () => {
    const dataDir = await freshDataDir();
    const writer = await otherProcess("write", { dataDir });
    writer.go();
    for (let line = 1; line <= 20; line += 1) expect(await writer.nextLine()).toBe(String(line));
    await writer.kill();
    let acknowledged = 20;
    while (await writer.nextLine()) acknowledged += 1;
    const events = await (await openNow(dataDir)).ledger.read("counted");
    expect(events.length).toBeGreaterThanOrEqual(acknowledged);
  });

  it("opens a folder whose database was only half made", async () => {
    const dataDir = await emptyDir();
    const first = await otherProcess("hold", { dataDir });
    first.go();
    // This folder appears as PGlite begins to write the tables' files.
    const tables = join(dataDir, "database", "pglite", "base");
    await vi.waitUntil(() => existsSync(tables), { interval: 2, timeout: 80_000 });
    await first.kill();
    const storage = await openNow(dataDir);
    expect(await storage.sessions.create({ id: "first", workflow: "support" })).toBe(true);
  });
});

describe("a data folder that cannot be used", () => {
  async function expectInputError(dataDir: string, cause: string) {
    const error = await openEmbeddedDatabase(dataDir, 0).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(dataDir);
    expect(error.message).toContain(cause);
  }

  it("is named when it is a file, or lies under one", async () => {
    const file = join(await emptyDir(), "file");
    await writeFile(file, "kept");
    await expectInputError(file, "a file stands where a folder is needed");
    await expectInputError(join(file, "below"), "a file stands where a folder is needed");
    expect(await readFile(file, "utf8")).toBe("kept");
  });

  it.skipIf(onWindows)("is named when it cannot be written", async () => {
    const dataDir = await emptyDir();
    await chmod(dataDir, 0o555);
    if (process.geteuid?.() === 0) {
      // Root may write anywhere.
      process.seteuid?.("nobody");
      onTestFinished(() => process.seteuid?.(0));
    }
    await expectInputError(dataDir, "cannot be written");
  });

  it("is named when its database is damaged, and is neither replaced nor left locked", async () => {
    const dataDir = await freshDataDir();
    const control = join(dataDir, "database", "pglite", "global", "pg_control");
    const whole = await readFile(control);
    await writeFile(control, "damaged");
    await expectInputError(dataDir, "did not open");
    expect(await readFile(control, "utf8")).toBe("damaged");
    await writeFile(control, whole);
    expect(await (await openNow(dataDir)).escalations.open()).toEqual([]);
  });

  it("is named when its version file is missing, and is not started afresh", async () => {
    const dataDir = await freshDataDir();
    await rm(join(dataDir, "database", "pglite", "PG_VERSION"));
    await expectInputError(dataDir, "PG_VERSION");
  });
});

it("runs the major version of Postgres that existing data folders need", async () => {
  const version = join(await freshDataDir(), "database", "pglite", "PG_VERSION");
  expect(await readFile(version, "utf8")).toBe("19\n");
});
