import type { RunnableConfig } from "@langchain/core/runnables";
import { Command, END, type Pregel } from "@langchain/langgraph";
import type { State } from "./state.js";

type Updatable = Pick<Pregel<never, never>, "getState" | "updateState">;

/**
 * LangGraph's `updateState` runs no node and drops the pause, after which a decision would be ignored in silence. This
 * has it keep the pause, unless the call is agent-inbox's way to resolve a thread: no values, as the node `END`.
 */
export function withStateUpdates<Graph extends Updatable>(
  graph: Graph,
  resolve: (state: State, config: RunnableConfig) => Promise<Command>,
): Graph {
  const write: Updatable["updateState"] = graph.updateState.bind(graph);
  const stateAt = async (config: RunnableConfig) => (await graph.getState(config)).values;

  graph.updateState = async (config, values, asNode) => {
    if (values === null && asNode === END) {
      const state = await stateAt(config);
      if (state.pending?.length) return write(config, await resolve(state, config), "human");
    }
    const written = await write(config, values, asNode);
    if (asNode) return written;
    const { values: state, next } = await graph.getState(written);
    const isDropped = state.pending?.length && next.length === 0;
    return isDropped ? write(written, new Command({ goto: "human" }), "reply") : written;
  };
  return graph;
}
