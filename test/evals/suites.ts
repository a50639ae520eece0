import { readFile } from "node:fs/promises";
import { loadSuite } from "../../src/evals/cases/load-suite.js";
import { parseConversations } from "../../src/formats/conversation.js";
import { support } from "../../src/workflows/support/workflow.js";

export const TWICE = { user: "I was charged twice for order A-1047. Please refund one charge." };
export const WHERE = { user: "Where is my order A-1047?" };
export const APPROVE = { decide: { type: "approve" } };

export function suiteOf(cases: object[], workflow = support) {
  const suite = {
    workflow: workflow.name,
    about: "For a test.",
    cases: cases.map((each, index) => ({ id: `case-${index}`, ...each })),
  };
  const readHistory = async (path: string) =>
    parseConversations(await readFile(`src/workflows/support/${path}`, "utf8"), path).flatMap(
      ({ messages }) => messages,
    );
  return loadSuite(suite, { name: "suite.json", workflows: [workflow], readHistory });
}
