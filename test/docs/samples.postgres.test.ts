import { readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { expect, it } from "vitest";
import { bundled } from "../fixtures/bundle.js";
import { freshDatabaseUrl } from "../fixtures/databases.js";
import { copyOfCheckout, shellIn, typeErrorsIn } from "../fixtures/project.js";
import { blocksOf, pages } from "./pages.js";

const squeezed = (code) => code.replace(/\s+/g, "");

it("every TypeScript sample compiles, or is an excerpt of a file that does", async () => {
  const sources = ["src", "examples"].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => squeezed(readFileSync(join(folder, name), "utf8"))),
  );
  const samples = pages
    .flatMap((page) =>
      blocksOf(page, "ts").map((code, index) => ({
        code,
        file: `examples/${basename(page.path)}-${index + 1}.ts`,
      })),
    )
    .filter(({ code }) => !sources.some((source) => source.includes(squeezed(code))));
  const copy = await copyOfCheckout();
  for (const { file, code } of samples) await writeFile(join(copy, file), code);

  expect(samples.length).toBeGreaterThan(3);
  expect(await typeErrorsIn(copy)).toBe("");
});

/** Installing, testing and measuring are what runs this test, or take minutes. */
const NOT_RUN = /^(npm (ci|test|run (-s )?(test:|bench|chaos))|\.ci\/)/;

/** In place of the reader's own logs. */
const LOG = [
  { role: "user", content: "Where is order A-1047?" },
  {
    role: "assistant",
    tool_calls: [{ id: "c1", function: { name: "track", arguments: '{"orderId":"A-1047"}' } }],
  },
];

const commandsOf = (page) =>
  blocksOf(page, "sh")
    .flatMap((block) => block.replaceAll("\\\n", "").split(/\n| && /))
    .filter((line) => line && !NOT_RUN.test(line));

// On a server, since the embedded database takes seconds to open for each command.
// A block marked `console` needs a key, a server or a file of the reader's. Only its commands' flags are checked.
it.each(pages.filter((page) => commandsOf(page).length > 0 && !page.path.includes("zh-CN")))(
  "the commands of $path run, one after another",
  async (page) => {
    const copy = await copyOfCheckout();
    await writeFile(join(copy, "logs.jsonl"), JSON.stringify(LOG));
    let main = await bundled("src/cli/main.ts");
    const settings = `export DATABASE_URL='${await freshDatabaseUrl()}'`;

    let output = "";
    for (const line of commandsOf(page)) {
      const command = line
        .replace(/^(npm run -s baton --|baton) /, `node '${main}' `)
        .replace("QUESTION_ID", output.match(/q-[\da-f]{12}/g)?.at(-1) ?? "");
      output += await shellIn(copy)("bash", "-c", `${settings}; echo Hello. | ${command}`);
      // A bundle knows no workflow that is written after it.
      if (line.includes(" new ")) main = await bundled(join(copy, "src/cli/main.ts"));
    }
    expect(output).not.toBe("");
  },
);
