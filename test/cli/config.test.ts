import { symlink, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { readConfig } from "../../src/cli/config.js";
import { InputError } from "../../src/contracts/errors.js";
import { projectWith } from "../fixtures/project.js";
import { commandLine } from "./baton.js";

async function authenticateOf(source) {
  const config = `export default { workflows: [], authenticate: ${source} };`;
  return (await readConfig(await projectWith({ "baton.config.ts": config }))).authenticate;
}

const from = (name) => new Request("http://localhost/", { headers: { "X-Name": name } });

test("a config's authenticate gives an approver, or nothing for a stranger", async () => {
  const authenticate = await authenticateOf(
    'async ({ headers }) => ({ dana: { name: "dana", limit: 5 }, lee: null })[headers.get("X-Name")]',
  );

  expect(await authenticate(from("dana"))).toEqual({ name: "dana", limit: 5 });
  expect(await authenticate(from("lee"))).toBeUndefined();
  expect(await authenticate(from("kim"))).toBeUndefined();
});

test.each(["true", '"dana"', '{ name: "" }', '{ name: "dana", limt: 5 }'])(
  "an authenticate that returns %s lets nobody in, and the sender is not blamed",
  async (returned) => {
    const asking = (await authenticateOf(`() => (${returned})`))(from("dana"));

    await expect(asking).rejects.toThrow("must return an approver or nothing");
    await expect(asking).rejects.not.toBeInstanceOf(InputError);
  },
);

test.each(["authenticate", "onEscalation"])("an %s that is no function is refused", async (key) => {
  const folder = await projectWith({
    "baton.config.ts": `export default { workflows: [], ${key}: "proxy" };`,
  });

  await expect(readConfig(folder)).rejects.toThrow(`${key}: expected a function`);
});

test.each([
  ["callbacks: [class Tracer {}]", "expected a LangChain callback handler"],
  ["store: new Map()", "expected a LangGraph store"],
])("%s is refused", async (entry, why) => {
  const folder = await projectWith({ "baton.config.ts": `export default { ${entry} };` });

  await expect(readConfig(folder)).rejects.toThrow(why);
});

test("a command uses the config's store and callbacks, and then calls its onExit once", async () => {
  const { cwd, baton } = await commandLine();
  await symlink(resolve("node_modules"), join(cwd, "node_modules"), "junction");
  await writeFile(join(cwd, "ask.json"), JSON.stringify({ messages: [{ role: "user", content: "Hello." }] }));
  await writeFile(
    join(cwd, "baton.config.ts"),
    `import { setTimeout as sleep } from "node:timers/promises";
    import { InMemoryStore } from "@langchain/langgraph";
    import { defineWorkflow } from "baton";
    const store = new InMemoryStore();
    await store.put(["guests"], "latest", { name: "Ada" });
    const run = async (_, kit) => ({ reply: (await kit.store.get(["guests"], "latest")).value.name });
    const traces = [];
    export default {
      workflows: [defineWorkflow({ name: "door", roles: { host: { purpose: "Greet.", run } } })],
      store,
      callbacks: [{ handleChainEnd: async (_, id, parent) => parent ?? traces.push(await sleep(500)) }],
      onExit: () => console.error("traces: " + traces.length),
    };`,
  );

  const { stdout, stderr } = await baton("run", "door", "ask.json", "--json");

  expect([JSON.parse(stdout).reply, stderr]).toEqual(["Ada", "traces: 1\n"]);
});
