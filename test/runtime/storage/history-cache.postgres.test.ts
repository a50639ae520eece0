import { expect, it, onTestFinished, vi } from "vitest";
import { defineWorkflow, openStorage, Runtime } from "../../../src/index.js";
import { HistoryCache } from "../../../src/runtime/storage/history-cache.js";
import { freshDatabaseUrl } from "../../fixtures/databases.js";

const databaseUrl = await freshDatabaseUrl();
const workflow = defineWorkflow({
  name: "echo",
  roles: {
    clerk: { purpose: "Answer.", run: () => ({ outcome: "done", summary: "Heard.", reply: "Heard." }) },
  },
  route: ({ after }) => ({ to: after === "return" ? [] : [{ role: "clerk", goal: "Answer." }] }),
});

async function open() {
  const storage = await openStorage({ databaseUrl });
  onTestFinished(storage.close);
  return { storage, runtime: new Runtime({ workflows: [workflow], storage }) };
}

async function chat({ runtime }, sessionId) {
  await runtime.start("echo", { sessionId, messages: [{ role: "user", content: "one" }] });
  await runtime.send(sessionId, "two");
}

/** The messages that were written to a session, as its runner is given them. */
function runnersView({ storage }, thread_id) {
  const asked = { config: { configurable: { thread_id } }, channels: ["messages"] };
  return storage.withSession(thread_id, async () => {
    const { messages } = await storage.checkpointer.getDeltaChannelHistory(asked);
    return messages.writes.flatMap(([, , written]) => written);
  });
}

it("reads each message once, and misses none that another process has taken", async () => {
  const [here, there] = [await open(), await open()];
  await chat(here, "shared");
  const [first] = await runnersView(here, "shared");
  await there.runtime.send("shared", "three");

  const messages = await runnersView(here, "shared");
  expect(messages[0]).toBe(first);
  expect(messages.map(({ text }) => text).join(" ")).toBe("one Heard. two Heard. three Heard.");
  await here.runtime.send("shared", "four");
  expect((await there.runtime.read("shared")).messages).toHaveLength(8);
  expect((await here.runtime.audit("shared")).valid).toBe(true);
});

it("shares nothing with a reader, who may change what it is given", async () => {
  const here = await open();
  await chat(here, "read");
  (await here.runtime.read("read")).messages[0].text = "changed";
  expect((await here.runtime.read("read")).messages[0].text).toBe("one");
});

it("gives out nothing of a session that another process has forgotten", async () => {
  const [here, there] = [await open(), await open()];
  await chat(here, "elsewhere");
  await there.runtime.forget("elsewhere");
  expect(await runnersView(here, "elsewhere")).toEqual([]);
});

it("drops a session as soon as this process forgets it", async () => {
  const set = vi.spyOn(HistoryCache.prototype, "set");
  onTestFinished(() => set.mockRestore());
  const here = await open();
  await chat(here, "erased");
  const [cache] = set.mock.contexts;
  expect(cache.get("erased")).toBeDefined();
  await here.runtime.forget("erased");
  expect(cache.get("erased")).toBeUndefined();
});
