/**
 * Many chats at once in one process, with a scripted model that takes 2 s a call. At the ideal rate, a chat would wait
 * for nothing but its model. Run it with: `.ci/with-postgres npx tsx bench/many-sessions.ts [SESSIONS] [TURNS]`
 */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { mean } from "simple-statistics";
import { wholeNumber } from "../src/cli/whole-number.js";
import type { Runtime } from "../src/index.js";
import { chatOn, messageAt, timed, withStorage } from "./chat.js";

const SESSIONS = wholeNumber(process.argv[2] ?? "200");
const TURNS = wholeNumber(process.argv[3] ?? "12");
const MODEL_MS = 2000;

async function play(runtime: Runtime): Promise<void> {
  const sessionId = randomUUID();
  for (let turn = 1; turn <= TURNS; turn++) {
    const content = messageAt(turn);
    const { status, reply } = await (turn === 1
      ? runtime.start("chat", { sessionId, messages: [{ role: "user", content }] })
      : runtime.send(sessionId, content));
    if (status !== "done" || !reply) throw new Error(`Turn ${turn} is ${status}, with reply ${reply}.`);
  }
}

await withStorage(async (storage) => {
  // These are not timed. They pay for compiling the code.
  const instant = chatOn(storage).runtime;
  await Promise.all(Array.from({ length: 20 }, () => play(instant)));

  const { runtime, counts } = chatOn(storage, MODEL_MS);
  const durations: number[] = [];
  // The chats begin evenly over the time of one call, since people do not all write in the same instant.
  const playInTurn = async (_: unknown, index: number) => {
    const begins = performance.now() + (index * MODEL_MS) / SESSIONS;
    await sleep(begins - performance.now());
    await play(runtime);
    durations.push(performance.now() - begins);
  };
  const { cpuMs } = await timed(() => Promise.all(Array.from({ length: SESSIONS }, playInTurn)));
  const idealMs = (counts.modelCalls / SESSIONS) * MODEL_MS;
  console.table({
    sessions: SESSIONS,
    "model calls": counts.modelCalls,
    "% of the ideal rate": Math.round((100 * idealMs) / mean(durations)),
    "ms of CPU a turn": +(cpuMs / SESSIONS / TURNS).toFixed(1),
    "MB of memory": Math.round(process.memoryUsage.rss() / 2 ** 20),
  });
});
