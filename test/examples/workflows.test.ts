import { readFile } from "node:fs/promises";
import { expect, it, onTestFinished } from "vitest";
import { library } from "../../examples/code-roles.js";
import { rooms } from "../../examples/smallest-workflow.js";
import { memoryStorage, modelsFromEnv, Runtime } from "../../src/index.js";
import { inTurn, startOpenAiServer } from "../fixtures/openai-server.js";

it("books a room through the real client, once somebody approves", async () => {
  const calls = [{ name: "bookRoom", args: { room: "Oak", day: "Monday" } }];
  const server = await startOpenAiServer(inTurn({ calls }, { text: "Oak is yours." }));
  onTestFinished(server.close);
  const models = modelsFromEnv({ OPENAI_BASE_URL: server.url });
  const runtime = new Runtime({ workflows: [rooms], storage: memoryStorage(), models });

  const { pending } = await runtime.start("rooms", {
    messages: [{ role: "user", content: "Oak on Monday, please." }],
  });
  const run = await runtime.decide({ type: "approve", escalationId: pending[0].id, by: "dana" });

  expect(run).toMatchObject({ status: "done", reply: "Oak is yours." });
  expect(server.requests).toHaveLength(2);
});

it("waives a small fine on the user's word, with no model", async () => {
  const runtime = new Runtime({ workflows: [library], storage: memoryStorage() });
  const messages = [{ role: "user", content: "Could you waive my fine?" }];
  const { sessionId, reply } = await runtime.start("library", { messages, context: { loanId: "L-204" } });

  expect(reply).toContain("- loanId: L-204");
  expect((await runtime.send(sessionId, "yes")).reply).toBe("Your fine of $4 is waived.");
});

it("stands in the manual as it stands in its file", async () => {
  expect(await readFile("docs/workflows.md", "utf8")).toContain(
    await readFile("examples/smallest-workflow.ts", "utf8"),
  );
});
