import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { readConversations } from "../src/cli/read-conversations.js";
import type { Entry, LedgerEvent } from "../src/contracts/ledger-event.js";
import { emptyLedger } from "../src/contracts/ledger-event.js";
import type { Message } from "../src/contracts/message.js";
import { findArm } from "../src/evals/arms/arms.js";
import { loadSuite } from "../src/evals/cases/load-suite.js";
import { offline } from "../src/evals/run/responder.js";
import { Trial } from "../src/evals/run/trial.js";
import { chain } from "../src/ledger/chain.js";
import { Host } from "../src/runtime/host.js";
import { refreshListing } from "../src/runtime/listing.js";
import type { SessionStatus } from "../src/runtime/queries.js";
import type { Storage } from "../src/runtime/storage/storage.js";
import { workflows } from "../src/workflows/index.js";

const YEAR_MS = 365 * 86_400_000;

export interface Sample {
  workflow: string;
  events: LedgerEvent[];
}

/** The ledger of every case of every workflow's suite, played through the graph with the stand-in. */
export async function sampleLedgers(): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const { name } of workflows) {
    const folder = resolve(import.meta.dirname, "../src/workflows", name);
    const { cases } = await loadSuite(JSON.parse(await readFile(resolve(folder, "suite.json"), "utf8")), {
      name,
      workflows,
      readHistory: async (path) =>
        (await readConversations(resolve(folder, path))).flatMap(({ messages }) => messages),
    });
    for (const { id, play } of cases) {
      const arm = findArm("packet");
      const trial = new Trial({ caseId: id, arm: arm.name, repeat: 1 }, arm, offline);
      await play(trial);
      samples.push({ workflow: name, events: trial.events });
    }
  }
  return samples;
}

/** Stores copies of the samples, spread evenly over the past year, with no checkpoints and no tallies. */
export async function storeSessions(
  storage: Storage,
  samples: readonly Sample[],
  count: number,
): Promise<number> {
  let stored = 0;
  for (let index = 0; index < count; index += 1) {
    const { workflow, events } = samples[index % samples.length] as Sample;
    const id = `s-${index}`;
    const kept = Math.floor(index / samples.length) % 4 === 0 ? untilFirstReply(events) : events;
    const { tail, length, hash, phase } = copyOf(kept, id, Math.round(YEAR_MS * (1 - index / count)));
    await storage.sessions.create({ id, workflow });
    await storage.ledger.append(tail);
    await storage.sessions.rest(id, {
      status: phase as SessionStatus,
      updatedAt: tail.at(-1)?.at ?? "",
      events: length,
      head: hash,
      wakeAt: null,
      versions: null,
    });
    stored += length;
  }
  return stored;
}

/**
 * Indexes the copies for search. They have no checkpoints, so each is given its workflow's example conversation, a
 * message with a number of its own, and in one case of ten a message in Chinese.
 */
export async function listSessions(
  storage: Storage,
  samples: readonly Sample[],
  count: number,
): Promise<void> {
  const host = new Host({ workflows, storage });
  const examples = new Map<string, Message[]>();
  for (const { name } of workflows) {
    const read = await readConversations(
      resolve(import.meta.dirname, "../src/workflows", name, "example.json"),
    );
    examples.set(
      name,
      read.flatMap(({ messages }) => messages),
    );
  }
  for (let index = 0; index < count; index += 1) {
    const { workflow } = samples[index % samples.length] as Sample;
    const own: Message = {
      role: "user",
      text: `My ticket is T-${index}.${index % 10 ? "" : "请把发票寄到公司。"}`,
    };
    const messages = [...(examples.get(workflow) ?? []), own];
    await refreshListing(host, `s-${index}`, { messages, context: {}, signedIn: {} });
  }
}

/** A quarter of the copies stop here, where most wait for staff, so that the inbox is a long one. */
function untilFirstReply(events: readonly LedgerEvent[]): LedgerEvent[] {
  return events.slice(0, events.findIndex(({ type }) => type === "turn.ended") + 1);
}

/** A sound chain of the same events, under new ids and at an earlier time. */
function copyOf(events: readonly LedgerEvent[], sessionId: string, agoMs: number) {
  const text = JSON.stringify(events)
    .replace(/\bq-[\da-f]{12}\b/g, (id) => `${id}-${sessionId}`)
    .replace(/\d{4}-\d\d-\d\dT[\d:.]{12}Z/g, (time) => new Date(Date.parse(time) - agoMs).toISOString());
  return (JSON.parse(text) as LedgerEvent[]).reduce(
    (head, { type, actor, handoffId, payload, at }) =>
      chain(head, { type, actor, handoffId, payload } as Entry, sessionId, at),
    emptyLedger(),
  );
}
