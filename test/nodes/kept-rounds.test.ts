import { tool } from "@langchain/core/tools";
import { expect, it, vi } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { memoryStorage } from "../../src/runtime/storage/memory-storage.js";
import { openStorage } from "../../src/runtime/storage/storage.js";
import { freshDataDir } from "../fixtures/databases.js";
import { sessionOf, waves } from "../fixtures/team.js";

/** A role whose model reads one page in each round. Its run is cut off while it reads each page of `cutAt`. */
function reader(pages, { cutAt = [], storage = memoryStorage() } = {}) {
  const read = [];
  let cut = new AbortController();
  const page = tool(
    ({ number }) => {
      read.push(number);
      if (number === cutAt[0]) cut.abort(new Error(`cut at ${cutAt.shift()}`));
      return `page ${number}`;
    },
    { name: "page", description: "Read a page.", schema: z.object({ number: z.number() }) },
  );
  const rules = ({ calls }) =>
    calls.length < pages
      ? { calls: [{ name: "page", args: { number: calls.length + 1 } }] }
      : { text: `Read ${calls.map(({ result }) => result)}.` };
  const roles = { clerk: { purpose: "Read.", tools: [page] } };
  const workflow = defineWorkflow({ name: "desk", roles, route: waves("clerk"), limits: { toolRounds: 12 } });
  const session = sessionOf(workflow, { rules, storage });
  const options = () => {
    cut = new AbortController();
    return { signal: cut.signal };
  };
  const messages = [{ role: "user", content: "Read it." }];
  return {
    read,
    session,
    start: () => session.runtime().start("desk", { sessionId: "s1", messages }, options()),
    resume: () => session.runtime().resume("s1", options()),
  };
}

it("goes on from the round that was cut off, and returns what an unbroken handoff does", async () => {
  const storage = await openStorage({ dataDir: await freshDataDir() });
  const [whole, broken] = [reader(10), reader(10, { cutAt: [4, 10], storage })];
  const { reply } = await whole.start();
  await expect(broken.start()).rejects.toThrow();
  await expect(broken.resume()).rejects.toThrow();
  // The time for an ack has passed, but the handoff had been acked.
  broken.session.wait(10);
  broken.session.restart();

  expect((await broken.resume()).reply).toBe(reply);
  expect(broken.read).toEqual([1, 2, 3, 4, 4, 5, 6, 7, 8, 9, 10, 10]);
  expect(broken.session.prompts).toHaveLength(whole.session.prompts.length + 2);
  const [[returned], [unbroken]] = await Promise.all(
    [broken, whole].map(({ session }) => session.events("handoff.returned")),
  );
  expect([returned.reads, returned.usage.length]).toEqual([unbroken.reads, unbroken.usage.length]);
  await storage.close();
});

it("starts again once the time for the handoff has run out, since what it read is old", async () => {
  const { session, read, start, resume } = reader(3, { cutAt: [3] });
  await expect(start()).rejects.toThrow();
  session.wait(61);
  await resume();

  expect(read).toEqual([1, 2, 3, 1, 2, 3]);
});

it("stores nothing more for a handoff with one round of tools than for one with none", async () => {
  const writesOf = async (pages) => {
    const { session, start } = reader(pages);
    const putWrites = vi.spyOn(session.storage.checkpointer, "putWrites");
    await start();
    return putWrites.mock.calls.length;
  };
  const none = await writesOf(0);

  expect([await writesOf(1), await writesOf(3)]).toEqual([none, none + 2]);
});
