import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { ChatAnthropic } from "@langchain/anthropic";
import { ChatOpenAI } from "@langchain/openai";
import { expect, test } from "vitest";
import library from "../../../examples/simulation.js";
import { batchResponderFor, writeBatch } from "../../../src/cli/eval/batch.js";
import { loadSuite } from "../../../src/evals/cases/load-suite.js";
import { refit } from "../../../src/evals/run/refit.js";
import { runTrials } from "../../../src/evals/run/run-trials.js";
import { emptyDir } from "../../fixtures/databases.js";
import { armsNamed } from "../logs.js";

const NOWHERE = "http://127.0.0.1:9";

async function requestOfRoleWith(model) {
  const workflow = refit(library.workflow(library.world()), { role: (role) => ({ ...role, model }) });
  const cases = [{ id: "a", steps: [{ user: "Hello." }], expect: { status: "done" } }];
  const dataset = await loadSuite({ workflow: "library", about: "", cases }, { workflows: [workflow] });
  const responder = await batchResponderFor(undefined, {});
  const file = join(await emptyDir(), "requests.jsonl");
  await writeBatch(responder, await runTrials({ dataset, responder }, armsNamed("packet")), file, {});
  return JSON.parse(await readFile(file, "utf8"));
}

test("a role's own client for the Responses API gives a request for Chat Completions", async () => {
  const { body } = await requestOfRoleWith(
    new ChatOpenAI({
      model: "own",
      apiKey: "unused",
      useResponsesApi: true,
      configuration: { baseURL: NOWHERE },
    }),
  );

  expect(body.model).toBe("own");
  expect(body.tools[0]).toMatchObject({ type: "function", function: { name: "checkPin" } });
});

test("a role's own model of another provider is refused", async () => {
  const model = new ChatAnthropic({ model: "own", apiKey: "unused", anthropicApiUrl: NOWHERE });

  await expect(requestOfRoleWith(model)).rejects.toThrow("own is a model of anthropic");
});
