import { RunnableLambda } from "@langchain/core/runnables";
import { tool } from "@langchain/core/tools";
import { getStore, InMemoryStore, MemorySaver } from "@langchain/langgraph";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { createGraph } from "../../src/graph/graph.js";
import { memoryStorage } from "../../src/runtime/storage/memory-storage.js";
import { payment, proposing, sessionOf, waves } from "../fixtures/team.js";
import { remembersCustomers } from "./store-behaviour.js";

remembersCustomers(() => new InMemoryStore());

const note = (store, key) => store.put(["seen"], key, {});
const look = tool((_, config) => note(config.store, "tool"), {
  name: "look",
  description: "Look.",
  schema: z.object({}),
});
const { pay } = payment({
  risk: "harmless",
  precondition: (_, { store }) => note(store, "precondition"),
  run: () => note(getStore(), "effect"),
});
const workflow = defineWorkflow({
  name: "till",
  roles: {
    code: {
      purpose: "Pay.",
      tools: [look],
      proposes: [pay],
      async run(_, kit) {
        await note(kit.store, "code");
        await kit.call(look, {});
        return proposing(9);
      },
    },
    runnable: {
      purpose: "Note.",
      run: RunnableLambda.from((_, { store }) => note(store, "runnable").then(() => ({}))),
    },
  },
  route: waves("runnable", "code"),
});

test.each([
  ["the runtime", (store) => sessionOf(workflow, { store }).start("Pay 9.")],
  [
    "another host",
    (store) => {
      const graph = createGraph(workflow, {
        claims: memoryStorage().claims,
        checkpointer: new MemorySaver(),
      });
      // LangGraph's server sets it in this way.
      graph.store = store;
      return graph.invoke(
        { messages: [{ role: "user", content: "Pay 9." }] },
        { configurable: { thread_id: "s1" } },
      );
    },
  ],
])("the store of %s reaches roles, tools and effects", async (_, run) => {
  const store = new InMemoryStore();
  await run(store);

  const keys = (await store.search(["seen"])).map(({ key }) => key);
  expect(keys.sort()).toEqual(["code", "effect", "precondition", "runnable", "tool"]);
});
