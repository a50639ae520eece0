import { truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConversations } from "../../src/cli/read-conversations.js";
import { INPUT_LIMITS } from "../../src/contracts/limits.js";
import { emptyDir } from "../fixtures/databases.js";

const folder = await emptyDir();
async function fileOf(content) {
  const file = join(folder, "ticket");
  await writeFile(file, content);
  return file;
}

test.each(["\ufeff退款\r\n", '\ufeff[{"role": "user", "content": "退款"}]'])(
  "drops the BOM of %j",
  async (text) => {
    expect(await readConversations(await fileOf(text))).toMatchObject([{ messages: [{ text: "退款" }] }]);
  },
);

test("says why a file cannot be read", async () => {
  await expect(readConversations(join(folder, "absent"))).rejects.toThrow("absent: there is no such file");
  await expect(readConversations(folder)).rejects.toThrow("it is a folder");
  const utf16 = await fileOf(Buffer.from("\ufeffHello", "utf16le"));
  await expect(readConversations(utf16)).rejects.toThrow("Save it as UTF-8");
});

test("refuses a file past the limit", async () => {
  const file = await fileOf("");
  await truncate(file, INPUT_LIMITS.fileBytes + 1);
  await expect(readConversations(file)).rejects.toThrow("over the limit of 256 MiB");
});
