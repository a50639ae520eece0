import type { RunnableConfig } from "@langchain/core/runnables";
import type { BaseCheckpointSaver } from "@langchain/langgraph";
import type { KeptRounds, RoundStore } from "../nodes/role/kept-rounds.js";

/** No channel has this name, so LangGraph passes over what is written to it. */
const CHANNEL = "baton:rounds";

/**
 * Keeps a role's finished rounds among the writes of the step under way, where LangGraph's `task` would. A `task` is not
 * used, since it stores something for every call to a model, and puts what it stores into the stream of updates.
 */
export function roundStore(checkpointer: BaseCheckpointSaver, earlier: readonly KeptRounds[]): RoundStore {
  return {
    earlier,
    keep(rounds, { sessionId, config }) {
      const checkpoint_id = config.configurable?.checkpoint_map[""];
      const step = { configurable: { thread_id: sessionId, checkpoint_ns: "", checkpoint_id } };
      const id = `${rounds.handoffId} ${rounds.ackedAt} ${rounds.finished}`;
      return checkpointer.putWrites(step, [[CHANNEL, rounds]], id);
    },
  };
}

/** The rounds that were kept in a thread's unfinished step. */
export async function keptRounds(checkpointer: BaseCheckpointSaver, thread: RunnableConfig) {
  const writes = (await checkpointer.getTuple(thread))?.pendingWrites ?? [];
  return writes
    .flatMap(([, channel, value]) => (channel === CHANNEL ? (value as KeptRounds) : []))
    .sort((a, b) => a.finished - b.finished);
}
