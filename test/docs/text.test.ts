import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import example from "../../src/workflows/support/example.json" with { type: "json" };
import { support } from "../../src/workflows/support/workflow.js";
import { sessionOf } from "../fixtures/team.js";
import { blocksOf, FENCED, pages } from "./pages.js";

const anchorsIn = (path) =>
  [
    ...readFileSync(path, "utf8")
      .replace(FENCED, "")
      .matchAll(/^#+ (.*)/gm),
  ].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d -]/gu, "")
      .replaceAll(" ", "-"),
  );

it.each(pages)("every link of $path leads to a file, and to a heading that it has", ({ path, text }) => {
  const links = [...text.replace(FENCED, "").matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
  const isBroken = (link) => {
    const [file, anchor] = link.split("#");
    const target = file ? join(dirname(path), file) : path;
    return !existsSync(target) || (anchor && !anchorsIn(target).includes(anchor));
  };

  expect(links.filter(isBroken)).toEqual([]);
});

it("names no command, flag or script that does not exist, in a sample or in passing", async () => {
  const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  const all = pages.map(({ text }) => text).join("\n");
  const uses = [...all.matchAll(/(?:^|`)(?:npm run -s baton --|baton) ([a-z]+)([^`#\n]*)/gm)];
  const unknown = [...all.matchAll(/npm run (?:-s )?([\w:]+)/g)]
    .map(([, name]) => name)
    .filter((name) => !scripts[name]);
  for (const [use, name, rest] of uses) {
    const command = (await import(`../../src/cli/commands/${name}.ts`))[`${name}Command`];
    const flags = ["--json", "--help", ...command.options.map(({ long }) => long)];
    if (rest.match(/--[a-z\d-]+/g)?.some((flag) => !flags.includes(flag))) unknown.push(use);
  }

  expect(uses.length).toBeGreaterThan(30);
  expect(unknown).toEqual([]);
});

it("shows in the README the envelope that the example really sends", async () => {
  const session = sessionOf(support);
  await session.start(example.messages, example.context);
  const sent = (await session.events("handoff.sent")).find(
    ({ envelope }) => envelope.handoffTo === "billing",
  );
  const { goal, allowedActions, forbiddenActions, returnContract, context } = sent.envelope;
  const real = [
    `goal: ${goal}`,
    `allowedActions: [${allowedActions.join(", ")}]`,
    `forbiddenActions: [${forbiddenActions.join(", ")}]`,
    `returnContract: ${returnContract}`,
    "context: |",
    ...context.split("\n"),
  ];
  const [readme] = pages;
  const shown = blocksOf(readme, "yaml")[0]
    .trim()
    .split(/\n\s*/)
    .filter((line) => line !== "…");

  expect(real).toEqual(expect.arrayContaining(shown));
  expect(readme.text).toContain(`history is ${sent.historyTokens.toLocaleString("en")} tokens`);
  expect(readme.text).toContain(`\`context\` is ${sent.contextTokens} tokens`);
});
