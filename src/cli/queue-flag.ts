import { Option } from "commander";
import { InputError, RefusedError } from "../contracts/errors.js";
import type { Mailbox, Receipt } from "../runtime/mailbox.js";
import { storageFromEnv } from "../runtime/settings.js";
import type { Queue } from "../worker/queue.js";
import { commandLine, dim, type JsonFlag, printJson } from "./terminal.js";
import { withRuntime } from "./with-runtime.js";

export const DEFAULT_QUEUE = "default";

export function queueOption(): Option {
  return new Option("--queue [name]", "leave the running to a worker").preset(DEFAULT_QUEUE);
}

export function wantsQueue<Flags extends object>(flags: Flags): flags is Flags & { queue: string } {
  return "queue" in flags;
}

/** Opens a queue in the database of DATABASE_URL for as long as `act` takes. */
export async function withQueue<T>(name: string, act: (queue: Queue) => Promise<T>): Promise<T> {
  const options = storageFromEnv(process.env);
  if (!("databaseUrl" in options)) {
    throw new InputError(
      "Workers and their queue need a Postgres server, since the embedded database serves one process. " +
        "Set DATABASE_URL to postgres://USER:PASSWORD@HOST:PORT/DATABASE.",
    );
  }
  const { openQueue } = await import("../worker/queue.js");
  const queue = await openQueue(options, name);
  try {
    return await act(queue);
  } finally {
    await queue.close();
  }
}

/** Stores a request, wakes a worker for it, and prints the receipt. */
export async function enqueue(
  store: (mailbox: Mailbox) => Promise<Receipt>,
  { queue: name, json }: JsonFlag & { queue: string },
): Promise<void> {
  const receipt = await withQueue(name, (queue) =>
    withRuntime(async ({ mailbox }) => {
      const stored = await store(mailbox);
      await queue.wake(stored);
      return stored;
    }),
  );
  // A refused request is queued too, so that the ledger records the refusal.
  if (receipt.refusal) throw new RefusedError(receipt.refusal);
  if (json) return printJson({ ...receipt, queue: name });

  console.log(`Request ${receipt.requestId} for session ${receipt.sessionId} is on the queue "${name}".`);
  console.log(dim(`Once a worker has taken it: ${commandLine(`audit ${receipt.sessionId}`)}`));
}
