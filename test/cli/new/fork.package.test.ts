import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { copyOfCheckout, shellIn, typeErrorsIn } from "../../fixtures/project.js";

const NAME = "kite-repair";

/** Deletes each workflow's folder, and the lines that register it. */
async function deleteWorkflows(fork) {
  const edit = async (path, change) =>
    writeFile(join(fork, path), change(await readFile(join(fork, path), "utf8")));
  for (const entry of await readdir(join(fork, "src/workflows"), { withFileTypes: true })) {
    if (entry.isDirectory()) await rm(join(entry.parentPath, entry.name), { recursive: true });
  }
  await edit("src/workflows/index.ts", (text) =>
    text.replace(/^import .*"\.\/.*\n/gm, "").replace(/= \[[^\]]*\]/, "= []"),
  );
  await edit("src/studio.ts", (text) =>
    text.replace(/^import .*"\.\/workflows\/.*\n|^export const [^;]*;\n/gm, ""),
  );
  await edit("langgraph.json", (text) => JSON.stringify({ ...JSON.parse(text), graphs: {} }));
}

test("a fork with no examples gets a workflow that lints, compiles, and passes its test and suite", async () => {
  const fork = await copyOfCheckout();
  const run = shellIn(fork);
  const baton = async (...words) =>
    JSON.parse(await run("npm", "run", "-s", "baton", "--", ...words, "--json"));
  await deleteWorkflows(fork);

  const { files, registeredIn } = await baton("new", NAME);

  expect(registeredIn).toEqual(["src/workflows/index.ts", "src/studio.ts", "langgraph.json"]);
  expect(JSON.parse(await readFile(join(fork, "langgraph.json"), "utf8")).graphs).toEqual({
    [NAME]: "./src/studio.ts:kiteRepairGraph",
  });
  await run("npx", "--no", "--", "biome", "check", "--error-on-warnings", ...files, ...registeredIn);
  expect(await typeErrorsIn(fork)).toBe("");
  await run("npm", "test", "--", `test/workflows/${NAME}.test.ts`);
  expect(await baton("eval", "--arms", "packet", "--check")).toMatchObject({
    cases: 1,
    arms: { packet: { passed: 1, sufficiency: 1 } },
  });
}, 240_000);
