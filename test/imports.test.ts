import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { TESTS_THAT_NEED } from "./optional-parts.js";

/** A folder of `src` imports only from those before it. */
const LAYERS =
  "contracts formats packets ledger models nodes graph runtime mcp workflows evals worker a2a console cli".split(
    " ",
  );

/** The files that a fork edits when it deletes a part. No other may import from that part. */
const REGISTERED_IN = {
  worker: ["src/cli/commands/worker.ts", "src/cli/queue-flag.ts"],
  a2a: ["src/cli/commands/serve.ts", "src/cli/import-default.ts"],
  console: ["src/cli/commands/serve.ts"],
  mcp: ["src/cli/import-default.ts"],
  workflow: ["src/workflows/index.ts", "src/studio.ts"],
};

/** Each import of the project's own code, those of types and those made at run time included. */
const imports = ["src", "examples", "templates", "test"]
  .flatMap((root) =>
    readdirSync(root, { recursive: true }).map((path) => `${root}/${path.replaceAll(sep, "/")}`),
  )
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    ts.preProcessFile(readFileSync(file, "utf8")).importedFiles.flatMap(({ fileName }) => {
      if (fileName === "baton") return { file, target: "src/index.js" };
      return fileName.startsWith(".") ? { file, target: posix.join(file, "..", fileName) } : [];
    }),
  );

const folderOf = (path) => /^src\/([^/]+)\//.exec(path)?.[1];

test("every folder of src has its place among the layers", () => {
  const folders = new Set(imports.flatMap(({ file }) => folderOf(file) ?? []));

  expect(folders).toContain("contracts");
  expect(LAYERS).toEqual(expect.arrayContaining([...folders]));
});

test("imports point up the list of layers, never down", () => {
  // The package's exports are for workflows and what comes after them.
  const rank = (path) => LAYERS.indexOf(folderOf(path) ?? "workflows");
  const inLayers = imports.filter(({ file }) => folderOf(file) || file === "src/index.ts");

  expect(inLayers.filter(({ file, target }) => rank(target) > rank(file))).toEqual([]);
});

test("src imports nothing from outside src", () => {
  expect(imports.filter(({ file, target }) => file.startsWith("src/") && !target.startsWith("src/"))).toEqual(
    [],
  );
});

test("the worker, A2A, MCP, the console and each workflow are imported only where they are registered", () => {
  const strays = imports.filter(({ file, target }) => {
    const [folder, part = "workflow"] =
      /^src\/(?:(worker|a2a|mcp|console)|workflows\/[^/]+)\//.exec(target) ?? [];
    return (
      folder && !file.startsWith(folder) && !file.startsWith("test/") && !REGISTERED_IN[part].includes(file)
    );
  });

  expect(strays).toEqual([]);
});

test.each(Object.entries(TESTS_THAT_NEED))(
  "optional-parts.ts lists each test that imports %s",
  (part, starts) => {
    const ofTests = imports.filter(({ file }) => file.startsWith("test/"));
    const needing = new Set(
      ofTests.filter(({ target }) => target.startsWith(`${part}/`)).map(({ file }) => file),
    );
    // A set's loop also visits what is added to it, so this follows fixtures to the tests that use them.
    for (const needy of needing) {
      for (const { file, target } of ofTests) if (target.replace(/js$/, "ts") === needy) needing.add(file);
    }
    const isListed = (file) => starts.some((start) => file.startsWith(`test/${start}`));

    expect([...needing].filter((file) => file.endsWith(".test.ts") && !isListed(file))).toEqual([]);
  },
);
