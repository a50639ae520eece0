import { ToolMessage } from "@langchain/core/messages";
import { messageOf } from "../../contracts/errors.js";
import { type JsonObject, textOf } from "../../contracts/json.js";
import type { Role } from "../../contracts/workflow.js";
import { ask } from "../../models/ask.js";
import type { Parts } from "../parts.js";
import { type Desk, OPEN_ARTIFACT, RoleFailure } from "./desk.js";
import { roleQuestion } from "./role-question.js";

/** Drives a role by a chat model: tool calls, for a bounded number of rounds, until it gives its return. */
export async function askRole(role: Role, desk: Desk, { workflow, models }: Parts): Promise<unknown> {
  const model = role.model ?? models.default;
  if (!model) throw new RoleFailure("model_setup", `${role.name} has no model`);
  const question = roleQuestion(role, desk.envelope, workflow);

  for (let round = 0; round <= workflow.limits.toolRounds; round += 1) {
    const answer = await ask(model, question, models, desk.config);
    desk.usage.push(answer.usage);
    if (answer.kind === "output") return answer.value;
    if (answer.kind === "failure") throw new RoleFailure(answer.failure, answer.detail);

    const results = answer.calls.map(
      async ({ id, name, args }) =>
        new ToolMessage({ tool_call_id: id, content: await read(desk, name, args) }),
    );
    question.messages.push(answer.message, ...(await Promise.all(results)));
  }
  throw new RoleFailure(
    "role_error",
    `it was still calling tools after ${workflow.limits.toolRounds} rounds`,
  );
}

/** A failed read is told to the model, which can mend its call or report the failure. */
async function read(desk: Desk, name: string, args: JsonObject): Promise<string> {
  try {
    return name === OPEN_ARTIFACT ? desk.open(textOf(args.id)) : await desk.call(name, args);
  } catch (error) {
    return `Error: ${messageOf(error)}`;
  }
}
