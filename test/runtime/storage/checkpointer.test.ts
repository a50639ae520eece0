import { DeltaValue, START, StateGraph, StateSchema } from "@langchain/langgraph";
import { BaseCheckpointSaver, emptyCheckpoint } from "@langchain/langgraph-checkpoint";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { afterAll, expect, it } from "vitest";
import { z } from "zod";
import { checkpointerOn } from "../../../src/runtime/storage/checkpointer.js";
import { rewriting } from "../../../src/runtime/storage/database.js";
import { HistoryCache } from "../../../src/runtime/storage/history-cache.js";
import { openDatabase } from "../../../src/runtime/storage/storage.js";
import { freshDataDir } from "../../fixtures/databases.js";

const database = await openDatabase({ dataDir: await freshDataDir() });
const checkpointer = checkpointerOn(database.pool);
afterAll(() => database.close());

const log = (snapshotFrequency) =>
  new DeltaValue(
    z.array(z.string()).default(() => []),
    { reducer: (list, writes) => list.concat(...writes), snapshotFrequency },
  );
const State = new StateSchema({ whole: log(1000), snapped: log(3) });
const add = (text) => ({ whole: [text], snapped: [text] });
const thread = (thread_id) => ({ configurable: { thread_id } });

/** Two branches side by side, then a subgraph that keeps a history of its own. */
function graphOn(saver) {
  const inner = new StateGraph(State)
    .addNode("inside", () => add("inside"))
    .addEdge(START, "inside")
    .compile({ checkpointer: true });
  return new StateGraph(State)
    .addNode("b", () => add("b"))
    .addNode("a", () => add("a"))
    .addNode("nested", async () => add(`nested ${(await inner.invoke(add("asked"))).whole.length}`))
    .addEdge(START, "b")
    .addEdge(START, "a")
    .addEdge(["a", "b"], "nested")
    .compile({ checkpointer: saver });
}

it("rebuilds delta channels as LangGraph's own walk does, across forks, snapshots and subgraphs", async () => {
  const graph = graphOn(checkpointer);
  await graph.invoke(add("first"), thread("forked"));
  const fork = (await graph.getState(thread("forked"))).config;
  await graph.invoke(add("abandoned"), thread("forked"));
  await graph.invoke(add("chosen"), fork);

  const { values } = await graph.getState(thread("forked"));
  expect(values.whole).toEqual(["first", "a", "b", "nested 2", "chosen", "a", "b", expect.any(String)]);
  expect(values.snapped).toEqual(values.whole);

  const configs = [thread("forked"), thread("unknown")];
  for await (const { config } of checkpointer.list(thread("forked"))) configs.push(config);
  expect(configs.some(({ configurable }) => configurable.checkpoint_ns)).toBe(true);
  for (const config of configs) {
    const asked = { config, channels: ["whole", "snapped", "unwritten"] };
    const walked = await BaseCheckpointSaver.prototype.getDeltaChannelHistory.call(checkpointer, asked);
    expect(await checkpointer.getDeltaChannelHistory(asked)).toEqual(walked);
  }
});

it("rebuilds the same from a cached history, whichever checkpoint that was of", async () => {
  const graph = graphOn(checkpointer);
  await graph.invoke(add("first"), thread("cached"));
  const fork = (await graph.getState(thread("cached"))).config;
  await graph.invoke(add("abandoned"), thread("cached"));
  await graph.invoke(add("chosen"), fork);
  const configs = [thread("cached")];
  for await (const { config } of checkpointer.list(thread("cached"))) {
    if (!config.configurable.checkpoint_ns) configs.push(config);
  }

  const cache = new HistoryCache();
  const caching = checkpointerOn(database.pool, () => cache);
  for (const config of configs) {
    const asked = { config, channels: ["whole", "snapped"] };
    const expected = await checkpointer.getDeltaChannelHistory(asked);
    for (const earlier of configs) {
      await caching.getDeltaChannelHistory({ ...asked, config: earlier });
      expect(await caching.getDeltaChannelHistory(asked)).toEqual(expected);
    }
  }
});

it("looks up a checkpoint's blobs by key", async () => {
  const sent = [];
  const watched = rewriting(database.pool, (sql) => {
    sent.push(sql);
    return sql;
  });
  await checkpointerOn(watched).getTuple(thread("unknown"));
  expect(sent).toEqual([expect.stringContaining("cross join lateral")]);
});

it("carries on a thread that was stored uncompressed, and keeps any text whole", async () => {
  const text = "谢谢 \0 \ud800 ".repeat(500);
  const plain = new PostgresSaver(database.pool, undefined, { schema: "baton" });
  await graphOn(plain).invoke(add(text), thread("mixed"));
  await graphOn(checkpointer).invoke(add(text), thread("mixed"));

  const { values } = await graphOn(checkpointer).getState(thread("mixed"));
  expect(values.whole.filter((each) => each === text)).toHaveLength(2);
  const { rows } = await database.pool.query(
    "SELECT DISTINCT type FROM baton.checkpoint_writes WHERE thread_id = 'mixed' ORDER BY type",
  );
  expect(rows).toEqual([{ type: "json" }, { type: "json+zlib" }]);
});

it("keeps long metadata searchable", async () => {
  const metadata = { source: "input", step: -1, parents: {}, note: "long ".repeat(500) };
  await checkpointer.put(thread("noted"), emptyCheckpoint(), metadata, {});

  const found = await checkpointer.list(thread("noted"), { filter: { note: metadata.note } }).next();
  expect(found.value.metadata).toEqual(metadata);
});
