import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { type BaseMessage, HumanMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { messageOf } from "../../contracts/errors.js";
import { JsonObject } from "../../contracts/json.js";
import type { Workflow } from "../../contracts/workflow.js";
import { paragraphs } from "../../nodes/prompt.js";
import { Runtime } from "../../runtime/runtime.js";
import { type BuildGraph, instructionsOf } from "../arms/graph-arm.js";
import { eventsOf, type Trial } from "../run/trial.js";
import { directCalls } from "./direct-calls.js";

/** Answers the user's next message. With `stuck`, which says why, it can go no further. */
export type Assistant = (text: string) => Promise<{ reply: string; stuck?: string }>;

/** Baton under the trial's arm. Staff approve whatever is proposed, and answer no other question. */
export function batonAssistant(trial: Trial, workflow: Workflow, context: JsonObject | undefined): Assistant {
  const runtime = new Runtime(trial.setUp(workflow));
  const sessionId = "case";
  return async (text) => {
    const repliesBefore = eventsOf(trial, "turn.ended").length;
    let { pending } = await (repliesBefore === 0
      ? runtime.start(workflow.name, { sessionId, context, messages: [new HumanMessage(text)] })
      : runtime.send(sessionId, text));
    // A decision renews the turn's budgets, so they would never end a role that proposes without end.
    for (let left = workflow.limits.hops; left > 0 && pending[0]?.reason === "approval"; left -= 1) {
      const by = pending[0].effect?.firstApprover ? "more staff" : "staff";
      ({ pending } = await runtime.decide({ type: "approve", escalationId: pending[0].id, by }));
    }

    const replies = eventsOf(trial, "turn.ended").slice(repliesBefore);
    const reply = paragraphs(...replies.map(({ payload }) => payload.reply));
    return { reply, stuck: pending[0] && `It was left to staff: ${pending[0].question}` };
  };
}

/** LangGraph's default of 25 would end a turn after a dozen calls, which would be no fair run. */
const STEPS_IN_A_TURN = 200;

/** A graph that stands alone: it keeps the whole history, has every tool, and runs an effect when it calls it. */
export async function graphAssistant(
  build: BuildGraph,
  model: BaseChatModel,
  workflow: Workflow,
  { context, instructions }: { context?: JsonObject; instructions?: string },
): Promise<Assistant> {
  const call = directCalls(workflow, context);
  const tools = [...workflow.tools.values(), ...workflow.effects.values()].map(
    ({ name, description, schema }) =>
      tool(
        (args) => call({ name, args: JsonObject.parse(args) }).catch((error) => `Error: ${messageOf(error)}`),
        {
          name,
          description,
          schema,
        },
      ),
  );
  const graph = await build({
    model,
    tools,
    instructions: instructions ?? plainInstructions(workflow, context),
  });
  let messages: BaseMessage[] = [];
  return async (text) => {
    try {
      const input = { messages: [...messages, new HumanMessage(text)] };
      ({ messages } = await graph.invoke(input, { recursionLimit: STEPS_IN_A_TURN }));
      return { reply: messages.at(-1)?.text ?? "" };
    } catch (error) {
      return { reply: "", stuck: `The graph failed: ${messageOf(error)}` };
    }
  };
}

/** For a fair run, the plain agent is told what Baton's own code would see to. */
function plainInstructions(workflow: Workflow, context: JsonObject | undefined): string {
  const confirmed = [...workflow.effects.values()].filter(({ confirmedBy }) => confirmedBy);
  return paragraphs(
    instructionsOf(workflow),
    confirmed.length > 0 &&
      `Before you call ${confirmed.map(({ name }) => name).join(", ")}, give the user the details and get their yes.`,
    context && `What is known of the user: ${JSON.stringify(context)}`,
    `Today is ${new Date().toISOString().slice(0, 10)}.`,
  );
}
