import { readFile, symlink, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freshDataDir } from "../fixtures/databases.js";
import { startOpenAiServer } from "../fixtures/openai-server.js";
import { commandLine, failure } from "./baton.js";

const MODELS = { default: "azure:big", intake: "reader", controller: "router", review: "judge" };
const WORKFLOW = `defineWorkflow({
  name: "desk",
  facts: { city: { schema: z.string(), description: "Where the user lives." } },
  roles: { clerk: { purpose: "Answer.", needs: { optional: ["city"] }, checks: ["It is polite."] }, other: { purpose: "Wait.", run: () => ({}) } },
})`;
const ANSWERS = {
  findings: { output: { facts: [] } },
  route: { output: { why: "Theirs.", handoffs: [{ role: "clerk", goal: "Answer." }], last: true } },
  judgement: { output: { objections: [] } },
  return_packet: { text: "Good day." },
};
const EACH_ITS_OWN = { findings: "reader", route: "router", judgement: "judge", return_packet: "big" };

/** A project whose config names a model for each job. `asked` says which model was last asked for each output. */
async function project(models = { ...MODELS, default: "big" }, answers = ANSWERS) {
  const server = await startOpenAiServer(({ prompt: { output, calls } }) => {
    if (output !== "answer") return answers[output];
    return calls[0]
      ? { output: { code: calls[0].result } }
      : { calls: [{ name: "read_code", args: { door: "a" } }] };
  });
  onTestFinished(server.close);
  const cli = await commandLine({ OPENAI_BASE_URL: server.url, BATON_DATA_DIR: await freshDataDir() });
  const config = `{ workflows: [${WORKFLOW}], examples: false, models: ${JSON.stringify(models)} }`;
  await symlink(resolve("node_modules"), join(cli.cwd, "node_modules"), "junction");
  const messages = [{ role: "user", content: "I live in Oslo." }];
  await writeFile(
    join(cli.cwd, "baton.config.ts"),
    `import { defineWorkflow } from "baton"; import { z } from "zod"; export default ${config};`,
  );
  await writeFile(join(cli.cwd, "input.json"), JSON.stringify({ messages }));
  await writeFile(
    join(cli.cwd, "suite.json"),
    JSON.stringify({
      workflow: "desk",
      about: "A test.",
      cases: [
        { id: "a", about: "A greeting.", steps: [{ user: "I live in Oslo." }], expect: { status: "done" } },
      ],
    }),
  );
  const asked = () =>
    Object.fromEntries(server.requests.map(({ prompt, body }) => [prompt.output, body.model]));
  return { ...cli, asked };
}

test("a run gives each job to the model that the config names for it", async () => {
  const { json, asked } = await project();

  expect(await json("run", "desk", "input.json")).toMatchObject({ reply: "Good day.", model: "big" });
  expect(asked()).toEqual(EACH_ITS_OWN);
});

test("so does an eval", async () => {
  const { baton, asked } = await project();

  expect(await baton("eval", "suite.json", "--arms", "packet")).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining("baton:"),
  });
  expect(asked()).toEqual(EACH_ITS_OWN);
});

test("a batch names the config's models, and refuses a provider that could not take it", async () => {
  const { baton, cwd } = await project(MODELS);
  const words = ["eval", "suite.json", "--arms", "packet", "--batch", "out.jsonl"];

  expect(await baton(...words)).toMatchObject({ code: 0, stderr: expect.not.stringContaining("baton:") });
  expect(await readFile(join(cwd, "out.jsonl"), "utf8")).toContain('"model":"reader"');
  expect(await baton(...words, "--user-model", "anthropic:claude")).toEqual(
    failure(2, /a model of anthropic/),
  );
});

test("doctor sends each job's schemas to its model, and fails on one that is refused", async () => {
  const well = await project();
  expect((await well.json("doctor")).checks.model.says).toContain("accepted (calls: 4)");
  expect(well.asked()).toMatchObject(EACH_ITS_OWN);

  const refusal = { status: 400, message: '"auto" tool choice requires --enable-auto-tool-choice' };
  const { baton } = await project(undefined, {
    ...ANSWERS,
    findings: { text: "Hello." },
    return_packet: refusal,
  });
  const { code, stdout } = await baton("doctor");
  expect(code).toBe(1);
  expect(stdout).toMatch(/sends:\n +desk, clerk, on big: .*Start vLLM/);
});
