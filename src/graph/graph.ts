import { type RunnableConfig, RunnableLambda } from "@langchain/core/runnables";
import { Command, END, START, StateGraph } from "@langchain/langgraph";
import type { Workflow } from "../contracts/workflow.js";
import { controller } from "../nodes/controller/controller.js";
import { execute } from "../nodes/execute.js";
import { human } from "../nodes/human/human.js";
import { resolve, rest } from "../nodes/human/resolve.js";
import { intake } from "../nodes/intake/intake.js";
import { reply } from "../nodes/reply.js";
import { review } from "../nodes/review/review.js";
import { runRole } from "../nodes/role/role.js";
import { type NodeResult, type Step, stepOf } from "../nodes/step.js";
import { type GraphOptions, partsOf } from "./options.js";
import { onlyRevises } from "./places.js";
import { inputOf, Output, RESOLVED, State, toSession, toWrites } from "./state.js";
import { withStateUpdates } from "./update-state.js";

/** A handoff takes three steps, and two more for each effect. With this much room, `limits.hops` ends a loop before LangGraph does. */
const STEPS_PER_HOP = 50;

type Node = (state: State, config: RunnableConfig) => Promise<Command>;

/** Keeps every model call within a node out of the user's stream, those of a workflow's own code included. */
const quiet = (node: Node) => RunnableLambda.from(node).withConfig({ tags: ["nostream"] });

/** On an abort LangGraph returns at once, and the node runs on. The runtime is given its promise, to wait for the effect. */
function watched(node: Node): Node {
  return (state, config) => {
    const running = node(state, config);
    config.configurable?.onEffectStep?.(running);
    return running;
  };
}

export function createGraph(workflow: Workflow, options: GraphOptions) {
  const parts = partsOf(workflow, options);
  const stepFor = (state: State, config: RunnableConfig) => stepOf(toSession(state, parts), parts, config);

  /** A node that runs alone, and so may add to the ledger. */
  const alone =
    (name: string, node: (step: Step) => Promise<NodeResult>): Node =>
    async (state, config) => {
      const step = stepFor(state, config);
      const { update, goto } = await node(step);
      return new Command({ goto, update: toWrites(state, step, update, name) });
    };

  // A caller may only take messages out, and then there is nothing to answer.
  const start: Node = (state, config) =>
    alone("intake", onlyRevises(stepFor(state, config).session, state.messages) ? rest : intake)(
      state,
      config,
    );

  const pause: Node = (state, config) => alone("human", state[RESOLVED] ? resolve : human)(state, config);

  const graph = new StateGraph({ state: State, input: inputOf(workflow), output: Output })
    .addNode<string>("intake", quiet(start), { ends: ["controller", "human", END] })
    .addNode("controller", quiet(alone("controller", controller)), {
      ends: [...workflow.roles.keys(), "human", "execute", "reply"],
    })
    .addNode("review", quiet(alone("review", review)), { ends: ["controller"] })
    .addNode("human", pause, { ends: ["execute", "controller", "intake", "human", END] })
    .addNode("execute", quiet(watched(alone("execute", execute))), { ends: ["controller"] })
    .addNode("reply", alone("reply", reply), { ends: ["human", END] })
    .addEdge(START, "intake");

  for (const role of workflow.roles.values()) {
    graph
      .addNode(role.name, async (state, config) => ({
        deliveries: await runRole(role, stepFor(state, config)),
      }))
      .addEdge(role.name, "review");
  }

  const compiled = graph
    .compile({ name: workflow.name, checkpointer: options.checkpointer })
    .withConfig({ recursionLimit: (workflow.limits.hops + 1) * STEPS_PER_HOP, durability: "sync" });
  return withStateUpdates(compiled, alone("human", resolve));
}

export type Graph = ReturnType<typeof createGraph>;
