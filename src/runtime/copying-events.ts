import type { BaseCheckpointSaver } from "@langchain/langgraph";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import type { LedgerHead } from "../contracts/session.js";

/**
 * The checkpointer, made to pass on each step's events once its checkpoint is stored. The next step waits for
 * both, so a crash can leave only the last checkpoint's events uncopied, and those are in that checkpoint.
 */
export function copyingEvents(
  checkpointer: BaseCheckpointSaver,
  copy: (events: readonly LedgerEvent[]) => Promise<unknown>,
): BaseCheckpointSaver {
  const put: BaseCheckpointSaver["put"] = async (config, checkpoint, metadata, newVersions) => {
    const stored = await checkpointer.put(config, checkpoint, metadata, newVersions);
    // A role may be a graph of its own, whose checkpoints have a namespace and are none of the ledger's business.
    const isOurs = !config.configurable?.checkpoint_ns && "ledger" in newVersions;
    if (isOurs) await copy((checkpoint.channel_values.ledger as LedgerHead).tail);
    return stored;
  };
  return Object.assign(Object.create(checkpointer), { put });
}
