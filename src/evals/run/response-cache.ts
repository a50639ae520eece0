import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type AIMessage, mapStoredMessageToChatMessage, type StoredMessage } from "@langchain/core/messages";
import { digest } from "../../contracts/digest.js";
import { parseMessage } from "../../contracts/parse-message.js";
import { modelName } from "../../models/model-name.js";
import type { Layer, ModelCall } from "./relay.js";
import type { Stopwatch } from "./responder.js";

interface Entry {
  reply: StoredMessage;
  ms: number;
}

/** Replies on disk, a file each, so that a run which is interrupted or repeated pays for nothing twice. */
export class ResponseCache {
  hits = 0;
  /** Arms often make the same request at once, as they all do at intake. */
  private readonly underWay = new Map<string, Promise<Entry>>();

  constructor(private readonly folder: string) {}

  /** For one trial. Another repeat, or the same request again in one trial, wants a fresh answer. */
  layer(repeat: number, stopwatch: Stopwatch): Layer {
    // A call that failed left no answer. If it counted, the next run would look in its place, and pay again.
    const answered: string[] = [];
    return async (call, next) => {
      const request = digestOf(call);
      const key = digest([request, repeat, answered.filter((each) => each === request).length]);

      const took = stopwatch();
      const shared = this.underWay.get(key);
      const finding = shared ?? this.find(key, next).finally(() => this.underWay.delete(key));
      this.underWay.set(key, finding);
      const { reply, ms } = await finding;
      if (shared) this.hits += 1;
      answered.push(request);
      took(ms);
      return mapStoredMessageToChatMessage(structuredClone(reply)) as AIMessage;
    };
  }

  private async find(key: string, ask: () => Promise<AIMessage>): Promise<Entry> {
    const file = join(this.folder, `${key}.json`);
    const stored: Entry | undefined = await readFile(file, "utf8")
      .then(JSON.parse)
      .catch(() => undefined);
    if (stored) {
      this.hits += 1;
      return stored;
    }
    // The folder is made first, so that nothing is bought which cannot be kept.
    await mkdir(this.folder, { recursive: true });
    const began = performance.now();
    const entry = { reply: (await ask()).toDict(), ms: performance.now() - began };
    const draft = `${file}.${randomUUID()}`;
    await writeFile(draft, JSON.stringify(entry));
    await rename(draft, file);
    return entry;
  }
}

/** All that decides an answer: the model, its server and settings, and the request less its ids and cache key. */
function digestOf({ chat, request: { cacheHints: _, ...request } }: ModelCall): string {
  const messages = request.messages.map((message) => parseMessage(message, "A request"));
  const server: unknown = Object(chat).clientConfig?.baseURL;
  return digest([modelName(chat), server, chat.invocationParams(), { ...request, messages }]);
}
