import type { RunnableConfig } from "@langchain/core/runnables";
import type { CheckpointMetadata } from "@langchain/langgraph-checkpoint";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import type pg from "pg";
import { type Pool, rewriting } from "./database.js";
import { deltaHistory } from "./delta-history.js";
import type { HistoryCache } from "./history-cache.js";
import { compressing, quickToRead } from "./serializer.js";

/** Gives the cache that a session's history may be kept in, if there is one. */
type CacheFor = (sessionId: string) => HistoryCache | undefined;

export function checkpointerOn(pool: Pool, cacheFor?: CacheFor): PostgresSaver {
  return new Checkpointer(pool, cacheFor);
}

const BLOB_JOIN = /inner join (\S+\.checkpoint_blobs bl)\s+on ([^)]+)/;

/** Postgres plans the saver's join for a thread of average length, and so reads every blob of a long one. */
function findingBlobsByKey(sql: string): string {
  return sql.replace(BLOB_JOIN, "cross join lateral (select * from $1 where $2 limit 1) bl");
}

/** LangGraph's saver, which compresses what it stores. */
class Checkpointer extends PostgresSaver {
  private readonly plain = this.serde;

  constructor(
    private readonly database: Pool,
    private readonly cacheFor?: CacheFor,
  ) {
    // The saver asks for a whole `pg.Pool`, and uses only the part that `Pool` has.
    super(rewriting(database, findingBlobsByKey) as pg.Pool, undefined, { schema: "baton" });
    this.serde = compressing(quickToRead(this.plain));
  }

  /** The saver's own version looks for a snapshot at every earlier checkpoint, which is slower in a long session. */
  override async getDeltaChannelHistory(asked: { config: RunnableConfig; channels: string[] }) {
    const { thread_id, checkpoint_ns } = asked.config.configurable ?? {};
    const cache = checkpoint_ns ? undefined : this.cacheFor?.(thread_id);
    const history = await deltaHistory(this.database, this.serde, asked, cache?.get(thread_id));
    cache?.set(thread_id, history);
    return history.channels;
  }

  /** Metadata goes into a `jsonb` column, to be searched, and so is never compressed. */
  protected override async _dumpMetadata(metadata: CheckpointMetadata) {
    const [, json] = await this.plain.dumpsTyped(metadata);
    return JSON.parse(new TextDecoder().decode(json));
  }
}
