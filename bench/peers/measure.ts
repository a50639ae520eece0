import { randomUUID } from "node:crypto";
import { median, sum } from "simple-statistics";
import { compactResult } from "../../src/packets/show-result.js";
import { countPrompts } from "./count-prompts.js";
import type { Prompt } from "./scripted-model.js";
import type { Bytes } from "./stored-bytes.js";
import type { Built } from "./systems/system.js";
import { FACTS, type Workload } from "./workload.js";

const LOADS = 3;

export interface System {
  build(workload: Workload, prompts: Prompt[]): Built;
  checkpointBytes(sessionId: string): Promise<Bytes>;
  ledgerBytes?(sessionId: string): Promise<Bytes>;
  /** It is not asked to carry the facts. */
  forgets?: boolean;
}

/** Runs one session, and throws unless the system did all of the work. */
export async function runSession(system: System, workload: Workload) {
  const prompts: Prompt[] = [];
  const { run, load } = system.build(workload, prompts);
  const sessionId = `s-${randomUUID().slice(-12)}`;
  const cpuBefore = process.cpuUsage();
  const ms = await timed(() => run(sessionId));
  const cpuMs = sum(Object.values(process.cpuUsage(cpuBefore))) / 1000;

  const asked = prompts.filter(({ caller }) => caller === "specialist");
  const read = asked.map(({ messages }) => messages.at(-1)?.text).filter((_, at) => at % 2);
  const results = workload.batches.map(({ toolResult }) => toolResult);
  if (![results, results.map(compactResult)].some((shown) => shown.join() === read.join())) {
    throw new Error(
      `The specialists did not read each of the ${workload.delegations} batches once, in order.`,
    );
  }
  const lastBriefing = asked.at(-2)?.messages ?? [];
  const lost = Object.values(FACTS).filter((fact) => !lastBriefing.some(({ text }) => text.includes(fact)));
  if (lost.length > 0 && !system.forgets)
    throw new Error(`The last specialist was not told ${lost.join(" or ")}.`);
  return { sessionId, prompts, ms, cpuMs, load: () => load(sessionId) };
}

export type Session = Awaited<ReturnType<typeof runSession>>;

/** The figures that do not depend on the machine. */
export async function sizesOf(system: System, { sessionId, prompts }: Session) {
  const counted = countPrompts(prompts);
  const tokensOf = (wanted: Prompt["caller"]) =>
    sum(counted.filter(({ caller }) => caller === wanted).map(({ tokens }) => tokens));
  const answers = counted
    .flatMap(({ caller }, at) => (caller === "specialist" ? at : []))
    .filter((_, at) => at % 2);
  const costOfFirst = (calls: number) => Math.round(sum(counted.slice(0, calls).map(({ cost }) => cost)));
  return {
    tokens: sum(counted.map(({ tokens }) => tokens)),
    tokensBy: {
      intake: tokensOf("intake"),
      controller: tokensOf("controller"),
      specialist: tokensOf("specialist"),
    },
    cost: costOfFirst(counted.length),
    costWithWrites: Math.round(sum(counted.map(({ costWithWrites }) => costWithWrites))),
    /** The cost so far, as each delegation ends. */
    runningCost: answers.map((at) => costOfFirst(at + 1)),
    largestPrompt: Math.max(...counted.flatMap(({ caller, tokens }) => (caller === "intake" ? [] : tokens))),
    checkpoints: await system.checkpointBytes(sessionId),
    ledger: (await system.ledgerBytes?.(sessionId)) ?? { written: 0, kept: 0 },
  };
}

export async function loadMs(load: Session["load"]): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < LOADS; round += 1) times.push(await timed(load));
  return median(times);
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
