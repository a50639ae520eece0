import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { awaitAllCallbacks } from "@langchain/core/callbacks/promises";
import { RunCollectorCallbackHandler } from "@langchain/core/tracers/run_collector";
import { MCPAdapter } from "@langchain/mcp-adapters";
import { expect, onTestFinished, test } from "vitest";
import { archiveOf } from "../../examples/mcp-files.js";
import { defineWorkflow, proposalFor } from "../../src/contracts/define-workflow.js";
import { mcpTools } from "../../src/mcp/index.js";
import { commandLine } from "../cli/baton.js";
import { calling, chatOf } from "../fixtures/chat.js";
import { freshDataDir } from "../fixtures/databases.js";
import { projectWith } from "../fixtures/project.js";
import { QUICK_WASM } from "../fixtures/quick-wasm.js";
import { sessionOf, waves } from "../fixtures/team.js";

const SERVER = resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
const WRITING = ["write_file", "edit_file", "create_directory", "move_file"];

const serving = (folder) => ({ command: process.execPath, args: [SERVER, folder], stderr: "ignore" });
const names = (some) => some.map(({ name }) => name);

async function filesIn(folder, options, connection = serving(folder)) {
  const files = await mcpTools("files", connection, options);
  onTestFinished(files.close);
  return files;
}

/** A session whose one role proposes to write a file. */
function writing(files, path, said = `Write ${path}.`) {
  const run = () => ({ effects: [proposalFor(files.proposes[0], { path, content: "new" })] });
  const roles = { clerk: { purpose: "Write.", ...files, run } };
  const session = sessionOf(defineWorkflow({ name: "desk", roles, route: waves("clerk") }));
  return { ...session, start: () => session.start(said) };
}

test("nothing of a server that is not trusted runs unasked, but what the author declares", async () => {
  const { tools, proposes } = await filesIn(await projectWith({}), { readOnly: ["list_directory"] });

  expect(names(tools)).toEqual(["list_directory"]);
  expect(names(proposes)).toEqual(expect.arrayContaining(["read_text_file", ...WRITING]));
  expect(new Set(proposes.map(({ risk, idempotent }) => idempotent ?? risk))).toEqual(
    new Set(["record_write"]),
  );
});

test("a trusted server's read-only tools run unasked, and a model is offered all that it has", async () => {
  const options = { trusted: true, prefix: "fs.", effects: { search_files: { risk: "privilege" } } };
  const files = await filesIn(await projectWith({}), options);
  const chat = await chatOf(
    defineWorkflow({ name: "desk", roles: { clerk: { purpose: "Help.", ...files } } }),
  );

  expect(names(files.proposes)).toEqual([...WRITING, "search_files"].map((name) => `fs.${name}`));
  expect(files.proposes.at(-1).risk).toBe("privilege");
  expect(names(files.tools)).toContain("fs.read_text_file");
  expect((await chat.say("Hello.", "Hello.")).reply).toBe("Hello.");
});

test("the example reads at once, and writes only what staff approved", async () => {
  const folder = await projectWith({ "note.txt": "Van 62 leaves at noon." });
  const path = join(folder, "note.txt");
  const { archive, close } = await archiveOf(folder);
  onTestFinished(close);
  const tracer = new RunCollectorCallbackHandler();
  const chat = await chatOf(archive, { callbacks: [tracer] });

  const { pending } = await chat.say(
    `Correct ${path}.`,
    calling("read_text_file", { path: join(folder, "none.txt") }),
    calling("read_text_file", { path }),
    calling("write_file", { path, content: "At one." }),
  );
  expect(chat.shown().join()).toMatch(/Error: .*ENOENT.*Van 62 leaves at noon/s);
  expect(pending[0].question).toContain(`Write ${path}?`);
  await expect(chat.decide(pending[0], "edit", { args: { path: "other" } })).rejects.toThrow("and not path");
  expect(await readFile(path, "utf8")).toBe("Van 62 leaves at noon.");

  await chat.decide(pending[0], "edit", { args: { content: "At two." } }, "It is corrected.");
  expect(await readFile(path, "utf8")).toBe("At two.");
  expect(chat.shown().at(-1)).toContain("Successfully wrote");

  await awaitAllCallbacks();
  const toolsIn = (run) => [
    ...(run.run_type === "tool" ? [run.name] : []),
    ...run.child_runs.flatMap(toolsIn),
  ];
  expect(tracer.tracedRuns.map(toolsIn)).toEqual([["read_text_file", "read_text_file"], ["write_file"]]);
});

test.each([
  ["note.txt", [], "approval"],
  ["note-2031.txt", [], "stuck"],
  ["note-2031.txt", ["path"], "approval"],
])(
  "a new file %s in a known folder, with %j as made up, comes to staff as %s",
  async (name, madeUp, reason) => {
    const folder = await projectWith({});
    const files = await filesIn(folder, { only: ["write_file"], effects: { write_file: { madeUp } } });

    const { pending } = await writing(files, join(folder, name), `Leave a note in ${folder}.`).start();

    expect(pending).toMatchObject([{ reason }]);
  },
);

test("a call that the server refuses is in doubt, with the server's reason", async () => {
  const folder = await projectWith({});
  const session = writing(await filesIn(folder, { only: ["write_file"] }), join(folder, "no/such/note.txt"));

  const { pending } = await session.decide((await session.start()).pending[0], "approve");

  expect(pending).toMatchObject([{ reason: "in_doubt", question: expect.stringMatching(/no.such/) }]);
});

test.each([
  ["is started again", "", "done"],
  ["cannot be started again, and the effect fails", "process.exit(1);", "failed"],
])("a server that died during the wait for approval %s", async (_, broken, status) => {
  const folder = await projectWith({});
  const [script, pid, path] = ["start.mjs", "pid", "note.txt"].map((name) => join(folder, name));
  const start = `(await import("node:fs")).writeFileSync(${JSON.stringify(pid)}, String(process.pid));
    await import(${JSON.stringify(SERVER)});`;
  await writeFile(script, start);
  const connection = { ...serving(folder), args: [script, folder], mode: "legacy" };
  const session = writing(await filesIn(folder, { only: ["write_file"] }, connection), path);
  const { pending } = await session.start();

  await writeFile(script, broken + start);
  process.kill(Number(await readFile(pid, "utf8")), "SIGKILL");
  await session.decide(pending[0], "approve");

  expect(await session.events("effect.settled")).toMatchObject([{ effect: { status } }]);
  expect(existsSync(path)).toBe(status === "done");
});

test("the adapter's own tools are refused in a plain list if they write", async () => {
  const adapter = new MCPAdapter({ servers: { fs: serving(await projectWith({})) } });
  onTestFinished(() => adapter.close());
  const tools = await adapter.listTools();

  const refused = tools.filter((tool) => {
    try {
      return !defineWorkflow({ name: "desk", roles: { clerk: { purpose: "Help.", tools: [tool] } } });
    } catch ({ message }) {
      return message.includes("marked as destructive or as writing");
    }
  });

  expect(names(refused)).toEqual(WRITING.map((name) => `fs_${name}`));
});

test.each([
  [{ trusted: "false" }, "trusted"],
  [{ readonly: ["read_file"] }, "readonly"],
  [{ only: ["read_txt_file"] }, /no tool "read_txt_file". It has: .*read_text_file/],
  [{ readOnly: ["read_file"], effects: { read_file: {} } }, "in both"],
])("the options %j are refused", async (options, why) => {
  await expect(filesIn(await projectWith({}), options)).rejects.toThrow(why);
});

test("a config can import baton/mcp, and each command ends by itself", async () => {
  // The bundle that other tests run cannot import an optional package.
  const tsx = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
  const env = { BATON_DATA_DIR: await freshDataDir() };
  const { cwd, json } = await commandLine(env, [...QUICK_WASM, "--import", tsx, resolve("src/cli/main.ts")]);
  const path = join(cwd, "note.txt");
  await writeFile(
    join(cwd, "ask.json"),
    JSON.stringify({ messages: [{ role: "user", content: `Write in ${cwd}.` }] }),
  );
  await writeFile(
    join(cwd, "baton.config.ts"),
    `import { defineWorkflow } from "baton";
    import { mcpTools } from "baton/mcp";
    const files = await mcpTools("files", ${JSON.stringify(serving(cwd))});
    const run = () => ({ effects: [{ name: "write_file", args: ${JSON.stringify({ path, content: "new" })} }] });
    const route = ({ after }) => ({ to: after === "message" ? ["clerk"] : [] });
    const desk = defineWorkflow({ name: "desk", roles: { clerk: { purpose: "Write.", ...files, run } }, route });
    export default { workflows: [desk], examples: false };`,
  );

  const { pending } = await json("run", "desk", "ask.json");
  expect(existsSync(path)).toBe(false);
  await json("decide", pending[0].id, "approve", "--as", "ada");

  expect(await readFile(path, "utf8")).toBe("new");
}, 180_000);
