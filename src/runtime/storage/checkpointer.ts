import type { RunnableConfig } from "@langchain/core/runnables";
import type { CheckpointMetadata } from "@langchain/langgraph-checkpoint";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import type pg from "pg";
import type { Pool } from "./database.js";
import { deltaHistory } from "./delta-history.js";
import { compressing, quickToRead } from "./serializer.js";

export function checkpointerOn(pool: Pool): PostgresSaver {
  return new Checkpointer(pool);
}

/** LangGraph's saver, which compresses what it stores. */
class Checkpointer extends PostgresSaver {
  private readonly plain = this.serde;

  constructor(private readonly database: Pool) {
    // The saver asks for a whole `pg.Pool`, and uses only the part that `Pool` has.
    super(database as pg.Pool, undefined, { schema: "baton" });
    this.serde = compressing(quickToRead(this.plain));
  }

  /** The saver's own version looks for a snapshot at every earlier checkpoint, which is slower in a long session. */
  override getDeltaChannelHistory({ config, channels }: { config: RunnableConfig; channels: string[] }) {
    return deltaHistory(this.database, this.serde, config, channels);
  }

  /** Metadata goes into a `jsonb` column, to be searched, and so is never compressed. */
  protected override async _dumpMetadata(metadata: CheckpointMetadata) {
    const [, json] = await this.plain.dumpsTyped(metadata);
    return JSON.parse(new TextDecoder().decode(json));
  }
}
