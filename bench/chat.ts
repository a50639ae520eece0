/** What the benchmarks of long and of many sessions share: a chat of one role, and a database to hold it. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { tool } from "@langchain/core/tools";
import pg from "pg";
import { z } from "zod";
import { defineWorkflow, openStorage, Runtime } from "../src/index.js";
import type { Storage } from "../src/runtime/storage/storage.js";
import { type Script, ScriptedModel } from "./peers/scripted-model.js";

const lookUpOrder = tool(
  ({ orderId }) => ({ orderId, status: "shipped", items: [{ name: "kettle", price: 49 }], carrier: "Post" }),
  { name: "lookUpOrder", description: "Reads an order.", schema: z.object({ orderId: z.string() }) },
);

const chat = defineWorkflow({
  name: "chat",
  roles: { clerk: { purpose: "Answer questions about orders.", tools: [lookUpOrder] } },
});

/** Every fourth message names an order, which the role looks up. */
export function messageAt(turn: number): string {
  return turn % 4 === 0
    ? `Where is my order A-${1000 + turn}? I expected it some days ago.`
    : `I have another question, number ${turn}. Can a kettle be sent back if its box has been opened?`;
}

const clerk: Script = (messages) => {
  const last = messages.at(-1);
  if (last?.type === "tool") return "That order has been shipped, and should be with you in two days.";
  const orderId = last?.text.match(/(?<=Where is my order )A-\d+/g)?.at(-1);
  return orderId
    ? { name: lookUpOrder.name, args: { orderId } }
    : "Yes, it can be sent back within thirty days, as long as it has not been used.";
};

/** The chat, on a scripted model that takes `delayMs` for each call. */
export function chatOn(storage: Storage, delayMs = 0) {
  const counts = { modelCalls: 0 };
  class Slow extends ScriptedModel {
    override async _generate(...given: Parameters<ScriptedModel["_generate"]>) {
      counts.modelCalls++;
      if (delayMs) await sleep(delayMs);
      return super._generate(...given);
    }
  }
  const models = { default: new Slow("specialist", null, clerk) };
  return { runtime: new Runtime({ workflows: [chat], storage, models }), counts };
}

/** Gives `work` a database of its own, which is dropped afterwards. */
export async function withStorage(work: (storage: Storage) => Promise<void>): Promise<void> {
  const serverUrl = process.env.TEST_DATABASE_URL;
  if (!serverUrl) throw new Error("Set TEST_DATABASE_URL, or run this under .ci/with-postgres.");
  const server = new pg.Pool({ connectionString: serverUrl });
  const name = `baton_bench_${randomUUID().slice(-12)}`;
  await server.query(`CREATE DATABASE ${name}`);
  try {
    const databaseUrl = Object.assign(new URL(serverUrl), { pathname: name }).href;
    const storage = await openStorage({ databaseUrl });
    await work(storage).finally(() => storage.close());
  } finally {
    await server.query(`DROP DATABASE ${name} WITH (FORCE)`);
    await server.end();
  }
}

/** How long `work` takes, on the clock and of this process's CPU, in milliseconds. */
export async function timed(work: () => Promise<unknown>) {
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(cpuBefore);
  return { ms: performance.now() - began, cpuMs: (user + system) / 1000 };
}
