import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import { png } from "../fixtures/attachments.js";
import { commandLine, EXAMPLE, failure } from "./baton.js";

it("sends a file, which is in the data folder until the session is forgotten", async () => {
  const { cwd, baton, json } = await commandLine();
  const photo = png("vase", 300_000);
  await writeFile(join(cwd, "my vase.png"), photo.bytes);
  const { sessionId } = await json("run", "support", EXAMPLE);
  await json("send", sessionId, "Here it is.", "--attach", "my vase.png");
  expect(JSON.stringify(await json("audit", sessionId))).toContain(photo.hash);

  async function isOnDisk() {
    for (const entry of await readdir(cwd, { recursive: true, withFileTypes: true })) {
      if (!entry.isFile() || entry.name === "my vase.png") continue;
      const stored = await readFile(join(entry.parentPath, entry.name));
      if (stored.includes(photo.bytes.subarray(100, 160))) return true;
    }
    return false;
  }
  expect(await isOnDisk()).toBe(true);
  expect((await baton("forget", sessionId)).code).toBe(0);
  expect(await isOnDisk()).toBe(false);
});

it("names a file that is empty or over the limit", async () => {
  const { cwd, baton } = await commandLine();
  const send = async (size) => {
    await writeFile(join(cwd, "a.png"), Buffer.alloc(size));
    return baton("send", "s1", "See.", "--attach", "a.png");
  };
  expect(await send(0)).toMatchObject({ stderr: failure(2, /a.png: it is empty/).stderr });
  expect(await send(10 * 2 ** 20 + 1)).toMatchObject({ stderr: failure(2, /limit of 10 MiB/).stderr });
});
