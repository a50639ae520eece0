import { HumanMessage, SystemMessage } from "@langchain/core/messages";
import type { Workflow } from "../../contracts/workflow.js";
import { ask, type Question } from "../../models/ask.js";
import { modelName } from "../../models/model-name.js";
import type { Models } from "../../models/models.js";
import { fixedPromptOf } from "../../nodes/controller/route-by-model.js";
import { findingsQuestion } from "../../nodes/intake/read-by-model.js";
import { JUDGEMENT } from "../../nodes/review/find-problems.js";
import { usualPromptOf } from "../../nodes/role/fixed-prompt.js";

const MESSAGES = [
  new SystemMessage("This is a test of the connection. Answer as briefly as you can."),
  new HumanMessage("Hello."),
];

/**
 * Sends each set of tools and schemas that the workflows would send, once, to the model that would get it. The
 * answers are not used, and no tool runs. `faults` has a line for each set that did not get through.
 */
export async function trySchemas(workflows: readonly Workflow[], models: Models) {
  const faults: string[] = [];
  let sent = 0;
  for (const workflow of workflows) {
    for (const { asker, model, question } of questionsOf(workflow, models)) {
      if (!model) continue;
      const answer = await ask(model, { ...question, messages: MESSAGES }, { ...models, attempts: 1 });
      sent += 1;
      // A poor answer to a greeting says nothing against the schema.
      if (answer.kind !== "failure" || answer.wasAnswered) continue;
      faults.push(`${workflow.name}, ${asker}, on ${modelName(model)}: ${answer.detail}`);
      if (answer.isOutOfReach) return { sent, faults };
    }
  }
  return { sent, faults };
}

function* questionsOf(workflow: Workflow, models: Models) {
  const asking = (asker: string, own: Models["intake"], question: Omit<Question<unknown>, "messages">) => ({
    asker,
    model: own === undefined ? models.default : own,
    question,
  });
  const roles = [...workflow.roles.values()];
  if (workflow.facts.size > 0) {
    yield asking("intake", models.intake, { output: findingsQuestion(workflow, [], []).output });
  }
  if (roles.length > 1)
    yield asking("routing", models.controller, { output: fixedPromptOf(workflow).output });
  if (roles.some(({ checks }) => checks.some((check) => typeof check === "string"))) {
    yield asking("review", models.review, { output: JUDGEMENT });
  }
  for (const role of roles.filter(({ run }) => !run)) {
    const { tools, output } = usualPromptOf(role, workflow);
    yield asking(role.name, role.model, { tools, output, mayTalk: true });
  }
}
