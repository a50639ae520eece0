import { symlink, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { freshDataDir } from "../fixtures/databases.js";
import { commandLine } from "./baton.js";

/** A workflow whose role leaves a socket open, as a client's pool does, and whose reply is far more than a pipe holds. */
const CONFIG = `
  import { createServer } from "node:net";
  import { defineEffect, defineWorkflow } from "baton";
  import { z } from "zod";
  const pay = defineEffect({ name: "pay", description: "Pay.", schema: z.object({}), risk: "money", run() {} });
  function run() {
    createServer().listen(0, "127.0.0.1");
    return { reply: "word ".repeat(100_000) + "end" };
  }
  const roles = { clerk: { purpose: "Help.", proposes: [pay], run } };
  export default { workflows: [defineWorkflow({ name: "desk", roles })] };
`;

async function project() {
  const command = await commandLine({ BATON_DATA_DIR: await freshDataDir() });
  await symlink(resolve("node_modules"), join(command.cwd, "node_modules"), "junction");
  await writeFile(join(command.cwd, "baton.config.ts"), CONFIG);
  return command;
}

test("a command exits with all its output written, though the workflow keeps a socket open", async () => {
  const { cwd, json } = await project();
  await writeFile(join(cwd, "chat.json"), JSON.stringify([{ role: "user", content: "Hello." }]));

  expect((await json("run", "desk", "chat.json")).reply).toHaveLength(500_003);
});

test("doctor names each money effect that has no amount", async () => {
  const { checks } = JSON.parse((await (await project()).baton("doctor", "--json")).stdout);

  expect(checks.workflows.status).toBe("note");
  expect(checks.workflows.says.split("\n").slice(1)).toEqual([
    "pay of desk has no `amount`, so no approver who has a limit can approve it.",
  ]);
});
