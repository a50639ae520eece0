import type { RunnableConfig } from "@langchain/core/runnables";
import {
  type ChannelVersions,
  type Checkpoint,
  type CheckpointMetadata,
  type PendingWrite,
  WRITES_IDX_MAP,
} from "@langchain/langgraph-checkpoint";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import type pg from "pg";
import type { Pool } from "./database.js";
import { deltaHistory } from "./delta-history.js";
import { UNFENCED } from "./fence.js";
import { compressing, quickToRead } from "./serializer.js";

export function checkpointerOn(pool: Pool, fenced = () => UNFENCED): PostgresSaver {
  return new Checkpointer(pool, fenced);
}

/**
 * LangGraph's saver, on its own tables. That one takes a query for each channel to store a step, and one for each
 * earlier step to load a session. This one takes a fixed number, and compresses what it stores.
 */
class Checkpointer extends PostgresSaver {
  private readonly plain = this.serde;

  constructor(
    private readonly database: Pool,
    private readonly fenced: () => string,
  ) {
    // The saver asks for a whole `pg.Pool`, and uses only the part that `Pool` has.
    super(database as pg.Pool, undefined, { schema: "baton" });
    this.serde = compressing(quickToRead(this.plain));
  }

  override async put(
    config: RunnableConfig,
    checkpoint: Checkpoint,
    metadata: CheckpointMetadata,
    newVersions: ChannelVersions,
  ): Promise<RunnableConfig> {
    const { thread_id, checkpoint_ns = "", checkpoint_id: parentId } = config.configurable ?? {};
    const blobs = await this._dumpBlobs(thread_id, checkpoint_ns, checkpoint.channel_values, newVersions);
    const own = [
      checkpoint.id,
      parentId,
      this._dumpCheckpoint(checkpoint),
      await this._dumpMetadata(metadata),
    ];
    await this.database.query(
      `WITH blobs AS (
         INSERT INTO baton.checkpoint_blobs (thread_id, checkpoint_ns, channel, version, type, blob)
         SELECT $1, $2, * FROM unnest($7::text[], $8::text[], $9::text[], $10::bytea[]) ON CONFLICT DO NOTHING
       )
       INSERT INTO baton.checkpoints
         (thread_id, checkpoint_ns, checkpoint_id, parent_checkpoint_id, checkpoint, metadata)
       SELECT $1, $2, $3, $4, $5, $6 FROM ${this.fenced()}
       ON CONFLICT (thread_id, checkpoint_ns, checkpoint_id)
       DO UPDATE SET checkpoint = EXCLUDED.checkpoint, metadata = EXCLUDED.metadata`,
      [thread_id, checkpoint_ns, ...own, ...columnsOf(blobs, [2, 3, 4, 5])],
    );
    return { configurable: { thread_id, checkpoint_ns, checkpoint_id: checkpoint.id } };
  }

  override async putWrites(config: RunnableConfig, writes: PendingWrite[], taskId: string, taskPath = "") {
    // An error, an interrupt or a resume value replaces the one before it. They are few, and left to the saver.
    if (writes.every(([channel]) => channel in WRITES_IDX_MAP)) {
      return super.putWrites(config, writes, taskId, taskPath);
    }
    const { thread_id, checkpoint_ns, checkpoint_id } = config.configurable ?? {};
    const rows = await this._dumpWrites(thread_id, checkpoint_ns, checkpoint_id, taskId, writes);
    await this.database.query(
      `INSERT INTO baton.checkpoint_writes
         (thread_id, checkpoint_ns, checkpoint_id, task_id, task_path, idx, channel, type, blob)
       SELECT $1, $2, $3, $4, $5, writes.*
       FROM ${this.fenced()}, unnest($6::integer[], $7::text[], $8::text[], $9::bytea[]) AS writes
       ON CONFLICT DO NOTHING`,
      [thread_id, checkpoint_ns, checkpoint_id, taskId, taskPath, ...columnsOf(rows, [5, 6, 7, 8])],
    );
  }

  override getDeltaChannelHistory({ config, channels }: { config: RunnableConfig; channels: string[] }) {
    return deltaHistory(this.database, this.serde, config, channels);
  }

  /** Metadata goes into a `jsonb` column, to be searched, and so is never compressed. */
  protected override async _dumpMetadata(metadata: CheckpointMetadata) {
    const [, json] = await this.plain.dumpsTyped(metadata);
    return JSON.parse(new TextDecoder().decode(json));
  }
}

function columnsOf(rows: unknown[][], columns: number[]): unknown[][] {
  return columns.map((column) => rows.map((row) => row[column] ?? null));
}
