import { once } from "node:events";
import { readdir, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { countTokens } from "../../src/packets/tokens.js";
import { commandLine, EXAMPLE, failure } from "./baton.js";

const TSX = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;

const { cwd, baton, json } = await commandLine();
const say = (content) => [{ role: "user", content }];
const FILES = {
  "broken.jsonl": `${JSON.stringify(say("Hi"))}\n\n{"messages": [}\n`,
  "context.json": JSON.stringify({ messages: say("Hi"), context: { customerId: 7 } }),
  "two.jsonl": `\ufeff${JSON.stringify({ id: "a\u009b", messages: say("退款 A-1047") })}\r\n\r\n${JSON.stringify(say("Hi"))}`,
};
for (const [name, text] of Object.entries(FILES)) await writeFile(join(cwd, name), text);

test("help lists the commands, and every one has help of its own", async () => {
  const help = await baton("--help");
  const names = [...help.stdout.matchAll(/^ {2}(?!help)(\w+) /gm)].map(([, name]) => name);
  expect(help.code).toBe(0);
  expect(names).toEqual(
    expect.arrayContaining(["pack", "run", "send", "resume", "cancel", "chat", "inbox", "decide", "audit"]),
  );
  for (const name of names) {
    const stdout = expect.stringMatching(new RegExp(`^Usage: baton ${name} .*--json`, "s"));
    expect(await baton(name, "--help")).toEqual({ code: 0, stdout, stderr: "" });
  }
});

test("--version gives the package's version", async () => {
  expect(await baton("--version")).toEqual({ code: 0, stdout: `${manifest.version}\n`, stderr: "" });
});

test.each([[["--help"]], [["pack", EXAMPLE]]])(
  "%j loads no graph, model client or database",
  async (words) => {
    const traced = await commandLine({ NODE_DEBUG: "esm" }, ["--import", TSX, resolve("src/cli/main.ts")]);
    const { stderr } = await traced.baton(...words);
    const loaded = new Set(stderr.match(/(?<=node_modules\/)(@[\w-]+\/)?[\w-]+/g));
    expect(loaded).toContain("commander");
    expect(
      [...loaded].filter((name) => /langgraph|openai|^pg/.test(name) || name.endsWith("pglite")),
    ).toEqual([]);
  },
);

test("pack prints a line for each conversation, within the budget", async () => {
  const packed = await json("pack", EXAMPLE, "--budget", "150", "--goal", "Refund the double charge");
  expect(packed).toMatchObject({ id: "1", context: expect.stringContaining("A-1047") });
  expect(packed.contextTokens).toBe(countTokens(packed.context));
  expect(packed.contextTokens).toBeLessThanOrEqual(150);
  expect(packed.historyTokens).toBeGreaterThan(1000);

  const { stdout } = await baton("pack", "two.jsonl", "--json", "--explain");
  expect(stdout).not.toContain("\u009b");
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { id: "a\u009b", context: expect.stringContaining("退款"), verdicts: [{ included: true }] },
    { id: "2" },
  ]);
});

test.each([
  [["\u001b[2Jnope"], /unknown command '\\u001b\[2Jnope'/],
  [["pack", EXAMPLE, "--budget", "0"], /--budget.* Expected a whole number above 0/],
  [["run", "support", "broken.jsonl", "--json"], /broken.jsonl, line 3 is not valid JSON/],
  [["run", "support", "two.jsonl"], /two.jsonl holds 2 conversations/],
  [["run", "support", "context.json"], /context.json, context: customerId: .*expected string/],
  [["run", "support", EXAMPLE, "--context", '{"customerId":7}'], /--context: customerId: .*expected string/],
  [["run", "support", EXAMPLE, "--context", "c-207"], /--context is not JSON: c-207/],
  [["run", "sport", EXAMPLE], /There is no workflow "sport". There are: support/],
  [["decide", "q-1", "approve"], /required option '--as <name>'/],
  [["send", "s1", " "], /The message: must not be empty/],
  [["resume", "s1"], /There is no data folder .*\.baton, and so no session/],
])("%j is refused in one line, and makes no data folder", async (words, message) => {
  expect(await baton(...words)).toEqual(failure(2, message));
  expect(await readdir(cwd)).toEqual(Object.keys(FILES));
});

test("the inbox is empty where nothing has run, and makes no data folder", async () => {
  expect(await json("inbox")).toEqual([]);
  expect(await readdir(cwd)).toEqual(Object.keys(FILES));
});

test("a database out of reach is named, and its password is not", async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const DATABASE_URL = `postgres://ada:hunter2@127.0.0.1:${server.address().port}/shop`;

  const outcome = await (await commandLine({ DATABASE_URL })).baton("inbox", "--json");
  expect(outcome).toEqual(failure(2, /Cannot connect to the database "shop" at 127.0.0.1/));
  expect(outcome.stderr).not.toContain("hunter2");
});
