import type { RunnableConfig } from "@langchain/core/runnables";
import {
  type ChannelVersions,
  type CheckpointPendingWrite,
  compareWritesSortKeys,
  type DeltaChannelHistory,
  type SerializerProtocol,
  writesSortKey,
} from "@langchain/langgraph-checkpoint";
import { groupBy } from "../../packets/group-by.js";
import type { Pool } from "./database.js";
import type { History } from "./history-cache.js";

type Ancestor = { id: string; parent: string | null; versions: ChannelVersions | null };
type Stored = { channel: string; type: string; blob: Uint8Array };
type Snapshot = Stored & { version: string };
type Write = Stored & { checkpoint_id: string; task_path: string; task_id: string; idx: number };

// The rows are matched in code, or looked up by key. A join would be planned for a thread of average length, and crawl on a long one.
const CHECKPOINTS = `
  SELECT checkpoint_id AS id, parent_checkpoint_id AS parent, checkpoint -> 'channel_versions' AS versions
  FROM baton.checkpoints WHERE thread_id = $1 AND checkpoint_ns = $2 AND checkpoint_id >= $3
  ORDER BY checkpoint_id DESC`;
const SNAPSHOTS = `
  SELECT found.* FROM unnest($3::text[], $4::text[]) AS wanted (channel, version), LATERAL (
    SELECT channel, type, blob, version FROM baton.checkpoint_blobs
    WHERE thread_id = $1 AND checkpoint_ns = $2 AND channel = wanted.channel AND version = wanted.version LIMIT 1
  ) AS found WHERE type <> 'empty'`;
const WRITES = `
  SELECT channel, type, blob, checkpoint_id, task_path, task_id, idx FROM baton.checkpoint_writes
  WHERE thread_id = $1 AND checkpoint_ns = $2 AND channel = ANY($3) AND checkpoint_id >= $4`;

/**
 * What rebuilds each delta channel, in three queries: its latest snapshot if it has one, and the writes since.
 * Given the history of an earlier checkpoint on the same line, it reads only what came after.
 */
export async function deltaHistory(
  pool: Pool,
  serde: SerializerProtocol,
  asked: { config: RunnableConfig; channels: string[] },
  earlier?: History,
): Promise<History> {
  const { config, channels } = asked;
  const { thread_id, checkpoint_ns = "", checkpoint_id } = config.configurable ?? {};
  const known = channels.every((channel) => earlier?.channels[channel]) ? earlier : undefined;
  if (known && known.checkpointId === checkpoint_id) return known;

  const from = known?.checkpointId ?? "";
  const checkpoints = await pool.query<Ancestor>(CHECKPOINTS, [thread_id, checkpoint_ns, from]);
  const [target, ...ancestors] = lineTo(checkpoints.rows, checkpoint_id);
  if (known && ancestors.at(-1)?.id !== from) return deltaHistory(pool, serde, asked);

  const wanted = channels.flatMap((channel) => {
    const versions = new Set(ancestors.map((each) => `${each.versions?.[channel]}`));
    return [...versions].map((version) => ({ channel, version }));
  });
  const snapshots = await pool.query<Snapshot>(SNAPSHOTS, [
    thread_id,
    checkpoint_ns,
    wanted.map(({ channel }) => channel),
    wanted.map(({ version }) => version),
  ]);
  const writes = await pool.query<Write>(WRITES, [thread_id, checkpoint_ns, channels, from]);
  const writesAt = groupBy(writes.rows.toSorted(asApplied), (write) => write.checkpoint_id);
  let bytes = known?.bytes ?? 0;

  function read({ type, blob }: Stored) {
    bytes += blob.length;
    return serde.loadsTyped(type, blob);
  }

  async function historyOf(channel: string): Promise<DeltaChannelHistory> {
    const newestFirst: Write[][] = [];
    let seed: Snapshot | undefined;
    for (const { id, versions } of ancestors) {
      newestFirst.push(writesAt.get(id)?.filter((write) => write.channel === channel) ?? []);
      seed = snapshots.rows.find(
        (each) => each.channel === channel && each.version === `${versions?.[channel]}`,
      );
      if (seed) break;
    }
    const since = newestFirst
      .reverse()
      .flat()
      .map(async (write): Promise<CheckpointPendingWrite> => [write.task_id, channel, await read(write)]);
    const before = seed ? { seed: await read(seed), writes: [] } : known?.channels[channel];
    return { ...before, writes: [...(before?.writes ?? []), ...(await Promise.all(since))] };
  }

  const histories = await Promise.all(channels.map(async (each) => [each, await historyOf(each)]));
  return { checkpointId: target?.id ?? "", channels: Object.fromEntries(histories), bytes };
}

/** A checkpoint, or the latest, and then its ancestors. A fork's other branches are not on this line. */
function lineTo(newestFirst: Ancestor[], checkpointId?: string): Ancestor[] {
  const byId = new Map(newestFirst.map((each) => [each.id, each]));
  const target = checkpointId ? byId.get(checkpointId) : newestFirst[0];
  const line: Ancestor[] = [];
  for (let each = target; each; each = byId.get(each.parent ?? "")) line.push(each);
  return line;
}

function asApplied(a: Write, b: Write): number {
  const keyOf = ({ task_path, task_id, idx }: Write) => writesSortKey(task_path, task_id, idx);
  return compareWritesSortKeys(keyOf(a), keyOf(b));
}
