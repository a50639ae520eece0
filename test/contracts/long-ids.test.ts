import { AIMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { createArtifact } from "../../src/contracts/artifact.js";
import { conform } from "../../src/contracts/conform.js";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { parseJson } from "../../src/contracts/json.js";
import { parseJsonFile } from "../../src/contracts/parse-json-file.js";
import { readReply } from "../../src/models/read-reply.js";
import { factsFromTool } from "../../src/packets/tool-facts.js";

const ID = "9007199254740993";

describe("an id above 2^53", () => {
  it("keeps its digits as a string, and every other value keeps its type", () => {
    const text = `[${ID}, -${ID}, "a \\" ${ID}", 9007199254740881, 0.30000000000000004, 1.5e300, 100000000000000000000]`;
    const exact = [ID, `-${ID}`, `a " ${ID}`, 9007199254740881, 0.30000000000000004, 1.5e300, 1e20];

    expect(parseJson(text)).toEqual(exact);
    expect(parseJsonFile(text, "ids.json")[0].value).toEqual(exact);
    expect(parseJson(`{${ID}: 1}`)).toBeUndefined();
  });

  it("is refused where a schema wants a number", () => {
    expect(conform(z.number(), ID).success).toBe(false);
  });

  it("is exact as a fact's subject and as its value", () => {
    const from = tool(() => "", { name: "find", description: "Find it.", schema: z.object({}) });
    const { facts } = defineWorkflow({
      name: "desk",
      facts: { "ticket.parent": { schema: z.string(), about: "Its parent.", from, subject: "id" } },
      roles: { clerk: { purpose: "Serve.", run: () => ({}) } },
    });
    const content = `{"id": ${ID}, "parent": ${ID}1}`;
    const artifact = createArtifact({ kind: "tool_result", name: "find", args: "{}", content });

    expect(factsFromTool(artifact, facts)).toMatchObject([{ subject: ID, value: `${ID}1` }]);
  });

  it("is taken from a model's call as it was written, or else asked for again", async () => {
    const spec = (name) => ({ definition: { name }, declaredName: name, restore: (args) => args });
    const expected = { output: spec("return"), tools: [spec("find")], turn: 1 };
    const tool_calls = [{ id: "c", name: "find", args: { id: Number(ID) } }];
    const written = [{ id: "c", type: "function", function: { name: "find", arguments: `{"id": ${ID}}` } }];
    const read = (additional_kwargs) =>
      readReply(new AIMessage({ content: "", tool_calls, additional_kwargs }), expected);

    expect((await read({ tool_calls: written })).calls[0].args).toEqual({ id: ID });
    expect((await read({})).problem).toContain("Write it as a string");
  });
});
