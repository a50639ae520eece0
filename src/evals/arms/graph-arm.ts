import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { BaseMessage } from "@langchain/core/messages";
import { type StructuredToolInterface, tool } from "@langchain/core/tools";
import type { ContextRequest } from "../../contracts/context-policy.js";
import { defineWorkflow } from "../../contracts/define-workflow.js";
import { JsonObject, textOf } from "../../contracts/json.js";
import type { Message } from "../../contracts/message.js";
import { toLangChain } from "../../contracts/parse-message.js";
import type { Proposal } from "../../contracts/return-packet.js";
import type { RoleKit, Workflow } from "../../contracts/workflow.js";
import { list, paragraphs } from "../../nodes/prompt.js";
import { oneLine } from "../../packets/one-line.js";
import type { Arm } from "./arm.js";
import { fullPolicy } from "./full.js";

/** Builds a team's graph on the eval's model and tools, so that its tokens are counted and it changes nothing. */
export type BuildGraph = (parts: {
  model: BaseChatModel;
  tools: StructuredToolInterface[];
  instructions: string;
}) => ChatGraph | Promise<ChatGraph>;

interface ChatGraph {
  invoke(
    input: { messages: BaseMessage[] },
    config?: { recursionLimit: number },
  ): Promise<{ messages: BaseMessage[] }>;
}

/**
 * An existing graph as an arm. It takes the place of all the roles, and gets the conversation as messages.
 * In a replay or a suite, its calls to effects become proposals, which are gated and scored like any others.
 */
export function graphArm(name: string, build: BuildGraph): Arm {
  return {
    name,
    needsModel: true,
    graph: build,
    prepare(team, { default: model }) {
      let history: readonly Message[] = [];
      const keepHistory = (request: ContextRequest) => {
        history = request.memory.messages;
        return fullPolicy.build(request);
      };
      const roles = [...team.roles.values()];
      const workflow = defineWorkflow({
        name: team.name,
        context: team.context,
        signIn: team.signIn,
        route(view) {
          if (view.after !== "message") return { to: [] };
          const [first] = team.route?.({ ...view, results: {}, earlier: undefined })?.to ?? [];
          return { to: [typeof first === "object" ? { role: "graph", goal: first.goal } : "graph"] };
        },
        roles: {
          graph: {
            purpose: "Answer the user.",
            tools: [...team.tools.values()],
            // An effect's `context` only types it, and names the schema from before the team's was made strict.
            proposes: [...team.effects.values()].map(({ context: _, ...effect }) => effect),
            drafts: roles.flatMap((role) => role.drafts),
            async run({ goal }, kit) {
              if (!model) throw new Error(`${name} needs a model`);
              const instructions = paragraphs(instructionsOf(team), `Goal: ${oneLine(goal)}`);
              const { tools, effects, drafts } = toolsFor(team, kit);
              const graph = await build({ model, tools, instructions });
              const { messages } = await graph.invoke({ messages: history.map(toLangChain) });
              return { effects, drafts, reply: messages.at(-1)?.text };
            },
          },
        },
      });
      return { workflow, policy: { name, build: keepHistory } };
    },
  };
}

/** All that the roles are told, for one agent that does the work of all. */
export function instructionsOf({ roles, policy }: Workflow): string {
  const own = new Set([...roles.values()].flatMap(({ purpose, instructions }) => [purpose, instructions]));
  return paragraphs(...own, list("Policy:", policy.rules));
}

function toolsFor({ tools, effects, roles }: Workflow, kit: RoleKit<unknown>) {
  const proposals: Proposal[] = [];
  const drafts: { name: string; content: string }[] = [];
  const reading = [...tools.values()].map(({ name, description, schema }) =>
    tool((args) => kit.call(name, JsonObject.parse(args)), { name, description, schema }),
  );
  const proposing = [...effects.values()].map(({ name, description, schema, draft }) => {
    const propose = (given: unknown) => {
      const args = JsonObject.parse(given);
      const draftName = [...roles.values()].flatMap((role) => role.drafts)[0];
      if (draft && draftName) {
        drafts.push({ name: draftName, content: textOf(args[draft]) });
        args[draft] = draftName;
      }
      proposals.push({ name, args, reason: "" });
      return "Proposed. It runs once it is approved, so make no further call for it.";
    };
    return tool(propose, { name, description, schema });
  });
  return { tools: [...reading, ...proposing], effects: proposals, drafts };
}
